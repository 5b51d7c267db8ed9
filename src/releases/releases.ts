import { sql } from 'kysely';
import { changeFacts, showing } from '../store/stale.ts';
import { type Db, inChunks } from '../store/store.ts';
import type { Row } from '../store/tables.ts';
import { HASH_ENDING } from './versions.ts';

export type Release = Row<'releases'>;

/** Its commits may be new, or the checkout may have fetched them since. */
const EXAMINE_AGAIN = { unexamined: sql<number>`releases.unexamined + 1` };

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
export async function sightReleases(
  trx: Db,
  projectId: number,
  sightings: { release: string | null; at: number }[],
): Promise<Map<string, Release>> {
  const firstSeen = new Map<string, number>();
  for (const { release, at } of sightings) {
    if (release !== null) firstSeen.set(release, Math.min(at, firstSeen.get(release) ?? at));
  }

  const known = await findReleases(trx, projectId, [...firstSeen.keys()]);
  for (const version of known.keys()) firstSeen.delete(version);

  const added = await changeFacts(trx, showing.nothing, (facts) =>
    inChunks([...firstSeen], (fresh) =>
      facts
        .insertInto('releases')
        .values(fresh.map(([version, first_seen]) => ({ project_id: projectId, version, first_seen })))
        .returningAll()
        .execute(),
    ),
  );
  return new Map([...known.values(), ...added].map((release) => [release.version, release]));
}

/** Records a release that a token holder named. Doing it again changes nothing. */
export async function registerRelease(trx: Db, projectId: number, version: string): Promise<Release> {
  const known = (await findReleases(trx, projectId, [version])).get(version);
  if (known?.registered) return known;

  // Its first sighting now counts as a change before other releases' issues too.
  const first_seen = known?.first_seen ?? Date.now();
  return changeFacts(trx, showing.change(projectId, first_seen), (facts) =>
    facts
      .insertInto('releases')
      .values({ project_id: projectId, version, first_seen, registered: 1 })
      .onConflict((conflict) =>
        conflict.columns(['project_id', 'version']).doUpdateSet({ registered: 1, ...EXAMINE_AGAIN }),
      )
      .returningAll()
      .executeTakeFirstOrThrow(),
  );
}

export async function updateRelease(
  trx: Db,
  release: Release,
  fields: Partial<Pick<Release, 'commit_sha' | 'released_at' | 'deployed_at'>>,
): Promise<void> {
  await changeFacts(trx, showing.release(release.id), (facts) =>
    facts
      .updateTable('releases')
      .set({ ...fields, ...EXAMINE_AGAIN })
      .where('id', '=', release.id)
      .execute(),
  );
}

/** Clients retry, so a deploy that is already recorded is left alone. */
export async function recordDeploy(
  trx: Db,
  release: Release,
  environment: string,
  at: number,
): Promise<void> {
  const deploy = {
    project_id: release.project_id,
    kind: 'deploy',
    at,
    release_id: release.id,
    environment,
  } as const;
  if (
    await trx
      .selectFrom('changes')
      .select('id')
      .where((change) => change.and(deploy))
      .executeTakeFirst()
  )
    return;

  await changeFacts(trx, showing.change(release.project_id, at), (facts) =>
    facts.insertInto('changes').values(deploy).execute(),
  );
  await updateRelease(trx, release, { deployed_at: Math.max(at, release.deployed_at ?? at) });
}

/** The release's commit: an uploaded one, else a hash that its name is or ends in. */
export function commitOf({ commit_sha, version }: Pick<Release, 'commit_sha' | 'version'>): string | null {
  return commit_sha ?? HASH_ENDING.exec(version)?.[1]?.toLowerCase() ?? null;
}

export function ancestorsOf({ ancestors }: Release): number[] {
  return JSON.parse(ancestors) as number[];
}
