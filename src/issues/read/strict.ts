// An event as the strict view sets it against the project's history.
import type { Context } from '../../context.ts';
import { readOnset } from '../../releases/onset.ts';
import { commitOf, type Release } from '../../releases/releases.ts';
import { openCheckout } from '../../repository/checkout.ts';
import { type Origin, traceOrigin } from '../../repository/origin.ts';
import { headReaches } from '../../repository/reach.ts';
import { resolveRevision } from '../../repository/revision.ts';
import type { Issue } from '../ids.ts';
import { readOrigin, readOtherEvent, readPinned, releaseBegunIn, releaseOf } from '../materialize/facts.ts';

/** As `readOrigin`, but source and suspects come from the head where a sender named a commit that the project never took. */
export async function readStrictOrigin(context: Context, issue: Issue, eventId?: string): Promise<Origin> {
  const { db } = context.store;
  let origin = await readOrigin(context, issue, eventId);
  const { id, release } = origin.event;
  const { repo } = issue;

  if (repo === null) return origin;

  const begunIn = await releaseBegunIn(db, issue);
  const isOwn =
    (await isOwnRelease(repo, release, await releaseOf(db, issue, origin.event))) &&
    (await isOwnRelease(repo, begunIn?.version ?? null, begunIn));
  if (!isOwn) {
    const sent = (await readOtherEvent(db, issue, id)) ?? (await readPinned(db, issue));
    const onset = await readOnset(db, issue.began_at, undefined);
    origin = await traceOrigin({ ...sent, release: null }, { repo, commit: null, onset }, context.log);
    origin.event.release = release;
  }
  return origin;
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
