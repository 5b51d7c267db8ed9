import { sql } from 'kysely';
import type { Context } from '../context.ts';
import { type CounterName, count } from '../store/counters.ts';
import { takeLease } from '../store/lease.ts';
import type { Queued } from '../store/queued.ts';
import type { Db, Store } from '../store/store.ts';
import type { Row } from '../store/tables.ts';
import { DAY } from '../time.ts';

type Kind = Row<'outbox'>['kind'];
export type Message = Row<'inbox'>;

/** One project's messages of one kind. They share a destination, and so its troubles. */
export interface Lane {
  project_id: number;
  kind: Kind;
}

const OUTBOX_MAX_AGE = 7 * DAY;
/** Its part of `--max-size`. */
const OUTBOX_SHARE = 1 / 4;

const ROUND_BYTES = 16 * 1024 * 1024;
const TRIM_ROWS = 500;

export async function queueEnvelopes(
  trx: Db,
  envelopes: { envelope: Queued; urgent: boolean }[],
): Promise<void> {
  const rows = envelopes.map(({ envelope, urgent }) => ({
    ...envelope,
    kind: 'envelope' as const,
    urgent: urgent ? (1 as const) : (0 as const),
  }));
  await trx.insertInto('outbox').values(rows).execute();
}

export async function dueLanes(db: Db): Promise<Lane[]> {
  const due = (kind: Kind) =>
    db
      .selectFrom('projects')
      .select(['id as project_id', sql.lit(kind).as('kind')])
      .where(({ exists, selectFrom }) =>
        exists(
          selectFrom('outbox')
            .select('due_at')
            .whereRef('project_id', '=', 'projects.id')
            .where('kind', '=', kind)
            .where('due_at', '<=', Date.now()),
        ),
      );
  return due('envelope').unionAll(due('webhook')).execute();
}

/** Leases a lane's next messages. Errors go first and the newest of them first, since those are what a team is waiting for. */
export function leaseRound(store: Store, lane: Lane, most: number): Promise<Message[]> {
  return store.write([], async (trx) => {
    const due = await trx
      .selectFrom('outbox')
      .select(['id', 'size'])
      .where('project_id', '=', lane.project_id)
      .where('kind', '=', lane.kind)
      .where('due_at', '<=', Date.now())
      .orderBy('urgent', 'desc')
      .orderBy('id', lane.kind === 'webhook' ? 'asc' : 'desc')
      .limit(most)
      .modifyEnd(store.skipLocked)
      .execute();
    const ids: number[] = [];
    let room = ROUND_BYTES;
    for (const { id, size } of due) {
      if (room > 0) ids.push(id);
      room -= size;
    }
    return takeLease(store, trx, 'outbox', ids);
  });
}

/** Drops the oldest messages while the outbox is too old or too large. Says whether it did. */
export async function trimOutbox({ store, settings, log }: Context): Promise<boolean> {
  const oldest = await store.db
    .selectFrom('outbox')
    .select(['id', 'project_id', 'size', 'received_at'])
    .orderBy('id')
    .limit(TRIM_ROWS)
    .execute();
  if (oldest.length === 0) return false;

  const { bytes } = await store.db
    .selectFrom('outbox')
    .select(sql<number>`sum(size)`.as('bytes'))
    .executeTakeFirstOrThrow();
  let excess = bytes - settings.maxSize * OUTBOX_SHARE;
  const doomed = new Map<number, CounterName>();
  for (const { id, size, received_at } of oldest) {
    if (received_at < Date.now() - OUTBOX_MAX_AGE) doomed.set(id, 'dropped:outbox_expired');
    else if (excess > 0) doomed.set(id, 'dropped:outbox_full');
    excess -= size;
  }
  if (doomed.size === 0) return false;

  await store.write(
    oldest.map(({ project_id }) => project_id),
    async (trx) => {
      const dropped = await trx
        .deleteFrom('outbox')
        .where('id', 'in', [...doomed.keys()])
        .returning(['id', 'project_id'])
        .execute();
      for (const { id, project_id } of dropped)
        await count(trx, project_id, [[doomed.get(id) ?? 'dropped:outbox_full', 1]]);
    },
  );
  log.warn(
    { dropped: doomed.size },
    'The outbox is too old or too large, so its oldest messages were dropped unsent.',
  );
  return true;
}
