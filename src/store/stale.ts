// An essence is stale from the moment that a fact which it shows changes, until the worker has rebuilt it. The tables
// of such facts take inserts and updates only inside `changeFacts`, so a write cannot forget to say so.
import { expressionBuilder, type Kysely, type RawBuilder, sql } from 'kysely';
import { HOUR, SECOND } from '../time.ts';
import { chunksOf, type Db } from './store.ts';
import type { WritableTables } from './tables.ts';

/** A transaction in which every table may be written. */
export type Facts = Kysely<WritableTables>;

/** Lists of issue ids, or queries for them. */
export type Affected = RawBuilder<unknown>[];

/** An essence shows the changes from this long before its issue began. Some SDKs date events to the whole second. */
export const CHANGE_WINDOW = { before: 6 * HOUR, after: SECOND };

const lists = (values: (string | number)[]): Affected => chunksOf(values).map((chunk) => sql.join(chunk));
const similarTo = (ids: number[]): Affected =>
  lists(ids).map(
    (list) => sql`select issue_id from similar_issues where other_id in (${list})
      union all select issue_id from issue_causes where cause_id in (${list})`,
  );
const issuesOf = (projectId: number, condition: RawBuilder<unknown>) =>
  sql`select id from issues where project_id = ${projectId} and ${condition}`;

/** For each kind of fact, the issues whose essences show it. */
export const showing = {
  issues: (ids: number[]) => lists(ids),
  /** An issue's title, status and fix also stand in the essences of the issues that are similar to it or echo it. */
  similarTo,
  headlines: (ids: number[]) => [...lists(ids), ...similarTo(ids)],
  project: (projectId: number) => [issuesOf(projectId, sql`true`)],
  release: (releaseId: number) => [sql`select id from issues where pin_release_id = ${releaseId}`],
  events: (projectId: number, eventIds: string[]) =>
    lists(eventIds).map((list) => issuesOf(projectId, sql`pin_event_id in (${list})`)),
  /** In any project, since an essence says where its trace goes on. */
  traces: (traceIds: string[]) =>
    lists(traceIds).map((list) => sql`select id from issues where pin_trace_id in (${list})`),
  /** A server's error may be the cause of those that follow it in its trace. */
  laterErrors: (traceIds: string[], since: number) =>
    chunksOf(traceIds).map(
      (ids) =>
        sql`select issue_id from events where ${expressionBuilder<WritableTables, 'events'>()('trace_id', 'in', ids)} and on_server in (0, 1) and at >= ${since}`,
    ),
  /** The issues whose essences take another release than this one for the project's latest. */
  otherLatest: (projectId: number, version: string) =>
    [
      sql`new_in_latest = 0 and first_release = ${version}`,
      sql`new_in_latest = 1 and first_release < ${version}`,
      sql`new_in_latest = 1 and first_release > ${version}`,
    ].map((condition) => issuesOf(projectId, condition)),
  /** The issues that are most likely to be read, of those that are large enough to be compared with the traffic. */
  baseline: (projectId: number, leastEvents: number, since: number) => [
    sql`${issuesOf(projectId, sql`events >= ${leastEvents} and last_seen >= ${since}`)} order by last_seen desc limit 100`,
  ],
  change: (projectId: number, at: number) => [
    issuesOf(projectId, sql`began_at between ${at - CHANGE_WINDOW.after} and ${at + CHANGE_WINDOW.before}`),
  ],
  /** For a row that no essence shows yet, or a column that only follows from an essence. */
  nothing: [],
} satisfies Record<string, Affected | ((...keys: never[]) => Affected)>;

/** Marks the affected essences stale, and runs `write` in the same transaction. */
export async function changeFacts<T>(
  trx: Db,
  affected: Affected,
  write: (facts: Facts) => Promise<T>,
): Promise<T> {
  for (const ids of affected) {
    await sql`update essences set wanted = wanted + 1, due_at = coalesce(due_at, ${Date.now()})
      where issue_id in (${ids})`.execute(trx);
  }
  return write(trx as unknown as Facts);
}
