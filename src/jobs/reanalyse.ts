// For each kind of fact that analysis stores, the issues to analyse again when it changes. Call these in the transaction
// that changes it. Counts, statuses and fixes are added when an essence is read, and need none.

import { type RawBuilder, sql } from 'kysely';
import type { Db } from '../store/dialect.ts';
import type { Row } from '../store/schema.ts';
import { chunksOf } from '../store/store.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../time.ts';
import { enqueue, enqueueIssues } from './queue.ts';

/** An essence shows the changes from this long before its issue began. Some SDKs date events to the whole second. */
export const CHANGE_WINDOW = { before: 6 * HOUR, after: SECOND };

const where = (trx: Db, condition: RawBuilder<unknown>): Promise<void> =>
  enqueueIssues(trx, 'analyse', condition);

async function whereAny(
  trx: Db,
  values: (string | number)[],
  condition: (list: RawBuilder<unknown>) => RawBuilder<unknown>,
): Promise<void> {
  for (const chunk of chunksOf([...new Set(values)])) await where(trx, condition(sql.join(chunk)));
}

/** A project's hundred latest issues, of those with an event in the last two days. */
export function isActive(projectId: number): RawBuilder<boolean> {
  return sql`id in (select id from issues where project_id = ${projectId} and last_seen >= ${Date.now() - 2 * DAY}
    order by last_seen desc limit 100)`;
}

export const reanalyse = {
  issues: (trx: Db, ids: number[]) => whereAny(trx, ids, (list) => sql`id in (${list})`),
  /** An issue's title, status and pull request also stand in the essences of those that are similar to it. */
  similarTo: (trx: Db, ids: number[]) =>
    whereAny(
      trx,
      ids,
      (list) => sql`id in (select issue_id from similar_issues where other_id in (${list}))`,
    ),
  project: (trx: Db, projectId: number) => where(trx, sql`project_id = ${projectId}`),
  release: (trx: Db, { id, project_id, version }: Row<'releases'>) =>
    where(
      trx,
      sql`id in (select id from issues where pin_release_id = ${id}
      union select id from issues where project_id = ${project_id} and first_release = ${version})`,
    ),
  /** Those that are most likely to be read, after a change that may bear on any. */
  active: (trx: Db, projectId: number) => where(trx, isActive(projectId)),
  /**
   * After new commits. Where releases name no commit, every issue lacks one, so only the latest are taken: the others follow
   * their release. One that is being analysed right now may have read the repository before the commits came.
   */
  lackingSource: (trx: Db, projectId: number) =>
    where(
      trx,
      sql`id in (select id from issues where project_id = ${projectId} and source_gap = 'no-git'
      union select id from (select id from issues where project_id = ${projectId} and source_gap is not null
        order by last_seen desc limit 200) as latest
      union select cast(key as bigint) from jobs where project_id = ${projectId} and kind = 'analyse' and lease is not null)`,
    ),
  /** Git may run out of time on the same question again, so they are left alone for a while. */
  failedByGit: (trx: Db, projectId: number) =>
    where(
      trx,
      sql`project_id = ${projectId} and source_gap = 'no-git' and not exists (
      select 1 from analyses where issue_id = issues.id and analysed_at > ${Date.now() - 5 * MINUTE})`,
    ),
  events: (trx: Db, projectId: number, eventIds: string[]) =>
    whereAny(trx, eventIds, (list) => sql`project_id = ${projectId} and pin_event_id in (${list})`),
  /** In any project, since an essence says where its trace goes on. */
  traces: (trx: Db, traceIds: string[]) => whereAny(trx, traceIds, (list) => sql`pin_trace_id in (${list})`),
  change: (trx: Db, projectId: number, at: number) =>
    where(
      trx,
      sql`project_id = ${projectId} and began_at between ${at - CHANGE_WINDOW.after} and ${at + CHANGE_WINDOW.before}`,
    ),
};

/** After a project's repository or uploads changed. One that had no vocabulary counts as being indexed again. */
export async function reindex(trx: Db, projectId: number): Promise<void> {
  await trx
    .updateTable('projects')
    .set({ vocabulary: null })
    .where((row) => row.and({ id: projectId, vocabulary: '' }))
    .execute();
  await enqueue(trx, 'index', projectId);
}
