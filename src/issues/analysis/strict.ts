import type { Context } from '../../context.ts';
import type { ErrorEvent } from '../../event/model.ts';
import type { Origin } from '../../source/index.ts';
import { commitOf, openCheckout, readKnown, resolveRevision, restate } from '../../source/index.ts';
import type { Issue } from '../stored/ids.ts';
import { isVouched } from '../stored/vouches.ts';
import { originOf, ownOriginOf, releaseOf } from './origin.ts';

/** An event as the strict view reads it. `usual` is its origin for the other views, where that is known already. */
export async function strictOriginOf(
  context: Context,
  issue: Issue,
  event: ErrorEvent,
  usual?: Origin,
): Promise<Origin> {
  const { db } = context.store;
  const origin =
    (await ownOriginOf(context, issue, event)) ?? usual ?? (await originOf(context, issue, event));
  if (await isVouched(db, issue, event.id)) return origin;

  const { vocabulary } = await readKnown(db, issue.project_id);
  if (issue.repo === null)
    return {
      ...origin,
      event: await restate(event, { vocabulary }, vocabulary.length > 0 ? 'upload' : 'no-source'),
    };

  const release = await releaseOf(db, issue, event.release);
  try {
    const checkout = await openCheckout(issue.repo);
    const revision = await resolveRevision(checkout, origin.commit, null);
    if (revision) {
      const basis = revision.released ? 'release' : release && commitOf(release) ? 'unfetched' : 'head';
      return {
        ...origin,
        event: await restate(event, { vocabulary, repository: { checkout, revision } }, basis),
      };
    }
  } catch {
    // Tracing the origin has logged why git fails.
  }
  return { ...origin, event: await restate(event, { vocabulary }, 'unreadable') };
}
