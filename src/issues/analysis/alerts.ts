// What an issue that was just analysed has to tell a project's receivers of alerts.

import { renderDocument } from '../../../essence/build/document.ts';
import type { ScreenedIssue } from '../../../essence/build/screened.ts';
import type { Context } from '../../context.ts';
import { audienceOf, type News, queueNews, type Receiver } from '../../forward/alerts.ts';
import type { Project } from '../../projects/projects.ts';
import type { Announcement } from '../../store/schema.ts';
import type { Db } from '../../store/store.ts';
import type { StoredView } from '../stored/analyses.ts';
import { summaryOf } from '../stored/analyses.ts';
import { type Issue, isClosed, shortIdOf } from '../stored/ids.ts';
import { seenEnvironments } from '../tallies/scopes.ts';
import { receiverView, type View } from '../view.ts';
import { contrastsOf, readState } from './facts.ts';

/** Queues the alerts, in the transaction that saves the analysis. */
type QueueAlerts = (trx: Db) => Promise<void>;

interface Analysed {
  issue: Issue;
  /** Of its pinned event. */
  environment: string;
  screened: Record<StoredView, ScreenedIssue>;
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
  analysed: Analysed,
): Promise<QueueAlerts | null> {
  const { db } = context.store;
  const { issue, environment } = analysed;
  const { announce } = issue;
  const byEnvironment = project.alerts.some(({ environments }) => environments?.length);
  if (!byEnvironment && !(announce && (project.webhookUrl || project.alerts.length > 0))) return null;

  const named = await seenEnvironments(db, issue.id);
  const seen = named.length > 0 ? named : [DEFAULT_ENVIRONMENT];
  const noise = issue.noise !== null;
  const where = announce === 'issue.regressed' ? [environment] : seen;
  const audience = announce ? audienceOf(project, announce, where, noise) : [];

  const known = await db
    .selectFrom('alert_environments')
    .select('names')
    .where('issue_id', '=', issue.id)
    .executeTakeFirst();
  const names = JSON.stringify(seen);
  const spread = byEnvironment && known?.names !== names;

  const told = [
    ...audience,
    ...audienceOf(project, 'issue.new', known ? (JSON.parse(known.names) as string[]) : seen, noise),
  ];
  const reached = audienceOf(project, 'issue.new', seen, noise).filter(
    ({ lane }) => !isClosed(issue) && !told.some((receiver) => receiver.lane === lane),
  );
  const byView = new Map<StoredView, News>();
  const letters: [Receiver, News][] = [];
  for (const receiver of [...audience, ...reached]) {
    const view = receiverView(context, project.id, receiver);
    const name = await view.of(project.id);
    const news = byView.get(name) ?? (await newsOf(context, view, analysed, seen));
    byView.set(name, news);
    letters.push([receiver, news]);
  }
  async function tell(trx: Db, receivers: Receiver[], type: Announcement): Promise<void> {
    for (const [receiver, news] of letters)
      if (receivers.includes(receiver)) await queueNews(trx, project.id, [receiver], type, news);
  }

  return async (trx) => {
    if (announce) await tell(trx, audience, announce);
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
    if (noted) await tell(trx, reached, 'issue.new');
  };
}

async function newsOf(
  context: Context,
  view: View,
  { issue, screened }: Analysed,
  environments: string[],
): Promise<News> {
  const screen = await view.screen(issue.project_id);
  const shown = screened[await view.of(issue.project_id)];
  const { title, culprit, exceptionValue } = summaryOf(shown);
  const state = await readState(context.store.db, issue, view.within);
  const percent = (share: number): string => `${Math.round(share * 100)}%`;
  const details = [
    exceptionValue?.value,
    culprit && `At ${culprit}`,
    `In ${environments
      .slice(0, 3)
      .map((name) => screen.name('environment', name))
      .join(', ')}`,
    ...contrastsOf(issue).map(
      ({ key, value, share, baseline }) =>
        `Set apart by ${screen.text(key).value} ${screen.text(value).value}: ${percent(share)} of events, ${percent(baseline)} of traffic`,
    ),
  ];
  return {
    issueId: issue.id,
    essence: renderDocument(shown, state, Date.now()).text,
    notice: {
      shortId: shortIdOf(issue.prefix, issue.number),
      title,
      events: issue.events,
      users: issue.users,
      details: details.flatMap((line) => line || []),
    },
  };
}
