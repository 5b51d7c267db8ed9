import { type Command, InvalidArgumentError } from 'commander';
import { unquote } from '../../../api/pasted.ts';
import { CLIENTS, type Client, type InitOptions } from '../init/options.ts';
import { examples, withRemoteFlags } from '../options.ts';

export function addInit(program: Command): void {
  withRemoteFlags(program.command('init'))
    .description("connect an app's checkout and its coding agents")
    .argument('[folder]', 'the checkout', '.')
    .option(
      '--project <slug>',
      "the project to create or pick (default: the repository's, or the folder's name)",
      unquote,
    )
    .option('--client <names>', `some of ${CLIENTS.join(', ')}, with commas between (default: all)`, clients)
    .option('--triage', "let the agents' token resolve issues and leave notes")
    .option('-y, --yes', 'do not ask')
    .addHelpText(
      'after',
      examples('init ../shop', 'init --url https://errors.example.com --token TOKEN --client claude'),
    )
    .action(async (folder: string, options: InitOptions) =>
      (await import('../init/index.ts')).init(folder, options),
    );
}

function clients(list: string, earlier: Client[] = []): Client[] {
  const names = list
    .toLowerCase()
    .replace('copilot', 'vscode')
    .match(/[^\s,]+/g) ?? [''];
  if (names.every((name) => CLIENTS.includes(name as Client))) return [...earlier, ...(names as Client[])];
  throw new InvalidArgumentError(`Pass some of ${CLIENTS.join(', ')}.`);
}
