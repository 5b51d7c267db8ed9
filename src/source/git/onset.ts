// Which commits may have begun an issue: those that its first release added.
import { DAY, SECOND } from '../../time.ts';
import type { Checkout } from './checkout.ts';
import { type CommitFacts, isBeyond, previousTag, type Range, timeOf } from './history.ts';
import { type Revision, resolveRevision } from './revision.ts';

/** A commit that was uploaded with a release. */
export interface ReleaseCommit extends CommitFacts {
  paths: string[];
}

interface NamedRelease {
  version: string;
  /** An uploaded commit, or a hash that its name ends in. */
  commit: string | null;
}

/** When an issue began or came back, and in which release. */
export interface Onset {
  at: number;
  release: NamedRelease | null;
  /** The releases before that one, the nearest first. */
  earlier: NamedRelease[];
  /** The commits that were uploaded with it and with no earlier release, newest first. */
  uploaded: ReleaseCommit[];
}

/** Where nothing says which commits are new, one this much older than the code that failed is no suspect. */
const ANCIENT = 90 * DAY;

/** Git and some SDKs keep times to the whole second. */
export const latestCause = ({ at }: Onset): number => at + SECOND;

/** The commits of a revision that no earlier release has. Where the relay knows none, the tag before it stands for one. */
export async function rangeOf(checkout: Checkout, onset: Onset, { sha, released }: Revision): Promise<Range> {
  const earlier = new Set<string>();
  for (const { commit, version } of onset.earlier) {
    const other = await resolveRevision(checkout, commit, version);
    // An earlier release with this very commit leaves it none of its own. One with a later commit was rolled back.
    if (other?.released && (other.sha === sha ? released : await isBeyond(checkout, sha, [other.sha])))
      earlier.add(other.sha);
  }
  const range = { sha, earlier: [...earlier], since: 0, until: latestCause(onset) };
  if (earlier.size > 0) return range;

  const tag = await previousTag(checkout, sha);
  if (tag && released) return { ...range, earlier: [tag] };
  const tip = released ? await timeOf(checkout, sha) : null;
  return { ...range, earlier: tag ? [tag] : [], since: (tip ?? onset.at) - ANCIENT };
}
