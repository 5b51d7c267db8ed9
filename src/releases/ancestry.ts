// Places a project's recent releases in its history, so that ordering two of them never has to wait for git.
import { ancestryAmong } from '../repository/ancestry.ts';
import type { Checkout } from '../repository/checkout.ts';
import { resolveRevision } from '../repository/revision.ts';
import { changeFacts, showing } from '../store/stale.ts';
import type { Db } from '../store/store.ts';
import { ancestorsOf, commitOf, type Release } from './releases.ts';

/** A release with the others that it descends from, and its commit where the checkout has that. */
export interface Placed {
  release: Release;
  ancestors: Release[];
  sha: string | undefined;
}

const MOST_ANCESTORS = 100;

/** By the checkout if there is one, and by the commits that were uploaded with each release. */
export async function placeReleases(
  db: Db,
  checkout: Checkout | null,
  releases: Release[],
): Promise<Placed[]> {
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

  return releases.map((release) => {
    const sha = shas.get(release);
    const earlier = new Set([
      ...(inGit?.get(sha ?? '') ?? []),
      ...uploaded.filter(({ release_id }) => release_id === release.id).map(({ sha }) => sha),
    ]);
    const ancestors = releases.filter((other) => earlier.has(shas.get(other) ?? other.commit_sha ?? ''));
    return { release, ancestors, sha };
  });
}

/** `trx` must hold the project's lock. A release whose commits changed meanwhile stays unexamined. */
export async function savePlaces(trx: Db, placed: Placed[]): Promise<void> {
  const compared = placed.map(({ release }) => release.id);
  for (const { release, ancestors: found } of placed) {
    const older = ancestorsOf(release).filter((id) => !compared.includes(id));
    const ids = [...found.map(({ id }) => id), ...older].sort((a, b) => b - a);
    const ancestors = JSON.stringify(ids.slice(0, MOST_ANCESTORS));
    if (release.unexamined === 0 && ancestors === release.ancestors) continue;
    await changeFacts(
      trx,
      ancestors === release.ancestors ? showing.nothing : showing.release(release.id),
      (facts) =>
        facts
          .updateTable('releases')
          .set({ ancestors, unexamined: 0 })
          .where((row) => row.and({ id: release.id, unexamined: release.unexamined }))
          .execute(),
    );
  }
}
