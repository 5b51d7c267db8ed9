// What follows from a release that is new, or whose commits are: its place in history, and the issues that it fixes.
import { sql } from 'kysely';
import type { Context } from '../../context.ts';
import { type Placed, placeReleases, savePlaces } from '../../releases/ancestry.ts';
import { readCommits } from '../../releases/commits.ts';
import type { Release } from '../../releases/releases.ts';
import { reviewNow } from '../../releases/reviews.ts';
import { recoverSightings } from '../../releases/sightings.ts';
import { isProduction, readTimeline } from '../../releases/timeline.ts';
import { commitsMentioning } from '../../repository/ancestry.ts';
import { type Checkout, openCheckout } from '../../repository/checkout.ts';
import { headReaches } from '../../repository/reach.ts';
import type { Db } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { type Claim, claimsOf, resolveByCommit } from './commits.ts';

type Project = Pick<Row<'projects'>, 'id' | 'slug' | 'repo' | 'upstream_dsn'>;

/** This many unexamined releases at a time are compared with each other, and with as many of the latest. */
const AT_ONCE = 30;
const MOST_CLAIMS = 200;
/** Not a parameter, so that the database can use its partial index. */
const UNEXAMINED = sql<boolean>`unexamined > 0`;

/** Examines some releases of each project that has any waiting. Says whether there were any. */
export async function examineReleases({ store, log }: Context): Promise<boolean> {
  const waiting = store.db.selectFrom('releases').select('project_id').where(UNEXAMINED);
  const projects = await store.db
    .selectFrom('projects')
    .select(['id', 'slug', 'repo', 'upstream_dsn'])
    .where('id', 'in', waiting)
    .execute();

  for (const project of projects) {
    const releases = await readReleases(store.db, project.id);
    if (releases.length === 0) continue;
    const { placed, claims } = await examine(store.db, project, releases).catch((error) => {
      if (!project.repo || store.engine.isOutage(error)) throw error;
      log.warn({ err: error, project: project.slug }, 'Git failed, so releases are ordered without it.');
      return examine(store.db, { ...project, repo: null }, releases);
    });

    for (const claim of claims.slice(-MOST_CLAIMS))
      await store.write([project.id], (trx) => resolveByCommit(trx, project.id, claim));
    await store.write([project.id], async (trx) => {
      await recoverSightings(trx, project.id, releases.filter(isUnexamined));
      await savePlaces(trx, placed);
      await reviewNow(trx, project.id);
    });
  }
  return projects.length > 0;
}

const isUnexamined = ({ unexamined }: Release): boolean => unexamined > 0;

/** The oldest first. */
async function readReleases(db: Db, projectId: number): Promise<Release[]> {
  const own = db.selectFrom('releases').selectAll().where('project_id', '=', projectId).limit(AT_ONCE);
  const waiting = await own.where(UNEXAMINED).orderBy('id').execute();
  const examined = await own.where('unexamined', '=', 0).orderBy('id', 'desc').execute();
  return [...waiting, ...examined].sort((a, b) => a.id - b.id);
}

async function examine(db: Db, project: Project, releases: Release[]) {
  const checkout = project.repo === null ? null : await openCheckout(project.repo);
  const placed = await placeReleases(db, checkout, releases);
  // With an upstream, `SHOP-7` may well be the name of one of Sentry's issues.
  if (project.upstream_dsn !== null) return { placed, claims: [] };

  // Anyone can name a release, and a laptop's or a stranger's may hold a commit that is never merged.
  const { arrivals } = await readTimeline(db, project.id);
  const real: Placed[] = [];
  for (const place of placed) {
    const { registered, version } = place.release;
    const live = (arrivals.get(version) ?? []).some(({ environment }) => isProduction(environment));
    if (registered || (live && checkout && place.sha && (await headReaches(checkout, place.sha))))
      real.push(place);
  }
  const claims: Claim[] = [];
  for (const place of real.filter(({ release }) => isUnexamined(release))) {
    const earlier = real.filter(({ release }) => place.ancestors.includes(release));
    const commits = await ownCommits(db, checkout, project.slug, place, earlier);
    claims.push(...claimsOf(commits.toReversed(), place.release.version));
  }
  return { placed, claims };
}

/** Those of a release's commits that may name an issue and that no earlier release has, newest first. */
async function ownCommits(
  db: Db,
  checkout: Checkout | null,
  slug: string,
  { release, sha }: Placed,
  earlier: Placed[],
): Promise<{ sha: string; message: string }[]> {
  const heads = earlier.flatMap(({ release, sha }) => sha ?? release.commit_sha ?? []);
  const uploaded = await readCommits(db, release.id);
  const repeated = uploaded.findIndex((commit) => heads.includes(commit.sha));
  const inGit =
    checkout && sha
      ? await commitsMentioning(
          checkout,
          `${slug}-`,
          sha,
          earlier.flatMap((place) => place.sha ?? []),
        )
      : [];
  return [...inGit, ...(repeated < 0 ? uploaded : uploaded.slice(0, repeated))];
}
