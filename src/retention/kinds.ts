import { type RawBuilder, sql } from 'kysely';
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
  /** The issues whose essences show these rows. */
  shownBy?(projectId: number, rows: Aged[]): Affected;
}

const time = 'received_at';
const keysOf = (rows: Aged[]): string[] => rows.map(({ key }) => String(key));
/** Lets an index that leads with the project serve a query over all of them. */
const anyProject = sql<boolean>`project_id in (select id from projects)`;

const traceChunks = (table: 'spans' | 'logs'): Kind => ({
  table,
  key: 'trace_id',
  time,
  bytes: sql`length(data)`,
  shownBy: (_, rows) => showing.traces(keysOf(rows)),
});

/** When there is too much, a tier is emptied before the next is touched. Within a tier, the oldest go first. */
export const TIERS: Kind[][] = [
  [traceChunks('spans'), traceChunks('logs')],
  [
    { table: 'events', key: 'event_id', time, bytes: sql`length(data)` },
    { table: 'sessions', key: 'sid', time, bytes: sql`length(sid)` },
    { table: 'inbox', key: 'id', time, bytes: sql`size`, only: sql`${anyProject} and due_at is null` },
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
  only: anyProject,
  shownBy: (projectId, rows) => rows.flatMap(({ at }) => showing.change(projectId, at)),
};
