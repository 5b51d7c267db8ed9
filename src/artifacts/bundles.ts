import { type ExpressionBuilder, sql } from 'kysely';
import { reanalyse, reindex } from '../jobs/reanalyse.ts';
import type { Row, Tables } from '../store/schema.ts';
import type { Db, Store } from '../store/store.ts';

/** It rises with each upload. Nothing for a project that never had one. */
export async function readRevision(db: Db, projectId: number): Promise<number | undefined> {
  const row = await db
    .selectFrom('artifact_revisions')
    .select('revision')
    .where('project_id', '=', projectId)
    .executeTakeFirst();
  return row?.revision;
}

/** `trx` must hold the project's lock. */
export async function nextRevision(trx: Db, projectId: number): Promise<number> {
  const { revision } = await trx
    .insertInto('artifact_revisions')
    .values({ project_id: projectId, revision: 1 })
    .onConflict((row) =>
      row.column('project_id').doUpdateSet({ revision: sql`artifact_revisions.revision + 1` }),
    )
    .returning('revision')
    .executeTakeFirstOrThrow();
  await reindex(trx, projectId);
  // From its first upload on, a stack that the project's code does not have lowers an issue's priority.
  if (revision === 1) await reanalyse.project(trx, projectId);
  return revision;
}

function isLinked({ exists, selectFrom }: ExpressionBuilder<Tables, 'bundles'>) {
  return exists(selectFrom('bundle_links').select('revision').whereRef('bundle_id', '=', 'bundles.id'));
}

/** The finished bundles that these projects hold under a checksum. Asking counts as use, so none expires now. */
export function reuseBundles(
  store: Store,
  projectIds: number[],
  checksum: string,
): Promise<Row<'bundles'>[]> {
  return store.write(projectIds, (trx) =>
    trx
      .updateTable('bundles')
      .set({ used_at: Date.now() })
      .where('project_id', 'in', projectIds)
      .where('checksum', '=', checksum)
      .where(isLinked)
      .returningAll()
      .execute(),
  );
}

/**
 * Makes a bundle the newest of its project, under a release and dist. False when it already is, as when a client
 * asks twice. `trx` must hold the project's lock.
 */
export async function linkBundle(
  trx: Db,
  bundle: Row<'bundles'>,
  version: string,
  dist: string,
): Promise<boolean> {
  const link = { bundle_id: bundle.id, version, dist };
  const newest = await trx
    .selectFrom('bundle_links')
    .innerJoin('artifact_revisions', 'artifact_revisions.revision', 'bundle_links.revision')
    .select('bundle_id')
    .where('project_id', '=', bundle.project_id)
    .where((row) => row.and(link))
    .executeTakeFirst();
  if (newest) return false;

  const revision = await nextRevision(trx, bundle.project_id);
  await trx
    .insertInto('bundle_links')
    .values({ ...link, revision })
    .onConflict((row) => row.columns(['bundle_id', 'version', 'dist']).doUpdateSet({ revision }))
    .execute();
  return true;
}
