import { type RawBuilder, sql } from 'kysely';
import { markFeedbackIssues } from '../issues/feedback.ts';
import { markIssuesAfter } from '../releases/changes.ts';
import type { Db } from '../store/store.ts';
import type { Tables } from '../store/tables.ts';
import { markTraceIssues } from '../telemetry/traces.ts';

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
  /** Marks the essences that showed these rows. */
  markIssues?(trx: Db, projectId: number, gone: Aged[]): Promise<void>;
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
  markIssues: (trx, projectId, gone) => markTraceIssues(trx, projectId, keysOf(gone)),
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
      markIssues: (trx, projectId, gone) => markFeedbackIssues(trx, projectId, keysOf(gone)),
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
  async markIssues(trx, projectId, gone) {
    for (const { at } of gone) await markIssuesAfter(trx, projectId, at);
  },
};
