import { MINUTE } from '../../time.ts';
import { remember } from './cache.ts';
import type { Checkout } from './checkout.ts';
import { git } from './git.ts';
import { resolveRevision } from './revision.ts';

/**
 * Whether the checkout's head has this commit in its history. A sender chooses an event's release, and a checkout may
 * hold commits that the project never took, such as a stranger's pull request.
 */
export async function headReaches(checkout: Checkout, sha: string): Promise<boolean> {
  const head = await resolveRevision(checkout, null, null);
  if (!head || head.sha === sha) return head !== null;
  return remember(['reaches', checkout.folder, head.sha, sha], () =>
    // `head` may be some seconds old, and the commit newer.
    git(checkout.folder, ['merge-base', '--is-ancestor', sha, 'HEAD']).then(
      () => ({ value: true }),
      () => ({ value: false, ttl: MINUTE }),
    ),
  );
}
