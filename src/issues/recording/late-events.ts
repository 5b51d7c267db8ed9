// Events of a resolved issue are only noted as they are recorded. The review decides whether they reopen it, once
// their release has its place in git's history, and again whenever what runs where changes.

import { sql } from 'kysely';
import { enqueue } from '../../jobs/queue.ts';
import type { Row } from '../../store/schema.ts';
import { type Db, inChunks } from '../../store/store.ts';
import type { IssueRow } from '../stored/ids.ts';
import type { Profile } from '../tallies/profile.ts';

export type LateEvents = Row<'late_events'>;

/** `trx` must hold the project's lock. */
export async function noteLateEvents(trx: Db, issue: IssueRow, late: Profile[]): Promise<void> {
  const rows = new Map<string, LateEvents>();
  for (const { at, eventId, ...source } of late) {
    const [environment, release] = [source.environment.toLowerCase(), source.release ?? ''];
    const key = `${environment}\0${release}`;
    const last = { last_at: at, last_event_id: eventId };
    const row = rows.get(key) ?? {
      issue_id: issue.id,
      environment,
      release,
      events: 0,
      first_at: at,
      first_event_id: eventId,
      ...last,
    };
    rows.set(key, { ...row, events: row.events + 1, ...(at > row.last_at && last) });
  }
  await addLateEvents(trx, issue, [...rows.values()]);
}

export async function addLateEvents(trx: Db, issue: IssueRow, rows: LateEvents[]): Promise<void> {
  const latest = (column: 'last_at' | 'last_event_id') =>
    sql<never>`case when excluded.last_at > late_events.last_at
      then ${sql.ref(`excluded.${column}`)} else ${sql.ref(`late_events.${column}`)} end`;
  await inChunks(rows, (chunk) =>
    trx
      .insertInto('late_events')
      .values(chunk)
      .onConflict((row) =>
        row.columns(['issue_id', 'environment', 'release']).doUpdateSet({
          events: sql`late_events.events + excluded.events`,
          last_at: latest('last_at'),
          last_event_id: latest('last_event_id'),
        }),
      )
      .execute(),
  );
  if (rows.length > 0) await enqueue(trx, 'review', issue.project_id, [issue.id]);
}

/** The largest source first. */
export function readLateEvents(db: Db, issueIds: number[]): Promise<LateEvents[]> {
  return db
    .selectFrom('late_events')
    .selectAll()
    .where('issue_id', 'in', issueIds)
    .orderBy('events', 'desc')
    .orderBy('first_at')
    .orderBy('first_event_id')
    .execute();
}

export async function forgetLateEvents(trx: Db, issueId: number): Promise<void> {
  await trx.deleteFrom('late_events').where('issue_id', '=', issueId).execute();
}
