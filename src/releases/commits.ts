import type { ReleaseCommit } from '../source/index.ts';
import { type Db, inChunks } from '../store/store.ts';
import { type Release, updateRelease } from './releases.ts';

/** Replaces a release's commits. They come newest first, so the first is the release's own. */
export async function setCommits(trx: Db, release: Release, commits: ReleaseCommit[]): Promise<void> {
  const rows = commits.map(({ paths, ...commit }, position) => ({
    ...commit,
    release_id: release.id,
    position,
    paths: JSON.stringify(paths),
  }));
  await trx.deleteFrom('release_commits').where('release_id', '=', release.id).execute();
  await inChunks(rows, (chunk) =>
    trx
      .insertInto('release_commits')
      .values(chunk)
      .onConflict((row) => row.doNothing())
      .execute(),
  );
  await updateRelease(trx, release, { commit_sha: commits[0]?.sha ?? release.commit_sha });
}

export async function readCommits(db: Db, releaseId: number): Promise<ReleaseCommit[]> {
  const rows = await db
    .selectFrom('release_commits')
    .select(['sha', 'message', 'author', 'at', 'paths'])
    .where('release_id', '=', releaseId)
    .orderBy('position')
    .execute();
  return rows.map((row) => ({ ...row, paths: JSON.parse(row.paths) as string[] }));
}
