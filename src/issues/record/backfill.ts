// An issue from before grouping version 2 has only a version 1 hash, which an edit of its failing line changes. Its
// pinned event gives it a statement, so that a fix which fails still finds it.
import { sql } from 'kysely';
import { refineEvent } from '../../event/refine/index.ts';
import type { Store } from '../../store/store.ts';
import { groupingKeys } from '../grouping/index.ts';
import { findIssue } from '../ids.ts';
import { readPinned } from '../materialize/facts.ts';
import { openMatcher } from './match.ts';

const ISSUES_PER_STEP = 20;

/** Does a few such issues, and says whether there were any. */
export async function backfillStatements(store: Store): Promise<boolean> {
  const rows = await store.db
    .selectFrom('issue_hashes')
    .select(['project_id', 'hash', 'issue_id'])
    .where('seen_at', '=', sql.lit(0))
    .orderBy('issue_id')
    .limit(ISSUES_PER_STEP)
    .execute();

  for (const row of rows) {
    const issue = await findIssue(store.db, String(row.issue_id), [row.project_id]);
    const event = issue && (await readPinned(store.db, issue));
    const keys = event && groupingKeys(refineEvent(event), event);
    await store.write([row.project_id], async (trx) => {
      const ours = await trx
        .updateTable('issue_hashes')
        .set({ seen_at: Date.now() })
        .where((stored) => stored.and(row))
        .returning('hash')
        .executeTakeFirst();
      if (!ours || !keys) return;
      const matcher = await openMatcher(trx, row.project_id, [keys]);
      matcher.learn(keys, row.issue_id);
      await matcher.save();
    });
  }
  return rows.length > 0;
}
