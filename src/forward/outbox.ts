import { sql } from 'kysely';
import type { Context } from '../context.ts';
import { takeLease } from '../jobs/lease.ts';
import { MiB } from '../settings.ts';
import { type CounterName, count } from '../store/counters.ts';
import type { Queued } from '../store/queued.ts';
import type { Row } from '../store/schema.ts';
import type { Db, Store } from '../store/store.ts';
import { inProjects, isWithin } from '../store/within.ts';
import { DAY } from '../time.ts';
import type { PassedRequest } from './upstream.ts';

export type Message = Row<'outbox'>;

/** Messages that share a destination, and so its troubles. */
export type Lane = Pick<Row<'outbox'>, 'project_id' | 'kind' | 'lane'>;

/** Envelopes, check-ins, and requests to other routes. */
const UPSTREAM_LANES = ['', 'check-ins', 'requests'] as const;
export type UpstreamLane = (typeof UPSTREAM_LANES)[number];

/** What goes to a project's Sentry. */
export interface Forward {
  /** For a `request`, its body. */
  envelope: Queued;
  urgent: boolean;
  checkIn: boolean;
  request?: PassedRequest;
}

const ORDERS = {
  /** Errors go first and the newest of them first, since those are what a team is waiting for. */
  newest: sql`urgent desc, id desc`,
  /** Messages that a receiver keeps refusing do not stand in the way of the others. */
  untried: sql`attempts, id`,
  /** Nothing passes the oldest message, even while that waits or another relay has it. */
  strict: sql`urgent, id`,
};
export type Order = keyof typeof ORDERS;

const OUTBOX_MAX_AGE = 7 * DAY;
/** Its part of `--max-size`. */
const OUTBOX_SHARE = 1 / 4;

const ROUND_BYTES = 16 * MiB;
const SMALL_BYTES = MiB / 4;
const TRIM_ROWS = 500;

export async function queueEnvelopes(trx: Db, forwards: Forward[]): Promise<void> {
  const rows = forwards.map(({ envelope, urgent, checkIn, request }) => ({
    ...envelope,
    kind: 'envelope' as const,
    lane: (checkIn ? 'check-ins' : request ? 'requests' : '') satisfies UpstreamLane,
    urgent: urgent && !checkIn ? (1 as const) : (0 as const),
    route: request ? JSON.stringify(request) : null,
  }));
  await trx.insertInto('outbox').values(rows).execute();
}

export function inLane({ project_id, kind, lane }: Lane) {
  return sql<boolean>`project_id = ${project_id} and kind = ${kind} and lane = ${lane}`;
}

/** An upstream's backlog can be long, so its lanes are looked up by name and not by reading it. */
export async function dueLanes(db: Db): Promise<Lane[]> {
  const due = db.selectFrom('outbox').where('due_at', '<=', Date.now());
  const upstream = UPSTREAM_LANES.map((lane) =>
    db
      .selectFrom('projects')
      .select([
        'id as project_id',
        sql.lit<Lane['kind']>('envelope').as('kind'),
        sql.lit<string>(lane).as('lane'),
      ])
      .where('deleted', '=', 0)
      .where(({ exists }) =>
        exists(
          due
            .select('due_at')
            .where(sql<boolean>`project_id = projects.id and kind = 'envelope' and lane = ${lane}`),
        ),
      ),
  );
  return due
    .select(['project_id', 'kind', 'lane'])
    .distinct()
    .where(inProjects(null))
    .where('kind', '=', 'webhook')
    .unionAll(upstream)
    .execute();
}

/** Leases up to `most` of a lane's messages. Those that are large wait unless there is `room` for them. */
export function leaseRound(
  store: Store,
  lane: Lane,
  order: Order,
  most: number,
  room: boolean,
): Promise<Message[]> {
  const strict = order === 'strict';
  return store.write(strict ? [lane.project_id] : [], async (trx) => {
    const next = await trx
      .selectFrom('outbox')
      .select(['id', 'size', 'due_at'])
      .where(inLane(lane))
      .$if(!strict, (query) => query.where('due_at', '<=', Date.now()).modifyEnd(store.skipLocked))
      .$if(!strict && !room, (query) => query.where('size', '<=', SMALL_BYTES))
      .orderBy(ORDERS[order])
      .limit(most)
      .execute();
    const taken: number[] = [];
    let bytes = 0;
    for (const { id, size, due_at } of next) {
      if (bytes >= ROUND_BYTES || (due_at ?? 0) > Date.now()) break;
      taken.push(id);
      bytes += size;
    }
    return takeLease(store, trx, 'outbox', taken);
  });
}

/** Drops messages that are too old and, while the outbox is too large, the fullest project's oldest. Says whether it did. */
export async function trimOutbox({ store, settings, log }: Context): Promise<boolean> {
  const shares = await store.db
    .selectFrom('outbox')
    .select(['project_id', sql<number>`sum(size)`.as('bytes')])
    .where(isWithin(null))
    .groupBy('project_id')
    .orderBy('bytes', 'desc')
    .execute();
  const [fullest, second] = shares;
  if (!fullest) return false;

  const total = shares.reduce((sum, { bytes }) => sum + bytes, 0);
  // No project is cut further than to the size of the next, which then takes its turn.
  let excess = Math.min(
    total - settings.maxSize * OUTBOX_SHARE,
    Math.max(fullest.bytes - (second?.bytes ?? 0), 1),
  );
  const oldest = await store.db
    .selectFrom('outbox')
    .select(['id', 'project_id', 'size', 'received_at'])
    .where(sql<boolean>`+project_id in (select id from projects)`)
    .$if(excess > 0, (query) => query.where('project_id', '=', fullest.project_id))
    .orderBy('id')
    .limit(TRIM_ROWS)
    .execute();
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
