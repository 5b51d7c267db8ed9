// Sets an event against its project's repository and its release's commits.

import type { Context } from '../../context.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { readOnset } from '../../releases/onset.ts';
import type { Release } from '../../releases/releases.ts';
import { findReleases } from '../../releases/releases.ts';
import type { Origin } from '../../source/index.ts';
import { commitOf, headReaches, openCheckout, resolveRevision, traceOrigin } from '../../source/index.ts';
import type { Db } from '../../store/dialect.ts';
import type { Issue } from '../stored/ids.ts';

export async function originOf(
  { store: { db }, log }: Context,
  issue: Issue,
  event: ErrorEvent,
): Promise<Origin> {
  const release = await releaseOf(db, issue, event.release);
  const onset = await readOnset(db, issue.began_at, await releaseBegunIn(db, issue));
  return traceOrigin(event, { repo: issue.repo, commit: release ? commitOf(release) : null, onset }, log);
}

/**
 * Where a sender named a commit that the project never took, the strict view has its source and suspects from the head.
 * Nothing where it can use the same origin as the others.
 */
export async function ownOriginOf(
  { store: { db }, log }: Context,
  issue: Issue,
  event: ErrorEvent,
): Promise<Origin | undefined> {
  const { repo } = issue;
  if (repo === null) return undefined;
  const begunIn = await releaseBegunIn(db, issue);
  const isOwn =
    (await isOwnRelease(repo, event.release, await releaseOf(db, issue, event.release))) &&
    (await isOwnRelease(repo, begunIn?.version ?? null, begunIn));
  if (isOwn) return undefined;
  const onset = await readOnset(db, issue.began_at, undefined);
  const origin = await traceOrigin({ ...event, release: null }, { repo, commit: null, onset }, log);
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
  repo: string,
  version: string | null,
  known: Release | undefined,
): Promise<boolean> {
  if (version === null || known?.registered) return true;
  try {
    const checkout = await openCheckout(repo);
    const revision = await resolveRevision(checkout, known ? commitOf(known) : null, version);
    return revision !== null && (await headReaches(checkout, revision.sha));
  } catch {
    return false;
  }
}
