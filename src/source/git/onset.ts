// Finds, in git, the commits that may have begun an issue.
import { faultFrame } from '../../../essence/model/stack.ts';
import type { ErrorEvent, EventFrame } from '../../event/model.ts';
import { DAY, SECOND } from '../../time.ts';
import { blame } from './blame.ts';
import type { Checkout } from './checkout.ts';
import { locateFrames } from './frames.ts';
import { type CommitFacts, commitsUpTo, readCommits, readDiffs, withoutDescendants } from './history.ts';
import { type Revision, resolveRevision } from './revision.ts';
import { importLines, type ReleaseCommit, rankSuspects, type Site, type Suspect } from './suspects.ts';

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

/** Where no earlier release says which commits are new, one this much older than the code that failed is no suspect. */
const ANCIENT = 90 * DAY;

/** Git and some SDKs keep times to the whole second. */
export const precedes =
  ({ at }: Onset) =>
  (commit: CommitFacts): boolean =>
    (commit.at ?? 0) <= at + SECOND;

/** `frames` are the event's in-app ones, nearest the fault first, as they were found at the revision `found`. */
export async function findSuspects(
  checkout: Checkout,
  onset: Onset,
  event: ErrorEvent,
  frames: EventFrame[],
  found: Revision,
  onFailure: (error: unknown) => void,
): Promise<{ suspects: Suspect[]; released: boolean }> {
  const revision =
    (await resolveRevision(checkout, onset.release?.commit ?? null, onset.release?.version ?? null)) ?? found;
  const { sha, released } = revision;
  const commits = (await ownCommits(checkout, onset, revision)).filter(precedes(onset));
  if (commits.length === 0) return { suspects: [], released };

  // At another commit than the event's own, a line is found by its text and not by its number.
  const located = await locateFrames(
    checkout,
    { sha, released: found.released && sha === found.sha },
    frames,
  );
  const faults = new Set(event.exceptions.map(faultFrame));
  const sites = [...located].map(
    ([frame, { path, line, lines }]): Site => ({
      path,
      line: line ?? 0,
      fault: faults.has(frame),
      text: lines[(line ?? 0) - 1] ?? '',
      imports: importLines(lines),
    }),
  );
  if (sites.length === 0) return { suspects: [], released };

  for (const [site, commit] of await blame(
    checkout,
    sha,
    sites.filter(({ line }) => line > 0),
    onFailure,
  ))
    site.blamed = commit;
  const diffs = await readDiffs(
    checkout,
    commits.map((commit) => commit.sha),
  ).catch((error) => void onFailure(error));
  return { suspects: rankSuspects(commits, diffs ?? new Map(), sites, checkout.prefix), released };
}

/** The commits of a revision that no earlier release has. Without such a release, its recent ones. */
async function ownCommits(
  checkout: Checkout,
  onset: Onset,
  { sha, released }: Revision,
): Promise<CommitFacts[]> {
  const before: string[] = [];
  for (const { commit, version } of onset.earlier) {
    const revision = await resolveRevision(checkout, commit, version);
    if (revision?.released) before.push(revision.sha);
  }
  // An earlier release with this very commit leaves it none of its own. One with a later commit was rolled back.
  const earlier = before.includes(sha) && released ? [sha] : await withoutDescendants(checkout, sha, before);
  const commits = await readCommits(checkout, await commitsUpTo(checkout, sha, earlier));
  if (earlier.length > 0) return commits;

  const [tip] = released ? await readCommits(checkout, [sha]) : [];
  return commits.filter(({ at }) => (at ?? 0) >= (tip?.at ?? onset.at) - ANCIENT);
}
