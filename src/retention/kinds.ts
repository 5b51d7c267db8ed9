import { type RawBuilder, sql } from 'kysely';
import type { CounterName } from '../store/counters.ts';
import { type Affected, showing } from '../store/stale.ts';
import type { Tables } from '../store/tables.ts';

/** A row as retention sees it. */
export interface Aged {
  project_id: number;
  key: string | number;
  at: number;
  bytes: number;
}

/** A kind of row that does not stay for ever. */
export interface Kind {
  table: keyof Tables;
  /** The column that finds a row within its project. */
  key: string;
  /** The column that its age is counted from. */
  time: string;
  bytes: RawBuilder<number>;
  only?: RawBuilder<boolean>;
  /** What a deleted row counts as, where that is not `dropped:retention`. Null for nothing. */
  counter?: CounterName | null;
  /** The issues whose essences show these rows. */
  shownBy?(projectId: number, rows: Aged[]): Affected;
}

const time = 'received_at';
const keysOf = (rows: Aged[]): string[] => rows.map(({ key }) => String(key));

const traceChunks = (table: 'spans' | 'logs'): Kind => ({
  table,
  key: 'trace_id',
  time,
  bytes: sql`length(data)`,
  shownBy: (_, rows) => showing.traces(keysOf(rows)),
});

export const EVENTS: Kind = { table: 'events', key: 'event_id', time, bytes: sql`length(data)` };

/** When there is too much, a tier is emptied before the next is touched. Within a tier, the oldest go first. */
export const TIERS: Kind[][] = [
  [traceChunks('spans'), traceChunks('logs')],
  [
    EVENTS,
    { table: 'sessions', key: 'sid', time, bytes: sql`length(sid)` },
    { table: 'inbox', key: 'id', time, bytes: sql`size`, only: sql`due_at is null` },
    {
      table: 'feedback',
      key: 'event_id',
      time,
      bytes: sql`length(message)`,
      shownBy: (projectId, rows) => showing.events(projectId, keysOf(rows)),
    },
  ],
];

/** Too small to be worth deleting for space, so only age ends them. */
export const CHANGES: Kind = {
  table: 'changes',
  key: 'id',
  time: 'at',
  bytes: sql`0`,
  // An environment's latest deploy says what runs there, however long ago it was.
  only: sql`(release_id is null or exists (select 1 from changes as later where later.project_id = changes.project_id
    and later.environment = changes.environment and later.at > changes.at))`,
  shownBy: (projectId, rows) => rows.flatMap(({ at }) => showing.change(projectId, at)),
};

export const DELETED_EVENTS: Kind = {
  table: 'deleted_events',
  key: 'event_id',
  time,
  bytes: sql`0`,
  counter: null,
};

/** What an issue's essences, tallies and index entries take, about. */
const ISSUE_BYTES = 8000;

/** Those whose events are gone. */
export const ISSUES: Kind = {
  table: 'issues',
  key: 'id',
  time: 'last_seen',
  bytes: sql`${sql.lit(ISSUE_BYTES)} + coalesce((select length(data) from pins where issue_id = id), 0)`,
  only: sql`not exists (select 1 from events where issue_id = issues.id)`,
  counter: 'dropped:old_issue',
  shownBy: (_, rows) => showing.similarTo(rows.map(({ key }) => Number(key))),
};

/** Those that only senders have named, and that no essence shows. */
export const RELEASES: Kind = {
  table: 'releases',
  key: 'id',
  time: 'first_seen',
  bytes: sql`2 * length(version)`,
  only: sql`registered = 0 and not exists (select 1 from issues where pin_release_id = releases.id)`,
  counter: null,
};
