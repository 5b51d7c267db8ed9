import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import type { Db, Store } from './store.ts';
import type { Row } from './tables.ts';

type Queue = 'inbox' | 'outbox';

/** Takes rows that the same transaction selected with `skipLocked`. Gives them oldest first. */
export async function takeLease(store: Store, trx: Db, queue: Queue, ids: number[]): Promise<Row<'inbox'>[]> {
  if (ids.length === 0) return [];
  const rows = await trx
    .updateTable(queue)
    .set({ lease: randomUUID(), due_at: Date.now() + store.timings.lease, attempts: sql`attempts + 1` })
    .where('id', 'in', ids)
    .returningAll()
    .execute();
  return rows.sort((a, b) => a.id - b.id);
}

/** Keeps leased rows for as long as `work` takes. */
export async function holdLease<T>(
  store: Store,
  queue: Queue,
  rows: Row<'inbox'>[],
  work: () => Promise<T>,
): Promise<T> {
  const held = store.db
    .updateTable(queue)
    .where(
      'id',
      'in',
      rows.map(({ id }) => id),
    )
    .where('lease', '=', rows[0]?.lease ?? '');
  // A lease that runs out is safe: whoever takes it next is the only one who can complete it.
  const ignore = (): void => {};

  const renewal = setInterval(
    () =>
      held
        .set({ due_at: Date.now() + store.timings.lease })
        .execute()
        .catch(ignore),
    store.timings.lease / 3,
  );
  try {
    return await work();
  } catch (error) {
    // An outage is not the rows' fault. Counted as an attempt, a long one would get them parked.
    if (store.engine.isOutage(error))
      await held
        .set({ lease: null, due_at: Date.now(), attempts: sql`attempts - 1` })
        .execute()
        .catch(ignore);
    throw error;
  } finally {
    clearInterval(renewal);
  }
}
