import { sql } from 'kysely';
import type { Answer } from '../../api/index.ts';
import { IS_PARKED, takeLease, updateLeased } from '../jobs/lease.ts';
import { MiB } from '../settings.ts';
import type { Row } from '../store/schema.ts';
import { type Db, inChunks, type Store } from '../store/store.ts';
import { isWithin, type Within } from '../store/within.ts';
import { iso } from '../time.ts';
import type { Derived } from './otlp/index.ts';

export type InboxRow = Row<'inbox'>;

/** Large enough to share a commit widely, small enough that SQLite's write lock is soon free again. */
export const BATCH_ROWS = 500;
const BATCH_BYTES = 4 * MiB;

/** Leases the envelopes of a project that have waited longest. */
export function leaseBatch(store: Store, projectId: number): Promise<InboxRow[]> {
  return store.write([], async (trx) => {
    const due = await trx
      .selectFrom('inbox')
      .select(['id', 'size'])
      .where('project_id', '=', projectId)
      .where('due_at', '<=', Date.now())
      .orderBy('due_at')
      .orderBy('id')
      .limit(BATCH_ROWS)
      .modifyEnd(store.skipLocked)
      .execute();
    const ids: number[] = [];
    let room = BATCH_BYTES;
    for (const { id, size } of due) {
      if (room > 0) ids.push(id);
      room -= size;
    }
    return takeLease(store, trx, 'inbox', ids);
  });
}

/** Deletes the rows that are still under their lease, and gives their ids. Only those may be counted. */
export async function complete(trx: Db, rows: InboxRow[]): Promise<Set<number>> {
  const deleted = await trx
    .deleteFrom('inbox')
    .where(
      'id',
      'in',
      rows.map(({ id }) => id),
    )
    .where('lease', '=', rows[0]?.lease ?? '')
    .returning('id')
    .execute();
  return new Set(deleted.map(({ id }) => id));
}

/** Puts leased rows back where they stood in line, untried. */
export async function release({ db }: Store, rows: InboxRow[]): Promise<void> {
  await inChunks(rows, (chunk) =>
    updateLeased(db, 'inbox', chunk)
      .set({ lease: null, due_at: sql`received_at`, attempts: sql`attempts - 1` })
      .execute(),
  );
}

/** Puts the envelopes that were made from a row in its place in line. Those that wait come due `wait` later. */
export async function queueDerived(trx: Db, from: InboxRow, derived: Derived[], wait: number): Promise<void> {
  const { project_id, received_at, client } = from;
  const rows = derived.map(({ body, waits }) => ({
    project_id,
    received_at,
    client,
    due_at: received_at + (waits ? wait : 0),
    encoding: 'gzip' as const,
    size: body.length,
    body,
  }));
  await inChunks(rows, (chunk) => trx.insertInto('inbox').values(chunk).execute());
}

/** The bytes that wait, by project. */
export async function backlog(db: Db): Promise<Map<number, number>> {
  const rows = await db
    .selectFrom('inbox')
    .select(['project_id', sql<number>`sum(size)`.as('bytes')])
    .where('due_at', 'is not', null)
    .groupBy('project_id')
    .execute();
  return new Map(rows.map(({ project_id, bytes }) => [project_id, bytes]));
}

export async function listParked(db: Db, within: Within): Promise<Answer<'list_parked'>['parked']> {
  const rows = await db
    .selectFrom('inbox')
    .innerJoin('projects', 'projects.id', 'inbox.project_id')
    .select(['inbox.id', 'slug', 'event_id', 'received_at', 'size', 'attempts', 'error'])
    .where(IS_PARKED)
    .where(isWithin(within))
    .orderBy('inbox.id', 'desc')
    .limit(1000)
    .execute();
  return rows.map(({ id, slug, event_id, received_at, size, attempts, error }) => ({
    id,
    project: slug,
    eventId: event_id,
    receivedAt: iso(received_at),
    bytes: size,
    attempts,
    error,
  }));
}
