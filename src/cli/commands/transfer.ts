import type { Command } from 'commander';

export function addTransfer(_program: Command): void {}
