import type { Command } from 'commander';
import { call, callJson } from '../client.ts';
import { type RemoteOptions, remoteCommand } from '../options.ts';
import { print, printJson, printTable } from '../terminal.ts';

interface Options extends RemoteOptions {
  scopes?: string[];
  project?: string[];
  name?: string;
  strict?: boolean;
}

export function addToken(program: Command): void {
  const token = program.command('token').description('create, list and revoke tokens');
  const collect = (list: string, earlier: string[] = []): string[] => [
    ...earlier,
    ...list
      .toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean),
  ];

  remoteCommand(
    token,
    'create',
    'create a token and print it, this once',
    'token create --scope read --strict',
    'token create --scope upload --project shop --name ci',
  )
    .option(
      '--scope, --scopes <scopes>',
      'read, triage, upload or admin, with commas between (default: read)',
      collect,
    )
    .option('--project <slug>', 'bind it to one project, or to several with commas between', collect)
    .option('--strict', 'it reads only the strict view, as an agent should')
    .option('--name <name>', 'what it is for')
    .action(async (options: Options) => {
      const { scopes = ['read'], project: projects, name, strict } = options;
      const created = await callJson(options, 'create_token', { scopes, projects, name, strict });
      if (options.json) return printJson(created);
      // The token stands alone on standard output, for `$(...)`.
      console.error(`Token ${created.id} has the scopes ${scopes.join(', ')}. It is not shown again.`);
      print(created.token);
    });

  remoteCommand(token, 'list', 'list tokens', 'token list').action(async (options: Options) => {
    const answer = await callJson(options, 'list_tokens');
    if (options.json) return printJson(answer);
    printTable(answer.tokens, {
      ID: ({ id }) => id,
      SCOPES: ({ scopes, strict }) => scopes.join(',') + (strict ? ' (strict)' : ''),
      PROJECT: ({ projects }) => projects?.join(','),
      CREATED: ({ createdAt }) => createdAt.slice(0, 10),
      NAME: ({ name }) => name,
    });
  });

  remoteCommand(token, 'revoke <id>', 'revoke a token, by its number in the list', 'token revoke 3').action(
    async (id: string, options: Options) => {
      await call(options, 'revoke_token', { id });
      if (options.json) printJson({ revoked: Number(id) });
      else print(`Token ${id} is revoked.`);
    },
  );
}
