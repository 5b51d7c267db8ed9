// Issues that an older release stored get their audience's tallies from their stored events, a page at a time.

import { sql } from 'kysely';
import { changeFacts, showing } from '../../store/stale.ts';
import type { Db, Store } from '../../store/store.ts';
import { sharedFrames, unpackEvent } from '../stored-events.ts';
import { type Profile, profileOf } from './profile.ts';
import { addToAudience, trimAudience } from './tallies.ts';

const PAGE_EVENTS = 100;
const PAGE_ISSUES = 200;
/** A literal, since SQLite uses a partial index only for a condition that it can see. */
const UNTALLIED = sql<boolean>`tallied = 0`;

/** Does one page, and says whether there was one. Events go first, so that an issue is done only when all of its are. */
export async function backfillStep(store: Store): Promise<boolean> {
  return (await tallyEvents(store)) || finishIssues(store);
}

async function tallyEvents(store: Store): Promise<boolean> {
  const waiting = store.db.selectFrom('events').where(UNTALLIED);
  const first = await waiting
    .select(['issue_id', 'project_id'])
    .orderBy('issue_id')
    .limit(1)
    .executeTakeFirst();
  if (!first) return false;
  const rows = await waiting
    .select(['data', sharedFrames])
    .where('issue_id', '=', first.issue_id)
    .limit(PAGE_EVENTS)
    .execute();
  const page = rows.map((row) => profileOf(unpackEvent(row)));

  await store.write([first.project_id], async (trx) => {
    const issue = await trx
      .selectFrom('issues')
      .selectAll()
      .where('id', '=', first.issue_id)
      .executeTakeFirst();
    if (!issue) return;
    const profiles: Profile[] = [];
    for (const profile of page) if (await markTallied(trx, first, profile)) profiles.push(profile);
    await addToAudience(trx, [{ issue, profiles }]);
    await trimAudience(trx, issue.id);
    // A merge can bring such events to an issue that was done.
    await changeFacts(trx, showing.nothing, (facts) =>
      facts.updateTable('issues').set({ tallied: 0 }).where('id', '=', issue.id).execute(),
    );
  });
  return true;
}

/** False for an event that has moved since it was read, or that another relay has done. */
async function markTallied(
  trx: Db,
  owner: { issue_id: number; project_id: number },
  { eventId, columns }: Profile,
): Promise<boolean> {
  const marked = await trx
    .updateTable('events')
    .set(columns)
    .where((row) => row.and({ ...owner, event_id: eventId, tallied: 0 }))
    .returning('event_id')
    .executeTakeFirst();
  return marked !== undefined;
}

async function finishIssues(store: Store): Promise<boolean> {
  const issues = await store.db
    .selectFrom('issues')
    .select(['id', 'project_id'])
    .where(UNTALLIED)
    .limit(PAGE_ISSUES)
    .execute();
  if (issues.length === 0) return false;
  const ids = issues.map(({ id }) => id);
  await store.write(
    issues.map(({ project_id }) => project_id),
    (trx) =>
      changeFacts(trx, showing.issues(ids), (facts) =>
        facts.updateTable('issues').set({ tallied: 1 }).where('id', 'in', ids).execute(),
      ),
  );
  return true;
}
