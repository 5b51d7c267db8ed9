import type { RemoteOptions } from '../options.ts';

/** `vscode` stands for Copilot's command line too, which reads the same files. */
export const CLIENTS = ['claude', 'cursor', 'vscode', 'codex'] as const;
export type Client = (typeof CLIENTS)[number];

export interface InitOptions extends RemoteOptions {
  project?: string;
  client?: Client[];
  triage?: boolean;
  yes?: boolean;
}
