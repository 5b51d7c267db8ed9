// Keeps this relay's copy of each repository up to date, and does again what waited for its new commits.

import { isRepoUrl } from '../../api/repository.ts';
import type { Context } from '../context.ts';
import { STOPPED_AFTER } from '../jobs/fetches.ts';
import type { Step } from '../jobs/job.ts';
import { diskOf, enqueue } from '../jobs/queue.ts';
import { reanalyse } from '../jobs/reanalyse.ts';
import { listProjects } from '../projects/projects.ts';
import {
  commitOf,
  folderOf,
  forget,
  openCheckout,
  refsOf,
  removeUnusedMirrors,
  resolveRevision,
  TooLarge,
  updateMirror,
} from '../source/index.ts';
import type { Row } from '../store/schema.ts';
import type { Db } from '../store/store.ts';
import { DAY, MINUTE } from '../time.ts';
import { examineAgain } from './releases.ts';

/** This many of a project's latest releases are looked for when new commits arrive. */
const LATEST_RELEASES = 50;
const FORGET_RELAY_AFTER = 7 * DAY;

/** Asks for the fetches that are due on this relay, and clears away what no project or relay needs any more. */
export async function watchCheckouts({ store, settings }: Context): Promise<boolean> {
  const [disk, now] = [diskOf(settings), Date.now()];
  const projects = () =>
    store.db
      .selectFrom('projects')
      .leftJoin('checkouts', (join) => join.onRef('project_id', '=', 'id').on('disk', '=', disk))
      .select(['id', 'repo', 'due_at'])
      .select(({ exists, selectFrom }) =>
        exists(
          selectFrom('jobs')
            .select('key')
            .whereRef('jobs.project_id', '=', 'projects.id')
            .where((job) => job.and({ kind: 'fetch', key: disk })),
        ).as('asked'),
      )
      .where('repo', 'is not', null)
      .where('deleted', '=', 0)
      .$narrowType<{ repo: string }>()
      .execute();
  const due = (await projects()).filter(({ due_at, asked }) => !asked && (due_at ?? 0) <= now);

  await store.write([], async (trx) => {
    for (const { id } of due) await enqueue(trx, 'fetch', id, [disk]);
    const silentFor = (time: number) =>
      trx
        .selectFrom('jobs')
        .select('key')
        .where('kind', '=', 'watch')
        .where('due_at', '<', now - time);
    await trx
      .deleteFrom('jobs')
      .where('kind', '=', 'fetch')
      .where('key', 'in', silentFor(STOPPED_AFTER))
      .execute();
    await trx.deleteFrom('checkouts').where('disk', 'in', silentFor(FORGET_RELAY_AFTER)).execute();
    await trx
      .deleteFrom('jobs')
      .where('kind', '=', 'watch')
      .where('key', 'in', silentFor(FORGET_RELAY_AFTER))
      .execute();
  });
  await removeUnusedMirrors(settings, projects);
  return false;
}

/** Fetches a repository that is named by its URL. A folder is only looked at, since its owner fetches into it. */
export function fetchCheckout(stopping: AbortSignal): Step {
  return async ({ store, settings, log }, { projectId, key: disk }) => {
    const { db, timings } = store;
    const [project] = await listProjects(db, [projectId]);
    if (!project?.repo) return undefined;
    const { repo, repoToken: token, slug } = project;
    const folder = folderOf(settings, { id: projectId, repo });
    const before = await readCheckout(db, projectId, disk);
    const had = JSON.parse(before?.releases ?? '[]') as number[];

    let [refs, has, failure]: [string | null, number[], Error | undefined] = [
      before?.refs ?? null,
      had,
      undefined,
    ];
    try {
      const limits = { bytes: settings.maxRepoSize, silence: timings.fetchSilence, stopping };
      if (isRepoUrl(repo)) await updateMirror(folder, { url: repo, token }, limits);
      const latest = await refsOf(folder);
      if (latest !== refs || before?.trouble) {
        forget(folder);
        has = await releasesIn(db, projectId, folder, had);
      }
      refs = latest;
    } catch (error) {
      if (stopping.aborted) return { at: Date.now() + timings.retry };
      if (store.engine.isOutage(error)) throw error;
      failure = error as Error;
      if (isRepoUrl(repo) && failure.message !== before?.error)
        log.warn(
          { project: slug, reason: failure.message },
          'The repository cannot be fetched. Run the doctor command.',
        );
    }

    const trouble = failure ? (failure instanceof TooLarge ? 'too-large' : 'failed') : null;
    const often = Math.min(MINUTE, timings.fetchEvery);
    const pause = trouble === 'too-large' ? DAY : trouble || !isRepoUrl(repo) ? often : timings.fetchEvery;
    const found = { refs, releases: JSON.stringify(has), trouble, error: failure?.message ?? null } as const;

    return async (trx) => {
      const [current] = await listProjects(trx, [projectId]);
      if (current?.repo !== repo) return undefined;
      const row = { ...found, due_at: Date.now() + pause };
      await trx
        .insertInto('checkouts')
        .values({ project_id: projectId, disk, ...row })
        .onConflict((conflict) => conflict.columns(['project_id', 'disk']).doUpdateSet(row))
        .execute();
      if (failure) return undefined;

      const arrived = has.filter((id) => !had.includes(id));
      if (arrived.length > 0) await examineAgain(trx, projectId, arrived);
      if (refs !== before?.refs || before.trouble) await reanalyse.lackingSource(trx, projectId);
      else await reanalyse.failedByGit(trx, projectId);
      await enqueue(trx, 'index', projectId);
      return undefined;
    };
  };
}

export function readCheckout(
  db: Db,
  project_id: number,
  disk: string,
): Promise<Row<'checkouts'> | undefined> {
  return db
    .selectFrom('checkouts')
    .selectAll()
    .where((row) => row.and({ project_id, disk }))
    .executeTakeFirst();
}

/** The ids of the latest releases whose commits are in the folder. Git is not asked about those that were before. */
async function releasesIn(db: Db, projectId: number, folder: string, before: number[]): Promise<number[]> {
  const checkout = await openCheckout(folder);
  const releases = await db
    .selectFrom('releases')
    .selectAll()
    .where('project_id', '=', projectId)
    .orderBy('id', 'desc')
    .limit(LATEST_RELEASES)
    .execute();
  const found: number[] = [];
  for (const release of releases)
    if (
      before.includes(release.id) ||
      (await resolveRevision(checkout, commitOf(release), release.version))?.released
    )
      found.push(release.id);
  return found;
}
