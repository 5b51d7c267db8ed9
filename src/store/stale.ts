import { type Expression, type ExpressionBuilder, type SqlBool, sql } from 'kysely';
import { type Db, inChunks } from './store.ts';
import type { Tables } from './tables.ts';

/** Asks for these issues' essences to be rebuilt. Call it in the transaction that changed what they show. */
export async function markStale(trx: Db, issueIds: number[]): Promise<void> {
  await inChunks(issueIds, (ids) => mark(trx).where('issue_id', 'in', ids).execute());
}

/** Likewise, for the issues that meet a condition. */
export async function markStaleWhere(
  trx: Db,
  condition: (issue: ExpressionBuilder<Tables, 'issues'>) => Expression<SqlBool>,
): Promise<void> {
  await mark(trx).where('issue_id', 'in', trx.selectFrom('issues').select('id').where(condition)).execute();
}

function mark(trx: Db) {
  return trx
    .updateTable('essences')
    .set({ wanted: sql`wanted + 1`, due_at: sql`coalesce(due_at, ${Date.now()})` });
}
