import { sql } from 'kysely';
import { enqueue } from '../jobs/queue.ts';
import { reanalyse } from '../jobs/reanalyse.ts';
import type { Row } from '../store/schema.ts';
import { type Db, inChunks } from '../store/store.ts';
import { placeRelease, recordsDeploys } from './order.ts';

export type Release = Row<'releases'>;

export async function findReleases(
  db: Db,
  projectId: number,
  versions: (string | null)[],
): Promise<Map<string, Release>> {
  const found = await inChunks(
    [...new Set(versions)].filter((version) => version !== null),
    (chunk) =>
      db
        .selectFrom('releases')
        .selectAll()
        .where('project_id', '=', projectId)
        .where('version', 'in', chunk)
        .execute(),
  );
  return new Map(found.map((release) => [release.version, release]));
}

// Each function below that writes runs in a transaction that holds the project's lock.

/** The releases that senders named, by version. One that is new is recorded as first seen at the given time. */
export async function noteReleases(
  trx: Db,
  projectId: number,
  named: { release: string | null; at: number }[],
): Promise<Map<string, Release>> {
  const firstSeen = new Map<string, number>();
  for (const { release, at } of named) {
    if (release !== null) firstSeen.set(release, Math.min(at, firstSeen.get(release) ?? at));
  }

  const known = await findReleases(trx, projectId, [...firstSeen.keys()]);
  for (const version of known.keys()) firstSeen.delete(version);

  const added = await inChunks([...firstSeen], (fresh) =>
    trx
      .insertInto('releases')
      .values(
        fresh.map(([version, first_seen]) => ({ project_id: projectId, version, first_seen, unexamined: 1 })),
      )
      .returningAll()
      .execute(),
  );
  if (added.length > 0) await enqueue(trx, 'place', projectId);
  return new Map([...known.values(), ...added].map((release) => [release.version, release]));
}

/** Records a release that a token holder named. Doing it again changes nothing. */
export async function registerRelease(trx: Db, projectId: number, version: string): Promise<Release> {
  const known = (await findReleases(trx, projectId, [version])).get(version);
  if (known?.registered) return known;

  const release = await trx
    .insertInto('releases')
    .values({ project_id: projectId, version, first_seen: Date.now(), registered: 1 })
    .onConflict((conflict) =>
      conflict.columns(['project_id', 'version']).doUpdateSet({ registered: 1, minor: 0 }),
    )
    .returningAll()
    .executeTakeFirstOrThrow();
  // Its maker may list it next, before a job has looked at its commits.
  if (release.position === null) await placeRelease(trx, release);
  await updateRelease(trx, release, {});
  // That it was first seen now counts as a change before other releases' issues too.
  await reanalyse.change(trx, projectId, release.first_seen);
  return release;
}

export async function updateRelease(
  trx: Db,
  release: Release,
  fields: Partial<Pick<Release, 'commit_sha' | 'released_at' | 'deployed_at'>>,
): Promise<void> {
  await trx
    .updateTable('releases')
    .set({ registered: 1, ...fields })
    .where('id', '=', release.id)
    .execute();
  await examineAgain(trx, release.project_id, [release.id]);
  await reanalyse.release(trx, release);
}

/** Their commits or environments are new, or the checkout may have fetched them since. */
export async function examineAgain(trx: Db, projectId: number, releaseIds: number[]): Promise<void> {
  await inChunks(releaseIds, (ids) =>
    trx.updateTable('releases').set({ unexamined: sql`unexamined + 1` }).where('id', 'in', ids).execute(),
  );
  await enqueue(trx, 'place', projectId);
}

/** Clients retry, so a deploy that is already recorded is left alone. */
export async function recordDeploy(
  trx: Db,
  release: Release,
  environment: string,
  at: number,
): Promise<void> {
  const { project_id } = release;
  const deploy = { project_id, kind: 'deploy', at, release_id: release.id, environment } as const;
  if (
    await trx
      .selectFrom('changes')
      .select('id')
      .where((change) => change.and(deploy))
      .executeTakeFirst()
  )
    return;

  if (!(await recordsDeploys(trx, project_id)))
    await trx
      .updateTable('releases')
      .set({ minor: 1 })
      .where((row) => row.and({ project_id, registered: 0 }))
      .execute();
  // The strict view shows an environment's name from its first deploy on.
  if (!(await recordsDeploys(trx, project_id, environment))) await reanalyse.active(trx, project_id);
  await trx.insertInto('changes').values(deploy).execute();
  await reanalyse.change(trx, project_id, at);
  await updateRelease(trx, release, { deployed_at: Math.max(at, release.deployed_at ?? at) });
}
