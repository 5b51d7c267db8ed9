import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { type Command, InvalidArgumentError } from 'commander';
import { unquote } from '../../../api/pasted.ts';
import type { PathMapping, ProjectAnswer } from '../../../api/projects.ts';
import { isRepoUrl } from '../../../api/repository.ts';
import { Problem } from '../../problem.ts';
import { call, callJson } from '../client.ts';
import { type RemoteOptions, remoteCommand } from '../options.ts';
import { confirm, print, printJson, printTable } from '../terminal.ts';

interface Options extends RemoteOptions {
  upstream?: string;
  repo?: string;
  repoTokenStdin?: boolean;
  mapPath?: PathMapping[];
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
    show(await callJson(options, 'create_project', { slug, ...(await settingsOf(options)) }), options),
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
    show(await callJson(options, 'update_project', { slug, ...(await settingsOf(options)) }), options),
  );

  remoteCommand(project, 'delete <slug>', 'delete a project and all its data', 'project delete shop')
    .option('-y, --yes', 'do not ask')
    .action(async (slug: string, options: Options) => {
      if (process.stdin.isTTY && !options.yes && !(await confirm(`Delete ${slug} with all its issues?`)))
        throw new Problem('bad_request', 'Nothing was deleted.');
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
    .option('--discard-rate-limited', 'drop what that Sentry rate-limits (the default)')
    .option('--no-discard-rate-limited', 'hold it until the limit ends')
    .option('--repo <url-or-dir>', "the git repository: a URL, or a folder on the relay's machine", unquote)
    .option('--repo-token-stdin', 'read the password for that URL from standard input')
    .option('--map-path <from=to>', 'frames under FROM are the files under TO; may be repeated', addMapping)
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

function addMapping(pair: string, earlier: PathMapping[] = []): PathMapping[] {
  if (pair === '') return [];
  const [, from, to] = /^(.*)=(.*)$/.exec(unquote(pair)) ?? [];
  if (from === undefined || to === undefined)
    throw new InvalidArgumentError('Pass a pair such as /srv/app/build=src.');
  return [...earlier, { from, to }];
}

async function settingsOf({
  repoTokenStdin,
  mapPath,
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
}: Options): Promise<object> {
  const clearable = (value: string | undefined): string | null | undefined => (value === '' ? null : value);
  return {
    upstreamDsn: clearable(upstream),
    repo: clearable(repo && (isRepoUrl(repo) ? repo : resolve(repo))),
    repoToken: repoTokenStdin ? clearable(unquote(await text(process.stdin))) : undefined,
    pathMappings: mapPath,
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
    Repository: repo && (project.hasRepoToken ? `${repo}, with a token` : repo),
    Paths: project.pathMappings?.map(({ from, to }) => `${from}=${to}`).join(', '),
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
