import type { Command } from 'commander';

export function addSpec(program: Command): void {
  program.command('spec').description('work with the essence specification');
}
