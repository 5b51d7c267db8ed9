// The one way to claim a row of the inbox, the outbox or the jobs. A try counts from the moment that it is claimed, so one
// that kills the worker counts too.

import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { command } from '../command.ts';
import type { Context } from '../context.ts';
import type { Db } from '../store/dialect.ts';
import type { Row } from '../store/schema.ts';
import type { Store } from '../store/store.ts';
import type { Within } from '../store/within.ts';
import { isWithin } from '../store/within.ts';

export type Queue = 'inbox' | 'outbox' | 'jobs';
type Leased = Pick<Row<Queue>, 'id' | 'lease' | 'attempts'>;

export const WORKER_STOPPED = 'The worker stopped each time that it tried this';

/** Takes rows that the same transaction selected with `skipLocked`. Gives them oldest first. */
export async function takeLease<Q extends Queue>(
  store: Store,
  trx: Db,
  queue: Q,
  ids: number[],
): Promise<Row<Q>[]> {
  if (ids.length === 0) return [];
  const rows = await trx
    .updateTable(queue as Queue)
    .set({ lease: randomUUID(), due_at: Date.now() + store.timings.lease, attempts: sql`attempts + 1` })
    .where('id', 'in', ids)
    .returningAll()
    .execute();
  return rows.sort((a, b) => a.id - b.id) as Row<Q>[];
}

/** An update of those of these rows that are still under their lease. */
export function updateLeased(db: Db, queue: Queue, rows: Leased[]) {
  return db
    .updateTable(queue)
    .where(
      'id',
      'in',
      rows.map(({ id }) => id),
    )
    .where('lease', '=', rows[0]?.lease ?? '');
}

/** Keeps leased rows for as long as `work` takes. */
export async function holdLease<T>(
  store: Store,
  queue: Queue,
  rows: Leased[],
  work: () => Promise<T>,
): Promise<T> {
  const held = updateLeased(store.db, queue, rows);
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

/** Gives a row that failed another try later or, after `mostAttempts`, parks it. */
export async function failLease(
  { store, log, settings }: Context,
  queue: Queue,
  row: Leased,
  cause: unknown,
  mostAttempts: number,
): Promise<void> {
  const parked = row.attempts >= mostAttempts;
  await updateLeased(store.db, queue, [row])
    .set({
      error: cause instanceof Error ? cause.message : String(cause),
      lease: null,
      due_at: parked ? null : Date.now() + backoff(store.timings.retry, row.attempts, LONGEST_WAIT),
    })
    .execute();
  const what = queue === 'jobs' ? 'A job' : 'An envelope';
  const about = { err: cause, id: row.id, kind: 'kind' in row ? row.kind : undefined };
  if (parked)
    log.error(
      about,
      `${what} keeps failing and was parked. See \`${command('parked list', settings.data)}\`.`,
    );
  else log.warn(about, `${what} failed. It will be tried again.`);
}

/** As a multiple of the first. */
export const LONGEST_WAIT = 60;

/** Doubles from `first` up to `most` times that, less a random part of up to half, so that relays do not retry in step. */
export function backoff(first: number, failures: number, most: number): number {
  return Math.round(first * Math.min(most, 2 ** (failures - 1)) * (1 - Math.random() / 2));
}

/** Puts one parked row of a queue, or all, back in line. Gives how many. */
export async function retryParked(db: Db, queue: Queue, within: Within, id?: number): Promise<number> {
  const { numUpdatedRows } = await db
    .updateTable(queue)
    .set({ due_at: Date.now(), attempts: 0, error: null })
    .where(IS_PARKED)
    .$if(within !== null, (query) => query.where(isWithin(within)))
    .$if(id !== undefined, (query) => query.where('id', '=', id ?? 0))
    .executeTakeFirstOrThrow();
  return Number(numUpdatedRows);
}

export const IS_PARKED = sql<boolean>`(due_at is null and error is not null)`;
