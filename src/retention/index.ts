import { sql } from 'kysely';
import { LEFTOVER_AGE } from '../artifacts/limits.ts';
import type { Context } from '../context.ts';
import { trimOutbox } from '../forward/outbox.ts';
import { deleteSome } from '../store/purge.ts';
import type { Store } from '../store/store.ts';
import { DAY } from '../time.ts';
import { deleteBatch, expiredRows } from './batch.ts';
import type { Kind } from './kinds.ts';
import { EXPIRING, ISSUES, POSTED_CHANGES, UNFINISHED_UPLOADS } from './kinds.ts';
import { deleteExcess } from './size.ts';

/** Deletes a little of what is too old or too much. Says whether there may be more. */
export async function enforceRetention(context: Context): Promise<boolean> {
  const trimmed = (await deleteLeftovers(context.store)) || (await trimOutbox(context));
  // Age goes first, so that nothing recent is deleted for room that old data was about to give up.
  return (await deleteExpired(context)) || (await deleteExcess(context)) || trimmed;
}

/** Chunks of uploads that never ended, and what another relay accepted for a project just as that was deleted. */
async function deleteLeftovers(store: Store): Promise<boolean> {
  const orphaned = sql<boolean>`project_id not in (select id from projects)`;
  const leftovers = [
    ['upload_chunks', sql<boolean>`received_at < ${Date.now() - LEFTOVER_AGE}`],
    ['inbox', orphaned],
    ['outbox', orphaned],
  ] as const;
  for (const [table, condition] of leftovers) {
    if (!(await store.db.selectFrom(table).select('project_id').where(condition).limit(1).executeTakeFirst()))
      continue;
    await deleteSome(store, store.db, table, condition);
    return true;
  }
  return false;
}

/** Deletes a batch of each kind, and stops at one that has more. */
async function deleteExpired({
  store,
  settings: { retentionDays, expireIssuesDays },
}: Context): Promise<boolean> {
  const ages = [...EXPIRING, POSTED_CHANGES].map((kind): [Kind, number] => [kind, retentionDays * DAY]);
  ages.push([UNFINISHED_UPLOADS, LEFTOVER_AGE]);
  if (expireIssuesDays) ages.push([ISSUES, expireIssuesDays * DAY]);

  for (const [kind, age] of ages) {
    const cutoff = Date.now() - age;
    const rows = await expiredRows(store.db, kind, cutoff);
    if (rows.length === 0) continue;
    await deleteBatch(store, kind, rows);
    if ((await expiredRows(store.db, kind, cutoff, 1)).length > 0) return true;
  }
  return false;
}
