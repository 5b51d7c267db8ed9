import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import { nextRevision } from '../artifacts/bundles.ts';
import { purgeIssue } from '../issues/moving/delete.ts';
import { prepareExpiry } from '../issues/moving/expire.ts';
import { IS_PARKED } from '../jobs/lease.ts';
import { reanalyse } from '../jobs/reanalyse.ts';
import type { CounterName } from '../store/counters.ts';
import type { Db } from '../store/dialect.ts';
import { purge } from '../store/purge.ts';
import type { Tables } from '../store/schema.ts';
import type { Store } from '../store/store.ts';

/** A row as retention sees it. */
export interface Aged {
  project_id: number;
  key: string | number;
  at: number;
  bytes: number;
}

/** Deletes under the project's lock, and says how many went. */
type Removal = (trx: Db) => Promise<number>;

/** A kind of row that does not stay for ever. */
export interface Kind {
  table: keyof Tables;
  /** What finds a row within its project. */
  key: string;
  /** The column that its age is counted from. */
  time: string;
  bytes: RawBuilder<number>;
  only?: RawBuilder<boolean>;
  /** How many go in one transaction, where that is fewer than usual. */
  most?: number;
  /** What a deleted row counts as. */
  counter?: CounterName;
  /** For rows that take more than a delete. `chosen` selects them, and `early` says that they go to make room. */
  prepare?(
    store: Store,
    projectId: number,
    chosen: RawBuilder<boolean>,
    keys: Aged['key'][],
    early: boolean,
  ): Promise<Removal>;
  /** What follows from a plain delete. */
  after?(trx: Db, projectId: number, rows: Aged[]): Promise<unknown>;
}

const received = { time: 'received_at', counter: 'dropped:retention' } as const;
const keysOf = (rows: Aged[]): string[] => rows.map(({ key }) => String(key));

const traceChunks = (table: 'spans' | 'logs'): Kind => ({
  table,
  key: 'trace_id',
  ...received,
  bytes: sql`length(data)`,
  after: (trx, _, rows) => reanalyse.traces(trx, keysOf(rows)),
});

export const UPLOADS: Kind = {
  table: 'bundles',
  key: 'id',
  time: 'used_at',
  most: 1,
  bytes: sql`(select coalesce(sum(length(data)), 0) from artifact_parts where bundle_id = id)`,
  only: sql`(used_at = 0 or exists (select 1 from bundle_links where bundle_id = id))`,
  prepare: async (store, projectId, chosen) => async (trx) => {
    // From here on it counts as never used, so a later pass deletes what this one leaves.
    const bundle = await trx
      .updateTable('bundles')
      .set({ used_at: 0 })
      .where(chosen)
      .returning('id')
      .executeTakeFirst();
    if (!bundle) return 0;
    // Its links go first, so that nothing finds it half deleted.
    const links = await trx.deleteFrom('bundle_links').where('bundle_id', '=', bundle.id).executeTakeFirst();
    if (links.numDeletedRows > 0) await nextRevision(trx, projectId);
    if (await purge(store, trx, 'bundle_id', [bundle.id]))
      await trx.deleteFrom('bundles').where('id', '=', bundle.id).execute();
    return 1;
  },
};

/** Those whose assembly never ended. */
export const UNFINISHED_UPLOADS: Kind = {
  ...UPLOADS,
  only: sql`not exists (select 1 from bundle_links where bundle_id = id)`,
};

/** These go after `--retention-days`, and earlier to make room. */
export const EXPIRING: Kind[] = [
  traceChunks('spans'),
  traceChunks('logs'),
  {
    table: 'events',
    key: 'event_id',
    ...received,
    bytes: sql`length(data)`,
    prepare: ({ db }, projectId, _, keys, early) => prepareExpiry(db, projectId, keys.map(String), early),
  },
  { table: 'sessions', key: 'sid', ...received, bytes: sql`length(sid)` },
  { table: 'inbox', key: 'id', ...received, bytes: sql`size`, only: IS_PARKED },
  {
    table: 'feedback',
    key: 'event_id',
    ...received,
    bytes: sql`length(message)`,
    after: (trx, projectId, rows) => reanalyse.events(trx, projectId, keysOf(rows)),
  },
  { table: 'deleted_events', key: 'event_id', time: 'received_at', bytes: sql`0` },
  UPLOADS,
];

/** Only age ends them, since they are too small to be worth deleting for room. A release's deploys stay. */
export const POSTED_CHANGES: Kind = {
  table: 'changes',
  key: 'id',
  time: 'at',
  bytes: sql`0`,
  only: sql`release_id is null`,
  counter: 'dropped:retention',
  async after(trx, projectId, rows) {
    for (const { at } of rows) await reanalyse.change(trx, projectId, at);
  },
};

/** These go only to make room. */
export const LASTING: Kind[] = [
  // Those that only senders have named, and that no essence shows.
  {
    table: 'releases',
    key: 'id',
    time: 'first_seen',
    bytes: sql`2 * length(version)`,
    only: sql`registered = 0 and not exists (select 1 from issues where pin_release_id = releases.id)`,
  },
  {
    table: 'expired_tallies',
    key: 'issue_id',
    time: 'expired_at',
    bytes: sql`length(data)`,
    after: (trx, _, rows) =>
      trx
        .updateTable('issues')
        .set({ unattributed: 1 })
        .where(
          'id',
          'in',
          rows.map(({ key }) => Number(key)),
        )
        .execute(),
  },
];

/** What an issue's analyses, tallies and index entries take, about. */
const ISSUE_BYTES = 12_000;

export const ISSUES: Kind = {
  table: 'issues',
  key: 'id',
  time: 'last_seen',
  most: 20,
  bytes: sql`${sql.lit(ISSUE_BYTES)} + coalesce((select length(data) from pins where issue_id = id), 0)`,
  counter: 'dropped:old_issue',
  prepare: async (store, _, chosen) => async (trx) => {
    let gone = 0;
    for (const { id } of await trx
      .selectFrom('issues')
      .select('id')
      .where(chosen)
      .orderBy('last_seen')
      .execute()) {
      if (!(await purgeIssue(store, trx, id))) break;
      gone++;
    }
    return gone;
  },
};
