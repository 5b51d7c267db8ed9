import { resolve } from 'node:path';
import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import { unquote } from '../../../api/pasted.ts';
import type { ProjectAnswer } from '../../../api/projects.ts';
import { Problem } from '../../problem.ts';
import { call, callJson } from '../client.ts';
import { type RemoteOptions, remoteCommand } from '../options.ts';
import { print, printJson, printTable } from '../terminal.ts';

interface Options extends RemoteOptions {
  upstream?: string;
  repo?: string;
  webhook?: string;
  webhookLabelled?: boolean;
  discardRateLimited?: boolean;
  scrub?: string[];
  noiseOff?: string[];
  exempt?: string[];
  keepEmails?: boolean;
  keepIps?: boolean;
  yes?: boolean;
}

export function addProject(program: Command): void {
  const project = program.command('project').description('create, list, change and delete projects');

  withSettings(
    remoteCommand(
      project,
      'create <slug>',
      'create a project and print its DSN',
      'project create shop --repo ~/src/shop',
    ),
  ).action(async (slug: string, options: Options) =>
    show(await callJson(options, 'create_project', { slug, ...settingsOf(options) }), options),
  );

  remoteCommand(project, 'list', 'list projects with their DSNs', 'project list').action(
    async (options: Options) => {
      const answer = await callJson(options, 'list_projects');
      if (options.json) return printJson(answer);
      printTable(answer.projects, {
        SLUG: ({ slug }) => slug,
        DSN: ({ dsn }) => dsn,
        UPSTREAM: ({ upstreamDsn }) => upstreamDsn && new URL(upstreamDsn).host,
        REPO: ({ repo }) => repo,
      });
    },
  );

  withSettings(
    remoteCommand(
      project,
      'update <slug>',
      'change a project; "" clears a setting',
      'project update shop --scrub tax_id,iban',
      'project update shop --upstream ""',
    ),
  ).action(async (slug: string, options: Options) =>
    show(await callJson(options, 'update_project', { slug, ...settingsOf(options) }), options),
  );

  remoteCommand(project, 'delete <slug>', 'delete a project and all its data', 'project delete shop')
    .option('-y, --yes', 'do not ask')
    .action(async (slug: string, options: Options) => {
      if (process.stdin.isTTY && !options.yes) await confirm(`Delete ${slug} with all its issues? [y/N] `);
      await call(options, 'delete_project', { slug });
      if (options.json) printJson({ deleted: slug });
      else print(`${slug} is deleted.`);
    });

  remoteCommand(project, 'add-key <slug>', 'give a project a new DSN', 'project add-key shop').action(
    async (slug: string, options: Options) => show(await callJson(options, 'add_key', { slug }), options),
  );

  remoteCommand(
    project,
    'erase-user <slug> <id>',
    "erase one user's events, spans, logs and feedback",
    'project erase-user shop 4711',
  ).action(async (slug: string, id: string, options: Options) => {
    const erased = await callJson(options, 'erase_user', { slug, id: unquote(id) });
    if (options.json) printJson(erased);
    else
      print(
        `Erased: ${Object.entries(erased)
          .map(([what, count]) => `${what} ${count}`)
          .join(', ')}.`,
      );
  });

  remoteCommand(
    project,
    'revoke-key <slug> <key>',
    'stop accepting an old DSN',
    'project revoke-key shop PUBLIC_KEY',
  ).action(async (slug: string, key: string, options: Options) => {
    await call(options, 'revoke_key', { slug, key: URL.parse(unquote(key))?.username ?? unquote(key) });
    show(await callJson(options, 'read_project', { slug }), options);
  });
}

function withSettings(command: Command): Command {
  const names = (list: string): string[] => list.split(',').map(unquote).filter(Boolean);
  return command
    .option('--upstream <dsn>', 'forward to this Sentry', unquote)
    .option('--discard-rate-limited', 'drop what that Sentry rate-limits')
    .option('--no-discard-rate-limited', 'hold it until the limit ends')
    .option('--repo <dir>', "a git checkout on the relay's machine", unquote)
    .option('--webhook <url>', 'send the essence here when an issue is new, regresses or escalates', unquote)
    .option('--webhook-labelled', "send it the labelled view, with a sender's own words")
    .option('--no-webhook-labelled', 'send it the strict view')
    .option('--scrub <names>', 'further field names to filter, with commas between', names)
    .option('--exempt <names>', 'field names never to filter', names)
    .option('--noise-off <rules>', 'noise rules to turn off, with commas between', names)
    .option('--keep-emails', 'store email addresses')
    .option('--no-keep-emails', 'mask them again')
    .option('--keep-ips', "store clients' IP addresses")
    .option('--no-keep-ips', 'mask them again');
}

function settingsOf({
  upstream,
  repo,
  webhook,
  webhookLabelled,
  discardRateLimited,
  scrub: fields,
  exempt,
  keepEmails,
  keepIps,
  noiseOff,
}: Options): object {
  const clearable = (value: string | undefined): string | null | undefined => (value === '' ? null : value);
  return {
    upstreamDsn: clearable(upstream),
    repo: clearable(repo && resolve(repo)),
    webhookLabelled,
    webhookUrl: clearable(webhook),
    discardRateLimited,
    scrub: { fields, exempt, keepEmails, keepIps },
    noiseRulesOff: noiseOff,
  };
}

function show(project: ProjectAnswer, { json }: Options): void {
  if (json) {
    printJson(project);
    return;
  }
  const { slug, dsn, publicKeys, upstreamDsn, repo, webhookUrl, webhookSecret, scrub } = project;
  const facts = {
    Project: slug,
    DSN: dsn,
    'Older keys': publicKeys.slice(1).join(', '),
    Upstream: upstreamDsn,
    Repository: repo,
    Webhook: webhookUrl && `${webhookUrl}, signed with ${webhookSecret}`,
    'Also scrubs': scrub?.fields.join(', '),
    'Noise off': project.noiseRulesOff?.join(', '),
    Keeps: [
      ...(scrub?.exempt ?? []),
      scrub?.keepEmails && 'email addresses',
      scrub?.keepIps && 'IP addresses',
    ]
      .filter(Boolean)
      .join(', '),
  };
  for (const [name, value] of Object.entries(facts)) if (value) print(`${name.padEnd(12)} ${value}`);
}

async function confirm(question: string): Promise<void> {
  const terminal = createInterface(process.stdin, process.stderr);
  const answer = await terminal.question(question).catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Problem('bad_request', 'Nothing was deleted.');
}
