// What a rebuilt essence has to tell a project's receivers of alerts.

import type { IssueFacts } from '../../../essence/index.ts';
import type { Context } from '../../context.ts';
import { audienceOf, type News, queueNews } from '../../forward/alerts.ts';
import type { Project } from '../../projects/projects.ts';
import type { Db } from '../../store/store.ts';
import type { Announcement } from '../../store/tables.ts';
import { type Issue, shortIdOf } from '../ids.ts';
import { readEssence } from '../read/issue.ts';
import { webhookView } from '../read/view.ts';
import { seenEnvironments } from './environments.ts';

/** Queues the alerts, in the transaction that saves the essence. `announced` is false where another relay did. */
export type QueueAlerts = (trx: Db, announced: boolean) => Promise<void>;

interface Rebuilt {
  issue: Issue;
  facts: IssueFacts;
  /** The labelled JSON essence. */
  json: string;
  announce: Announcement | null;
}

/** As in Sentry, for an event that names none. */
const DEFAULT_ENVIRONMENT = 'production';

/**
 * Does the slow work before the lock is taken. To a receiver that follows some environments, an issue is also new when
 * it first reaches one of them.
 */
export async function prepareAlerts(
  context: Context,
  project: Project,
  rebuilt: Rebuilt,
): Promise<QueueAlerts | null> {
  const { db } = context.store;
  const { issue, facts, announce } = rebuilt;
  const byEnvironment = project.alerts.some(({ environments }) => environments?.length);
  if (!byEnvironment && !(announce && (project.webhookUrl || project.alerts.length > 0))) return null;

  const named = await seenEnvironments(db, issue.id);
  const seen = named.length > 0 ? named : [DEFAULT_ENVIRONMENT];
  const noise = facts.noise !== undefined;
  const where = announce === 'issue.regressed' ? [facts.event.environment ?? DEFAULT_ENVIRONMENT] : seen;
  const audience = announce ? audienceOf(project, announce, where, noise) : [];

  const known = await db
    .selectFrom('alert_environments')
    .select('names')
    .where('issue_id', '=', issue.id)
    .executeTakeFirst();
  const names = JSON.stringify(seen);
  const spread = byEnvironment && known?.names !== names;
  const open = issue.status !== 'RESOLVED' && issue.status !== 'IGNORED';
  const told = [
    ...audience,
    ...audienceOf(project, 'issue.new', known ? (JSON.parse(known.names) as string[]) : seen, noise),
  ];
  const reached = audienceOf(project, 'issue.new', seen, noise).filter(
    ({ lane }) => open && !told.some((receiver) => receiver.lane === lane),
  );
  const news = audience.length + reached.length > 0 ? await newsOf(context, rebuilt, seen) : null;

  return async (trx, announced) => {
    if (news && announce && announced) await queueNews(trx, project.id, audience, announce, news);
    if (!spread) return;
    const noted = await trx
      .insertInto('alert_environments')
      .values({ issue_id: issue.id, names })
      .onConflict((row) =>
        row
          .column('issue_id')
          .doUpdateSet({ names })
          .where('alert_environments.names', '=', known?.names ?? ''),
      )
      .returning('issue_id')
      .executeTakeFirst();
    if (news && noted) await queueNews(trx, project.id, reached, 'issue.new', news);
  };
}

async function newsOf(
  context: Context,
  { issue, facts, json }: Rebuilt,
  environments: string[],
): Promise<News> {
  const view = webhookView(context, [issue.project_id]);
  const screen = await view.screen(issue.project_id);
  const { title, culprit, exceptionValue } = await view.headline(issue);
  const percent = (share: number): string => `${Math.round(share * 100)}%`;
  const details = [
    exceptionValue?.value,
    culprit && `At ${culprit}`,
    `In ${environments
      .slice(0, 3)
      .map((name) => screen.name('environment', name))
      .join(', ')}`,
    ...(facts.setApartBy ?? []).map(
      ({ key, value, share, baseline }) =>
        `Set apart by ${screen.text(key).value} ${screen.text(value).value}: ${percent(share)} of events, ${percent(baseline)} of traffic`,
    ),
  ];
  return {
    issueId: issue.id,
    essence: view.name === 'labelled' ? json : await readEssence(context, view, issue, 'json'),
    notice: {
      shortId: shortIdOf(issue.prefix, issue.number),
      title,
      events: issue.events,
      users: issue.users,
      details: details.flatMap((line) => line || []),
    },
  };
}
