import { faultFrame } from '../../../essence/model/stack.ts';
import type { Context } from '../../context.ts';
import type { ErrorEvent } from '../../event/model.ts';
import type { Origin } from '../../source/index.ts';
import { commitOf, openCheckout, readKnown, resolveRevision, restate } from '../../source/index.ts';
import type { Issue } from '../stored/ids.ts';
import { isVouched } from '../stored/vouches.ts';
import { originOf, ownOriginOf, releaseOf, repositoryOf } from './origin.ts';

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
  const repository = await repositoryOf(context, issue);
  if (!repository)
    return {
      ...origin,
      event: await restate(event, { vocabulary }, vocabulary.length > 0 ? 'upload' : 'no-source'),
    };

  const release = await releaseOf(db, issue, event.release);
  try {
    const checkout = await openCheckout(repository.folder);
    const revision = await resolveRevision(checkout, origin.commit, null);
    if (revision) {
      const basis = revision.released ? 'release' : release && commitOf(release) ? 'unfetched' : 'head';
      return {
        ...origin,
        event: await restate(
          withOwnPackages(event, origin),
          { vocabulary, repository: { ...repository, checkout, revision } },
          basis,
        ),
      };
    }
  } catch {
    // Tracing the origin has logged why git fails.
  }
  return { ...origin, event: await restate(event, { vocabulary }, 'unreadable') };
}

/** The event as it was sent, but for the frames that the repository showed to be the app's own. */
function withOwnPackages(event: ErrorEvent, { event: placed }: Origin): ErrorEvent {
  const exceptions = event.exceptions.map((exception, index) => ({
    ...exception,
    frames: exception.frames.map((frame, at) => ({
      ...frame,
      inApp: placed.exceptions[index]?.frames[at]?.inApp ?? frame.inApp,
    })),
  }));
  return { ...event, exceptions: exceptions as ErrorEvent['exceptions'] };
}

/** Whether a stack that is not confirmed has a cause that no sender can bring about, or is confirmed but for its line. */
export async function isExcused({ store }: Context, issue: Issue, { event }: Origin): Promise<boolean> {
  const fault = faultFrame(event.exceptions[0]);
  if (fault?.compiled && fault.function) return true;
  return (
    event.scene?.check === 'behind' && (await releaseOf(store.db, issue, event.release))?.registered === 1
  );
}
