import type { Command } from 'commander';
import { unquote } from '../../../api/pasted.ts';
import { httpOriginOf } from '../../../api/repository.ts';
import { command } from '../../command.ts';
import { Problem } from '../../problem.ts';
import type { Relay } from '../../relay.ts';
import { adminTokenFile, DEFAULTS, type Settings } from '../../settings.ts';
import { byteSize, examples, flag, httpUrl, timings, wholeNumber, withStoreFlags } from '../options.ts';
import { tuneV8 } from '../v8.ts';

const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];

export function addServe(program: Command): void {
  const serveCommand = program
    .command('serve')
    .description('run the relay')
    .addOption(flag('--port <port>', 'the port to listen on', wholeNumber(0, 65535)).default(DEFAULTS.port))
    .addOption(flag('--host <host>', 'the address to listen on').default(DEFAULTS.host))
    .addOption(
      flag('--public-url <url>', 'the address in DSNs and links (default: from host and port)', httpUrl),
    )
    .addOption(
      flag('--ingest-port <port>', 'a second port, which serves only what SDKs call', wholeNumber(0, 65535)),
    )
    .addOption(flag('--ingest-host <host>', 'the address of that port (default: --host)'))
    .addOption(flag('--ingest-url <url>', 'the address in DSNs (default: --public-url)', httpUrl));
  withStoreFlags(serveCommand)
    .addOption(
      flag('--project <slug>', 'the project that the next two flags set up').default(DEFAULTS.project),
    )
    .addOption(flag('--upstream <dsn>', 'forward to this Sentry, and take its key and id'))
    .addOption(flag('--repo <url-or-dir>', 'the git repository, for source and suspects'))
    .addOption(
      flag('--max-repo-size <size>', 'the largest repository that is fetched', byteSize).default(
        DEFAULTS.maxRepoSize,
        '2GiB',
      ),
    )
    .addOption(
      flag('--strict', 'give the strict view to people too: to all tokens but admins and labelled ones'),
    )
    .addOption(
      flag('--retention-days <days>', 'how long data is kept', wholeNumber(1, 36_500)).default(
        DEFAULTS.retentionDays,
      ),
    )
    .addOption(
      flag(
        '--expire-issues-days <days>',
        'delete issues that have been silent this long (default: never)',
        wholeNumber(1, 36_500),
      ),
    )
    .addOption(
      flag('--max-size <size>', 'how much data is kept', byteSize).default(DEFAULTS.maxSize, '20GiB'),
    )
    .addOption(
      flag('--max-inbox <size>', 'how much may wait to be processed', byteSize).default(
        DEFAULTS.maxInbox,
        '2GiB',
      ),
    )
    .addOption(
      flag('--rate-limit <count>', 'envelopes a minute for one project', wholeNumber(1, 1e9)).default(
        DEFAULTS.rateLimit,
      ),
    )
    .addOption(flag('--timings <pairs>', 'how long to wait for things, such as lease=30s', timings))
    .addOption(flag('--log-level <level>', 'how much to log').choices(LOG_LEVELS).default(DEFAULTS.logLevel))
    .addHelpText('after', '\nESSENCE_ADMIN_TOKEN sets the admin token, instead of one being generated.')
    .addHelpText('after', 'ESSENCE_REPO_TOKEN is the password for a --repo over HTTP.')
    .addHelpText(
      'after',
      examples(
        'serve',
        'serve --upstream https://KEY@o1.ingest.sentry.io/42 --repo .',
        'serve --host 0.0.0.0 --database-url postgres://localhost/essence',
      ),
    )
    .action(serve);
}

async function serve(flags: Settings): Promise<void> {
  tuneV8();
  const [{ startRelay }, { createLog }] = await Promise.all([
    import('../../relay.ts'),
    import('../../log.ts'),
  ]);
  const relay = await startRelay(await checked(flags), await createLog(flags.logLevel));

  let stopping = false;
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, async () => {
      // npm passes on the Ctrl-C that we got too, so a second signal is no sign of impatience.
      if (stopping) return;
      stopping = true;
      relay.services.log.info('Finishing the work in hand.');
      await relay.close();
      process.exit();
    });
  }
  console.log(await banner(relay));
  const failure = await relay.services.worker.failed;
  await relay.close();
  throw failure;
}

/** These values may hold secrets, so a message names the flag and never the value. */
async function checked(flags: Settings): Promise<Settings> {
  const [{ z }, { dsnInput, slugInput }, { acceptRepo }] = await Promise.all([
    import('zod'),
    import('../../../api/projects.ts'),
    import('../../source/index.ts'),
  ]);
  const schema = z.object({
    project: slugInput,
    upstream: dsnInput.optional(),
    databaseUrl: z
      .string()
      .regex(/^postgres(ql)?:\/\//, 'must look like postgres://user:password@host/database')
      .optional(),
  });
  const { data, error } = schema.safeParse(flags);
  const [issue] = error?.issues ?? [];
  if (issue)
    throw new Problem('bad_request', `--${String(issue.path[0]).replace('Url', '-url')} ${issue.message}.`);
  for (const [name, value] of Object.entries(process.env)) {
    if (
      /^https?_proxy$/i.test(name) &&
      value &&
      !/^(?:https?|socks5?):$/.test(URL.parse(value)?.protocol ?? '')
    )
      throw new Problem(
        'bad_request',
        `${name} must be a proxy's address with its scheme, such as http://host:3128.`,
      );
  }
  const secret = (name: string): string | undefined => unquote(process.env[name] ?? '') || undefined;
  const repo = flags.repo && (await acceptRepo(flags.repo, '--repo'));
  const repoToken = repo && httpOriginOf(repo) ? secret('ESSENCE_REPO_TOKEN') : undefined;
  return { ...flags, ...data, repo, repoToken, adminToken: secret('ESSENCE_ADMIN_TOKEN') };
}

async function banner({ services, project, adminToken, readToken }: Relay): Promise<string> {
  const [{ dsnOf }, { isFirstTry }, { signInLink }] = await Promise.all([
    import('../../projects/projects.ts'),
    import('../../projects/first-try.ts'),
    import('../../web/index.ts'),
  ]);
  const { settings, publicUrl } = services;
  const lines = [
    `essence-relay is listening on ${publicUrl()}`,
    '',
    `  DSN          ${dsnOf(project, services.ingestUrl())}`,
    project.upstream && `  Forwards to  ${project.upstream.baseUrl}`,
    `  Web page     ${await signInLink(services, adminToken)}`,
    `  Admin token  ${settings.adminToken ? 'from ESSENCE_ADMIN_TOKEN' : `in ${adminTokenFile(settings.data)}`}`,
    '',
    `Connect an app's checkout and its coding agents with \`${command('init FOLDER', settings.data)}\`.`,
    readToken
      ? 'Or connect one by hand. This token can only read, and is shown only now:'
      : `Or connect one by hand, with a token from \`${command('token create --agent', settings.data)}\`:`,
    '',
    `  claude mcp add --transport http essence "${publicUrl()}/mcp?format=text" --header "Authorization: Bearer ${readToken ?? 'TOKEN'}"`,
    '',
    isFirstTry(settings, project)
      ? `Agents read senders' own words for now, since ${project.slug} has no repository and only this machine can send to it.\nAdd one with --repo, and they get the strict view.\n`
      : null,
  ];
  return lines.filter((line) => line !== null).join('\n');
}
