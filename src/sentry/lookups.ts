// Each issue learns its Sentry issues, by asking which of them has one of its events.

import { sql } from 'kysely';
import type { Progress } from '../jobs/job.ts';
import { backoff } from '../jobs/lease.ts';
import { HOUR, MINUTE } from '../time.ts';
import { nextTurn } from './bridges.ts';
import { type Bridge, link, remember, searchIssues } from './issues.ts';

/** Sentry may not have processed an event yet, or may have dropped it. After this many, only a new event is asked about. */
const MOST_MISSES = 10;
/** Later events may be in another of Sentry's issues. */
const ASK_AGAIN_AFTER = 10 * MINUTE;
const RECENT_EVENTS = 3;

/** Asks about the next issue that is due. The cursor is the last issue that has its row in `sentry_lookups`. */
export async function linkNextIssue(bridge: Bridge, enrolled: number | null): Promise<Progress<number>> {
  const { store, project } = bridge;
  const cursor = await enrol(bridge, enrolled ?? 0);
  if (enrolled === null) {
    // Before there is an issue to ask about, this shows whether the token works and how Sentry's short ids begin.
    const [any] = (await searchIssues(bridge, { query: '', statsPeriod: '90d', limit: '1' })).issues;
    if (any) await store.write([project.id], (trx) => remember(trx, project.id, any));
  }

  const due = await store.db
    .selectFrom('sentry_lookups')
    .innerJoin('issues', 'issues.id', 'issue_id')
    .select(['issue_id', 'misses', 'last_seen'])
    .where('sentry_lookups.project_id', '=', project.id)
    .where('due_at', '<=', Date.now())
    .whereRef('last_seen', '>', 'asked_until')
    .orderBy('due_at')
    .orderBy('last_seen', 'desc')
    .limit(1)
    .executeTakeFirst();
  if (!due) return { cursor, at: nextTurn(bridge, false) };

  const { issue_id, last_seen } = due;
  const eventIds = await eventsToAskAbout(bridge, issue_id);
  const found = await linkByEvent(bridge, issue_id, eventIds[due.misses % eventIds.length]);
  const misses = found ? 0 : due.misses + 1;
  const rests = found || misses >= MOST_MISSES;
  const wait = rests
    ? found
      ? ASK_AGAIN_AFTER
      : HOUR
    : backoff(store.timings.retry, misses + 1, 2 ** MOST_MISSES);
  await store.db
    .updateTable('sentry_lookups')
    .set({ misses, due_at: Date.now() + wait, asked_until: rests ? last_seen : undefined })
    .where('issue_id', '=', issue_id)
    .execute();
  return { cursor, at: nextTurn(bridge, true) };
}

async function enrol({ store, project }: Bridge, enrolled: number): Promise<number> {
  const last = await store.db
    .selectFrom('issues')
    .select('id')
    .where('project_id', '=', project.id)
    .where('id', '>', enrolled)
    .orderBy('id', 'desc')
    .limit(1)
    .executeTakeFirst();
  if (!last) return enrolled;
  await store.write([project.id], (trx) =>
    sql`insert into sentry_lookups (issue_id, project_id, due_at)
      select id, project_id, 0 from issues where project_id = ${project.id} and id > ${enrolled}
      on conflict do nothing`.execute(trx),
  );
  return last.id;
}

/** Before an issue is closed on either side, since its events may be in more of Sentry's issues than is known. */
export async function linkFully(bridge: Bridge, issueId: number): Promise<void> {
  for (const eventId of await eventsToAskAbout(bridge, issueId)) await linkByEvent(bridge, issueId, eventId);
}

/** An issue's latest events, and its pinned one. */
async function eventsToAskAbout({ store: { db } }: Bridge, issueId: number): Promise<string[]> {
  const recent = await db
    .selectFrom('events')
    .select('event_id')
    .where('issue_id', '=', issueId)
    .orderBy('at', 'desc')
    .limit(RECENT_EVENTS)
    .execute();
  const pinned = await db
    .selectFrom('issues')
    .select('pin_event_id as event_id')
    .where('id', '=', issueId)
    .execute();
  return [...new Set([...recent, ...pinned].map(({ event_id }) => event_id))];
}

/** Without a direct hit, Sentry searched for the id as text, which any sender could have put into a message. */
async function linkByEvent(bridge: Bridge, issueId: number, eventId: string | undefined): Promise<boolean> {
  if (!eventId) return false;
  const { issues, directHit } = await searchIssues(bridge, { query: eventId });
  const issue = directHit && issues.find(({ matchingEventId = eventId }) => matchingEventId === eventId);
  if (issue)
    await bridge.store.write([bridge.project.id], (trx) => link(trx, bridge.project.id, issueId, issue));
  return Boolean(issue);
}
