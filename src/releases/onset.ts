import type { Onset } from '../source/index.ts';
import { commitOf } from '../source/index.ts';
import type { Db } from '../store/store.ts';
import { readCommits } from './commits.ts';
import type { Release } from './releases.ts';

/** Each costs git a question, and the nearest have nearly all the commits of those before them. */
const EARLIER_RELEASES = 5;

/** What is known of the release that an issue began in, at the time `at`. */
export async function readOnset(db: Db, at: number, release: Release | undefined): Promise<Onset> {
  if (!release) return { at, release: null, earlier: [], uploaded: [] };
  const earlier = await db
    .selectFrom('releases')
    .selectAll()
    .where('project_id', '=', release.project_id)
    .where('position', '<', release.position ?? Number.MAX_SAFE_INTEGER)
    // Any sender can make up a release, so where a project registers its own, only those count.
    .where('registered', '>=', release.registered)
    .orderBy('position', 'desc')
    .limit(EARLIER_RELEASES)
    .execute();

  // sentry-cli sends a release's last 20 commits, whether or not the release before had them.
  const own = release.commit_sha ? await readCommits(db, release.id) : [];
  const repeated = new Set<string>();
  for (const { id } of own.length > 0 ? earlier : []) {
    const shas = (
      await db.selectFrom('release_commits').select('sha').where('release_id', '=', id).execute()
    ).map(({ sha }) => sha);
    if (!shas.includes(release.commit_sha ?? '')) for (const sha of shas) repeated.add(sha);
  }
  const named = (one: Release) => ({ version: one.version, commit: commitOf(one) });
  return {
    at,
    release: named(release),
    earlier: earlier.map(named),
    uploaded: own.filter(({ sha }) => !repeated.has(sha)),
  };
}
