// Finds which releases descend from which: by the checkout if there is one, and by the commits that were uploaded.

import type { Checkout } from '../source/index.ts';
import { ancestryAmong, commitOf, resolveRevision } from '../source/index.ts';
import type { Db } from '../store/dialect.ts';
import type { Lineage } from './order.ts';
import type { Release } from './releases.ts';

export interface TracedRelease extends Lineage {
  release: Release;
  /** Its commit, where the checkout has that. */
  sha: string | undefined;
}

export async function traceLineage(
  db: Db,
  checkout: Checkout | null,
  releases: Release[],
): Promise<TracedRelease[]> {
  const shas = new Map<Release, string>();
  for (const release of releases) {
    const revision = checkout && (await resolveRevision(checkout, commitOf(release), release.version));
    if (revision?.released) shas.set(release, revision.sha);
  }
  const inGit = checkout && shas.size > 1 ? await ancestryAmong(checkout, [...new Set(shas.values())]) : null;
  const heads = releases.flatMap(({ commit_sha }) => commit_sha ?? []);
  const uploaded = await db
    .selectFrom('release_commits')
    .select(['release_id', 'sha'])
    .where(
      'release_id',
      'in',
      releases.map(({ id }) => id),
    )
    .where('sha', 'in', ['', ...heads])
    .where('position', '>', 0)
    .execute();

  const traced = releases.map((release) => {
    const sha = shas.get(release);
    const earlier = new Set([
      ...(inGit?.get(sha ?? '') ?? []),
      ...uploaded.filter(({ release_id }) => release_id === release.id).map(({ sha }) => sha),
    ]);
    const ancestors = releases.filter((other) => earlier.has(shas.get(other) ?? other.commit_sha ?? ''));
    return { release, ancestors: ancestors.map(({ id }) => id), sha };
  });
  return traced.map((entry) => ({
    ...entry,
    descendants: traced
      .filter(({ ancestors }) => ancestors.includes(entry.release.id))
      .map(({ release }) => release.id),
  }));
}
