import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import type { ImportProgress } from '../../../api/operations/sentry.ts';
import { Problem } from '../../problem.ts';
import { SECOND } from '../../time.ts';
import { callJson } from '../client.ts';
import { type RemoteOptions, remoteCommand } from '../options.ts';
import { plain, print, printJson } from '../terminal.ts';

interface ConnectOptions extends RemoteOptions {
  sentryToken?: string;
  sentryUrl?: string;
  org?: string;
  sentryProject?: string;
  syncStatus?: boolean;
}

/** Trouble that waiting does not mend. */
const NEEDS_A_PERSON = /answered (30\d|40[134])|sentry\.url/;
/** How long the command watches an import that is held up. */
const PATIENCE = 90 * SECOND;

export function addSentry(program: Command): void {
  const sentry = program
    .command('sentry')
    .description("link a project to its Sentry's issues, and import them");

  remoteCommand(
    sentry,
    'connect <project>',
    "give a project a token for Sentry's web API",
    'sentry connect shop --sync-status',
  )
    .addOption(
      new Option('--sentry-token <token>', "an internal integration's token").env('ESSENCE_SENTRY_TOKEN'),
    )
    .option('--sentry-url <url>', 'where its API is; by default, as the upstream DSN implies')
    .option('--org <org>', 'its organization; likewise')
    .option('--sentry-project <project>', 'its project; likewise')
    .option('--sync-status', 'resolving or ignoring on either side reaches the other')
    .option('--no-sync-status', 'stop that')
    .action(async (slug: string, options: ConnectOptions) => {
      const { sentryToken: token, sentryUrl: url, org, sentryProject: project, syncStatus } = options;
      const { sentry } = await callJson(options, 'update_project', {
        slug,
        sentry: { token, url, org, project, syncStatus },
      });
      if (options.json) return printJson({ sentry });
      print(`${slug} is connected to project ${sentry?.project} of ${sentry?.org} at ${sentry?.url}.`);
      print(`Statuses are ${sentry?.syncStatus ? '' : 'not '}synchronized. Any trouble shows in /v1/stats.`);
    });

  remoteCommand(
    sentry,
    'disconnect <project>',
    'forget the token and the links',
    'sentry disconnect shop',
  ).action(async (slug: string, options: RemoteOptions) => {
    await callJson(options, 'update_project', { slug, sentry: null });
    if (options.json) printJson({ sentry: null });
    else print(`${slug} is disconnected.`);
  });

  remoteCommand(
    sentry,
    'import <project>',
    "bring in Sentry's issues of the last 90 days",
    'sentry import shop',
  ).action(watchImport);
}

/** The relay does the work, so it goes on if this command is stopped. */
async function watchImport(slug: string, options: RemoteOptions): Promise<void> {
  let progress = await callJson(options, 'import_sentry', { slug });
  let [shown, shownAt] = ['', Date.now()];
  while (progress.running) {
    await sleep(SECOND / 2);
    progress = await callJson(options, 'read_sentry_import', { slug });
    const { error } = progress;
    if (error && (NEEDS_A_PERSON.test(error) || Date.now() - shownAt > PATIENCE))
      throw new Problem(
        'unavailable',
        `${error} So far: ${countsOf(progress)}. The import goes on once that is mended.`,
      );

    const line = `${countsOf(progress)}${error ? `. ${error}` : ''}`;
    if (line === shown || !progress.running) continue;
    console.error(plain(line));
    [shown, shownAt] = [line, Date.now()];
  }
  if (options.json) printJson(progress);
  else print(`Done: ${countsOf(progress)}.`);
}

function countsOf({ imported, known, skipped, total }: ImportProgress): string {
  return `${imported} imported, ${known} here already, ${skipped} skipped${total === null ? '' : `, of ${total}`}`;
}
