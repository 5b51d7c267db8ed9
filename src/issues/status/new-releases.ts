// What follows from a release that is new, or whose commits are: its place in history, and the issues that it fixes.

import { sql } from 'kysely';
import type { Step } from '../../jobs/job.ts';
import { enqueue } from '../../jobs/queue.ts';
import { reanalyse } from '../../jobs/reanalyse.ts';
import type { Project } from '../../projects/projects.ts';
import { listProjects } from '../../projects/projects.ts';
import { readCommits } from '../../releases/commits.ts';
import { isProduction } from '../../releases/environment-names.ts';
import type { TracedRelease } from '../../releases/lineage.ts';
import { traceLineage } from '../../releases/lineage.ts';
import { placeRelease } from '../../releases/order.ts';
import type { Release } from '../../releases/releases.ts';
import { updateRunning } from '../../releases/running.ts';
import type { Checkout } from '../../source/index.ts';
import { commitsMentioning, folderOf, headReaches, openCheckout } from '../../source/index.ts';
import type { Db } from '../../store/store.ts';
import { markNewInLatest } from '../stored/write.ts';
import { type Claim, claimsOf, resolveByCommit } from './commits.ts';

/** This many releases are placed at a time. Git compares them with each other, and with as many of the newest. */
const AT_ONCE = 30;
const MOST_CLAIMS = 200;

export const placeReleases: Step = async ({ store, settings, log }, { projectId }) => {
  const { db } = store;
  const [project] = await listProjects(db, [projectId]);
  if (!project) return undefined;
  const { waiting, compared } = await readReleases(db, projectId);
  const folder = project.repo && folderOf(settings, { id: projectId, repo: project.repo });
  const { traced, claims } = await examine(db, project, folder, compared).catch((error) => {
    if (!project.repo || store.engine.isOutage(error)) throw error;
    log.warn({ err: error, project: project.slug }, 'Git failed, so releases are ordered without it.');
    return examine(db, project, null, compared);
  });

  // A commit's claim is judged by its release's place, and a release counts as examined only after its claims.
  await store.write([projectId], async (trx) => {
    for (const {
      release: { id },
      ...lineage
    } of traced.filter(({ release }) => waiting.includes(release))) {
      const release = await trx.selectFrom('releases').selectAll().where('id', '=', id).executeTakeFirst();
      if (!release) continue;
      await placeRelease(trx, release, lineage);
      if (project.repo !== null || release.commit_sha !== null) await reanalyse.release(trx, release);
    }
  });
  for (const claim of claims.slice(-MOST_CLAIMS))
    await store.write([projectId], (trx) => resolveByCommit(trx, projectId, claim));

  return async (trx) => {
    // One whose commits changed meanwhile stays unexamined.
    for (const { id, unexamined } of waiting)
      await trx
        .updateTable('releases')
        .set({ unexamined: 0 })
        .where((row) => row.and({ id, unexamined }))
        .execute();
    await noteWhatRuns(trx, projectId);
    await enqueue(trx, 'review', projectId);
    return waiting.length >= AT_ONCE ? {} : undefined;
  };
};

/** `trx` must hold the project's lock. */
export async function noteWhatRuns(trx: Db, projectId: number): Promise<void> {
  const changed = await updateRunning(trx, projectId);
  if (changed) await markNewInLatest(trx, projectId, changed.latest);
}

const isUnexamined = ({ unexamined }: Release): boolean => unexamined > 0;

/** Those that wait for their place, and those with the newest others, the earliest seen first. */
async function readReleases(db: Db, projectId: number): Promise<Record<'waiting' | 'compared', Release[]>> {
  const own = db.selectFrom('releases').selectAll().where('project_id', '=', projectId).limit(AT_ONCE);
  // Not a parameter, so that the database can use its partial index.
  const unexamined = await own.where(sql<boolean>`unexamined > 0`).orderBy('id').execute();
  const examined = own.where('unexamined', '=', 0);
  const unplaced = await examined.where('position', 'is', null).orderBy('id').execute();
  const newest = await examined.where('position', 'is not', null).orderBy('position', 'desc').execute();
  const waiting = [...unexamined, ...unplaced];
  return { waiting, compared: [...waiting, ...newest].sort((a, b) => a.id - b.id) };
}

async function examine(db: Db, project: Project, folder: string | null, releases: Release[]) {
  const checkout = folder === null ? null : await openCheckout(folder);
  if (releases.length === 0) return { traced: [], claims: [] };
  const traced = await traceLineage(db, checkout, releases);
  // With an upstream, `SHOP-7` may well be the name of one of Sentry's issues.
  if (project.upstream !== null) return { traced, claims: [] };

  // Anyone can name a release, and a laptop's or a stranger's may hold a commit that is never merged.
  const reports = await db
    .selectFrom('release_environments')
    .select(['release', 'environment'])
    .where('project_id', '=', project.id)
    .where(
      'release',
      'in',
      releases.map(({ version }) => version),
    )
    .execute();
  const real: TracedRelease[] = [];
  for (const place of traced) {
    const { registered, version } = place.release;
    const live = reports.some(({ release, environment }) => release === version && isProduction(environment));
    if (registered || (live && checkout && place.sha && (await headReaches(checkout, place.sha))))
      real.push(place);
  }
  const claims: Claim[] = [];
  for (const place of real.filter(({ release }) => isUnexamined(release))) {
    const earlier = real.filter(({ release }) => place.ancestors.includes(release.id));
    const commits = await ownCommits(db, checkout, project.slug, place, earlier);
    claims.push(...claimsOf(commits.toReversed(), place.release.version));
  }
  return { traced, claims };
}

/** Those of a release's commits that may name an issue and that no earlier release has, newest first. */
async function ownCommits(
  db: Db,
  checkout: Checkout | null,
  slug: string,
  { release, sha }: TracedRelease,
  earlier: TracedRelease[],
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
