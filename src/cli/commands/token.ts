import type { Command } from 'commander';
import { call, callJson } from '../client.ts';
import { type RemoteOptions, remoteCommand } from '../options.ts';
import { print, printJson, printTable } from '../terminal.ts';

interface Options extends RemoteOptions {
  scopes?: string[];
  project?: string[];
  name?: string;
  strict?: boolean;
  agent?: boolean;
  labelled?: boolean;
}

const LABELLED = "it reads a sender's own words, even over MCP";

export function addToken(program: Command): void {
  const token = program.command('token').description('create, list, change and revoke tokens');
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
    'token create --agent',
    'token create --scope upload --project shop --name ci',
  )
    .option(
      '--scope, --scopes <scopes>',
      'read, triage, upload or admin, with commas between (default: read)',
      collect,
    )
    .option('--project <slug>', 'bind it to one project, or to several with commas between', collect)
    .option('--agent', 'it reads the strict view, once a project has a repository or others can send to it')
    .option('--strict', 'it reads only the strict view')
    .option('--labelled', LABELLED)
    .option('--name <name>', 'what it is for')
    .action(async (options: Options) => {
      const { scopes = ['read'], project: projects, name, strict, agent, labelled } = options;
      const created = await callJson(options, 'create_token', {
        scopes,
        projects,
        name,
        strict,
        agent,
        labelled,
      });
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
      SCOPES: ({ scopes, strict, labelled }) =>
        scopes.join(',') + (strict ? ' (strict)' : labelled ? ' (labelled)' : ''),
      PROJECT: ({ projects }) => projects?.join(','),
      CREATED: ({ createdAt }) => createdAt.slice(0, 10),
      NAME: ({ name }) => name,
    });
  });

  remoteCommand(token, 'update <id>', "change a token's view", 'token update 3 --labelled')
    .option('--labelled', LABELLED)
    .option('--no-labelled', 'it reads the strict view over MCP')
    .action(async (id: string, options: Options) => {
      const { labelled } = options;
      await call(options, 'update_token', { id, labelled });
      if (options.json) printJson({ id: Number(id), labelled });
      else print(`Token ${id} reads the ${labelled ? 'labelled' : 'strict'} view over MCP.`);
    });

  remoteCommand(token, 'revoke <id>', 'revoke a token, by its number in the list', 'token revoke 3').action(
    async (id: string, options: Options) => {
      await call(options, 'revoke_token', { id });
      if (options.json) printJson({ revoked: Number(id) });
      else print(`Token ${id} is revoked.`);
    },
  );
}
