import type { Command } from 'commander';
import { unquote } from '../../../api/pasted.ts';
import type { Alert } from '../../../api/projects.ts';
import { Problem } from '../../problem.ts';
import { callJson } from '../client.ts';
import { type RemoteOptions, remoteCommand } from '../options.ts';
import { print, printJson, printTable } from '../terminal.ts';

interface AddOptions extends RemoteOptions {
  environments?: string[];
  on?: string[];
  labelled?: boolean;
  replace?: string;
}

const names = (list: string): string[] => list.split(',').map(unquote).filter(Boolean);
const alertsOf = async (options: RemoteOptions, slug: string): Promise<Alert[]> =>
  (await callJson(options, 'read_project', { slug })).alerts ?? [];

const noReceiver = (slug: string): Problem =>
  new Problem('not_found', `${slug} has no receiver with that URL.`);

export function addAlerts(program: Command): void {
  const alerts = program
    .command('alerts')
    .description('tell Slack, Discord, Teams or a webhook of new issues');

  remoteCommand(
    alerts,
    'add <project>',
    'add a receiver',
    'alerts add shop slack URL --environments production',
  )
    .argument('<kind>', 'its format: webhook, slack, discord or teams')
    .argument('<url>', 'its incoming webhook', unquote)
    .option('--environments <names>', 'only issues seen in these, with commas between', names)
    .option('--on <news>', 'only some of new, regressed and escalating', names)
    .option('--labelled', "send a webhook the labelled view, with a sender's own words")
    .option('--replace <url>', 'the address that it corrects, whose waiting alerts it gets', unquote)
    .action(async (slug: string, kind: string, url: string, options: AddOptions) => {
      const all = await alertsOf(options, slug);
      if (options.replace && !all.some((alert) => alert.url === options.replace)) throw noReceiver(slug);
      const others = all.filter((alert) => alert.url !== url && alert.url !== options.replace);
      await save(options, slug, [
        ...others,
        { kind, url, environments: options.environments, on: options.on, labelled: options.labelled },
      ]);
    });

  remoteCommand(alerts, 'list <project>', 'list the receivers', 'alerts list shop').action(
    async (slug: string, options: RemoteOptions) => show(await alertsOf(options, slug), options),
  );

  remoteCommand(alerts, 'remove <project> <url>', 'remove a receiver', 'alerts remove shop URL').action(
    async (slug: string, url: string, options: RemoteOptions) => {
      const all = await alertsOf(options, slug);
      const kept = all.filter((alert) => alert.url !== unquote(url));
      if (kept.length === all.length) throw noReceiver(slug);
      await save(options, slug, kept);
    },
  );

  remoteCommand(alerts, 'test <project>', 'send each receiver a test', 'alerts test shop').action(
    async (slug: string, options: RemoteOptions) => {
      const { results } = await callJson(options, 'test_alerts', { slug });
      if (results.length === 0) throw new Problem('not_found', `${slug} has no alerts and no webhook.`);
      if (options.json) printJson({ results });
      else
        printTable(results, {
          KIND: ({ kind }) => kind,
          HOST: ({ host }) => host,
          RESULT: ({ error }) => error ?? 'delivered',
        });
      if (results.some(({ delivered }) => !delivered))
        throw new Problem('unavailable', 'Not every test was delivered.');
    },
  );
}

async function save(options: RemoteOptions, slug: string, alerts: object[]): Promise<void> {
  show((await callJson(options, 'update_project', { slug, alerts })).alerts ?? [], options);
}

function show(alerts: Alert[], { json }: RemoteOptions): void {
  if (json) printJson({ alerts });
  else if (alerts.length === 0) print('No alerts.');
  else
    printTable(alerts, {
      KIND: ({ kind }) => kind,
      ENVIRONMENTS: ({ environments }) => environments?.join(',') || 'all',
      ON: ({ on }) => on?.join(',') || 'all',
      URL: ({ url }) => url,
    });
}
