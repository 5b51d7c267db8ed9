import type { Db, Store } from '../store/store.ts';
import { DAY } from '../time.ts';
import { isLinked, nextRevision } from './bundles.ts';
import { LEFTOVER_AGE } from './limits.ts';

/** Rows here are a megabyte or two, and the write lock is held while they go. */
const ROWS_PER_DELETE = 8;

/** Deletes a little of what uploads left over, or of a bundle that has long gone unused. Says whether there was any. */
export async function expireArtifacts(store: Store, retentionDays: number, now: number): Promise<boolean> {
  const { db } = store;
  const leftover = db
    .selectFrom('upload_chunks')
    .select('name')
    .where('received_at', '<', now - LEFTOVER_AGE);
  if (await leftover.limit(1).executeTakeFirst()) {
    await db.deleteFrom('upload_chunks').where('name', 'in', leftover.limit(ROWS_PER_DELETE)).execute();
    return true;
  }

  const expired = (db: Db) =>
    db
      .selectFrom('bundles')
      .select(['id', 'project_id'])
      .where('used_at', '<', now - LEFTOVER_AGE)
      .where((bundle) => bundle('used_at', '<', now - retentionDays * DAY).or(bundle.not(isLinked(bundle))));
  const bundle = await expired(db).orderBy('used_at').limit(1).executeTakeFirst();
  if (!bundle) return false;

  await store.write([bundle.project_id], async (trx) => {
    if (!(await expired(trx).where('id', '=', bundle.id).executeTakeFirst())) return;
    // Its links go first, so that nothing finds it half deleted.
    const links = await trx.deleteFrom('bundle_links').where('bundle_id', '=', bundle.id).executeTakeFirst();
    if (links.numDeletedRows > 0) await nextRevision(trx, bundle.project_id);

    const parts = trx
      .selectFrom('artifact_parts')
      .select(['number', 'position'])
      .where('bundle_id', '=', bundle.id)
      .limit(ROWS_PER_DELETE)
      .$asTuple('number', 'position');
    const { numDeletedRows } = await trx
      .deleteFrom('artifact_parts')
      .where('bundle_id', '=', bundle.id)
      .where((part) => part(part.refTuple('number', 'position'), 'in', parts))
      .executeTakeFirst();
    if (numDeletedRows < ROWS_PER_DELETE)
      await trx.deleteFrom('bundles').where('id', '=', bundle.id).execute();
  });
  return true;
}
