// Sets an event against its project's repository and its release's commits.

import type { Context } from '../../context.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { listProjects } from '../../projects/projects.ts';
import { readOnset } from '../../releases/onset.ts';
import type { Release } from '../../releases/releases.ts';
import { findReleases } from '../../releases/releases.ts';
import type { Origin, Repository } from '../../source/index.ts';
import {
  commitOf,
  folderOf,
  headReaches,
  openCheckout,
  resolveRevision,
  traceOrigin,
} from '../../source/index.ts';
import type { Db } from '../../store/dialect.ts';
import type { Issue } from '../stored/ids.ts';

export async function originOf(context: Context, issue: Issue, event: ErrorEvent): Promise<Origin> {
  const { db } = context.store;
  const release = await releaseOf(db, issue, event.release);
  const onset = await readOnset(db, issue.began_at, await releaseBegunIn(db, issue));
  const commit = release ? commitOf(release) : null;
  return traceOrigin(event, { repository: await repositoryOf(context, issue), commit, onset }, context.log);
}

export async function repositoryOf(
  { store, settings }: Context,
  { project_id: id }: Issue,
): Promise<Repository | null> {
  const [project] = await listProjects(store.db, [id]);
  if (!project?.repo) return null;
  return { folder: folderOf(settings, { id, repo: project.repo }), pathMappings: project.pathMappings };
}

/**
 * Where a sender named a commit that the project never took, the strict view has its source and suspects from the head.
 * Nothing where it can use the same origin as the others.
 */
export async function ownOriginOf(
  context: Context,
  issue: Issue,
  event: ErrorEvent,
): Promise<Origin | undefined> {
  const { db } = context.store;
  const repository = await repositoryOf(context, issue);
  if (!repository) return undefined;
  const begunIn = await releaseBegunIn(db, issue);
  const isOwn =
    (await isOwnRelease(repository, event.release, await releaseOf(db, issue, event.release))) &&
    (await isOwnRelease(repository, begunIn?.version ?? null, begunIn));
  if (isOwn) return undefined;
  const onset = await readOnset(db, issue.began_at, undefined);
  const origin = await traceOrigin(
    { ...event, release: null },
    { repository, commit: null, onset },
    context.log,
  );
  return { ...origin, event: { ...origin.event, release: event.release } };
}

export async function releaseOf(db: Db, issue: Issue, version: string | null): Promise<Release | undefined> {
  return (await findReleases(db, issue.project_id, [version])).get(version ?? '');
}

/** Its first release. For an issue that came back, the release of the event that brought it back. */
function releaseBegunIn(db: Db, issue: Issue): Promise<Release | undefined> {
  if (issue.status !== 'REGRESSED') return releaseOf(db, issue, issue.first_release);
  return db
    .selectFrom('releases')
    .selectAll()
    .where('id', '=', issue.pin_release_id ?? 0)
    .executeTakeFirst();
}

/** Whether a token registered it, the head reaches its commit, or it names no commit at all. */
async function isOwnRelease(
  { folder }: Repository,
  version: string | null,
  known: Release | undefined,
): Promise<boolean> {
  if (version === null || known?.registered) return true;
  try {
    const checkout = await openCheckout(folder);
    const revision = await resolveRevision(checkout, known ? commitOf(known) : null, version);
    return revision !== null && (await headReaches(checkout, revision.sha));
  } catch {
    return false;
  }
}
