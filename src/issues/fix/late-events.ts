// Events of a resolved issue are only noted as they are recorded. The review decides whether they reopen it, once
// their release has its place in git's history, and again whenever what runs where changes.
import { sql } from 'kysely';
import { chunksOf, type Db, inChunks } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import type { Filed } from '../record/occurrence.ts';

export type LateEvents = Row<'late_events'>;

/** `trx` must hold the project's lock. */
export async function noteLateEvents(trx: Db, late: Filed[]): Promise<void> {
  const rows = new Map<string, LateEvents>();
  for (const { issueId, event, tallies } of late) {
    const [environment, release] = [tallies.profile.environment.toLowerCase(), event.release ?? ''];
    const key = `${issueId}\0${environment}\0${release}`;
    const last = { last_at: event.at, last_event_id: event.id };
    const first = { first_at: event.at, first_event_id: event.id };
    const row = rows.get(key) ?? { issue_id: issueId, environment, release, events: 0, ...first, ...last };
    rows.set(key, { ...row, events: row.events + 1, ...(event.at > row.last_at && last) });
  }
  await addLateEvents(trx, [...rows.values()]);
}

export async function addLateEvents(trx: Db, rows: LateEvents[]): Promise<void> {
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
  const now = Date.now();
  for (const ids of chunksOf([...new Set(rows.map(({ issue_id }) => issue_id))])) {
    await sql`update issues set fix_review_at = ${now}
      where id in (${sql.join(ids)}) and (fix_review_at is null or fix_review_at > ${now})`.execute(trx);
  }
}

/** The largest source first. */
export function readLateEvents(db: Db, issueId: number): Promise<LateEvents[]> {
  return db
    .selectFrom('late_events')
    .selectAll()
    .where('issue_id', '=', issueId)
    .orderBy('events', 'desc')
    .orderBy('first_at')
    .orderBy('first_event_id')
    .execute();
}

export async function forgetLateEvents(trx: Db, issueId: number): Promise<void> {
  await trx.deleteFrom('late_events').where('issue_id', '=', issueId).execute();
}
