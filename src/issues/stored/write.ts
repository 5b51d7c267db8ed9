// Every change to an issue's row, so that its priority and its project's totals follow. `trx` must hold the project's lock.

import { type Insertable, sql } from 'kysely';
import type { Status } from '../../../essence/model/terms.ts';
import { enqueue, enqueueIssues, URGENT } from '../../jobs/queue.ts';
import { reanalyse } from '../../jobs/reanalyse.ts';
import type { Db } from '../../store/dialect.ts';
import type { Tables } from '../../store/schema.ts';
import { inChunks } from '../../store/store.ts';
import type { IssueRow } from './ids.ts';
import { DOUBLING, priorityOf } from './priority.ts';

export function readIssueRow(db: Db, id: number): Promise<IssueRow | undefined> {
  return db.selectFrom('issues').selectAll().where('id', '=', id).executeTakeFirst();
}

export async function insertIssue(
  trx: Db,
  fields: Omit<Insertable<Tables['issues']>, 'number' | 'status'>,
): Promise<IssueRow> {
  const { issue_count, latest_release } = await trx
    .updateTable('projects')
    .set({ issue_count: sql`issue_count + 1` })
    .where('id', '=', fields.project_id)
    .returning(['issue_count', 'latest_release'])
    .executeTakeFirstOrThrow();
  await addToTotal(trx, fields.project_id, 'NEW', 1);
  const new_in_latest = latest_release !== null && fields.first_release === latest_release ? 1 : 0;
  return trx
    .insertInto('issues')
    .values({ ...fields, number: issue_count, status: 'NEW', new_in_latest })
    .returningAll()
    .executeTakeFirstOrThrow();
}

export async function updateIssue(trx: Db, id: number, fields: Partial<IssueRow>): Promise<void> {
  const before = await readIssueRow(trx, id);
  if (!before) return;
  const after = { ...before, ...fields };
  await trx
    .updateTable('issues')
    .set({ ...fields, priority: priorityOf(after) })
    .where('id', '=', id)
    .execute();

  if (after.status !== before.status) {
    await addToTotal(trx, after.project_id, before.status, -1);
    await addToTotal(trx, after.project_id, after.status, 1);
  }
  if ((after.status === 'RESOLVED') !== (before.status === 'RESOLVED') || after.pr !== before.pr)
    await reanalyse.similarTo(trx, [id]);
  if (after.began_at !== before.began_at || after.announce)
    await enqueue(trx, 'analyse', after.project_id, [id], URGENT);
}

/** Writes these columns of issues that were read in this transaction. A status needs `updateIssue`. */
export async function saveIssues(
  trx: Db,
  issues: IssueRow[],
  columns: Exclude<keyof IssueRow, 'status'>[],
): Promise<void> {
  const offered = Object.fromEntries(
    [...columns, 'priority'].map((column) => [column, sql.ref(`excluded.${column}`)]),
  );
  // An insert that meets its own row is the one statement that gives each of many rows other values on both databases.
  await inChunks(issues, (chunk) =>
    trx
      .insertInto('issues')
      .values(chunk.map((issue) => ({ ...issue, priority: priorityOf(issue) })))
      .onConflict((row) => row.column('id').doUpdateSet(offered as object))
      .execute(),
  );
}

/** Its few remaining rows go with it. `purgeIssue` is for one that may have many. */
export async function removeIssue(trx: Db, id: number): Promise<void> {
  await reanalyse.similarTo(trx, [id]);
  await enqueueIssues(trx, 'compare', sql`id in (select issue_id from issue_causes where cause_id = ${id})`);
  const gone = await trx
    .deleteFrom('issues')
    .where('id', '=', id)
    .returning(['project_id', 'status'])
    .executeTakeFirst();
  if (gone) await addToTotal(trx, gone.project_id, gone.status, -1);
}

/** Call it when a project's latest release has become another. */
export async function markNewInLatest(trx: Db, projectId: number, latest: string | null): Promise<void> {
  const own = trx.updateTable('issues').where('project_id', '=', projectId);
  await own
    .set({ new_in_latest: 0, priority: sql`priority - ${DOUBLING}` })
    .where('new_in_latest', '=', 1)
    .execute();
  await own
    .set({ new_in_latest: 1, priority: sql`priority + ${DOUBLING}` })
    .where('first_release', '=', latest)
    .execute();
}

async function addToTotal(trx: Db, project_id: number, status: Status, issues: number): Promise<void> {
  await trx
    .insertInto('issue_totals')
    .values({ project_id, status, issues })
    .onConflict((row) =>
      row
        .columns(['project_id', 'status'])
        .doUpdateSet({ issues: sql`issue_totals.issues + excluded.issues` }),
    )
    .execute();
}
