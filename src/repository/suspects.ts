import type { Commit } from '../../essence/index.ts';
import type { EventFrame } from '../event/model.ts';
import { clearBest, fitsOf, indexByName } from './paths.ts';

/** A commit that was uploaded with a release. */
export interface ReleaseCommit extends Pick<Commit, 'sha' | 'message' | 'author' | 'at'> {
  paths: string[];
}

type Suspect = Omit<Commit, 'url'>;

const MAX_SUSPECTS = 5;

/** Orders commits that come nearest the fault first: the newest leads, and each is named once. */
export function rankSuspects(nearestFirst: Suspect[]): Suspect[] {
  const distinct = nearestFirst.filter(
    ({ sha }, index) => nearestFirst.findIndex((other) => other.sha === sha) === index,
  );
  const newestFirst = distinct.toSorted((a, b) => (b.at ?? 0) - (a.at ?? 0));
  // An essence shows two, and newer work on the callers must not push out the commit nearest the fault.
  return [...new Set([...newestFirst.slice(0, 1), ...distinct.slice(0, 1), ...newestFirst])].slice(
    0,
    MAX_SUSPECTS,
  );
}

/** The uploaded commits that touched the frames' files, in the frames' order. One without paths touched none. */
export function touching(commits: ReleaseCommit[], frames: EventFrame[]): Suspect[] {
  const paths = new Set(commits.flatMap((commit) => commit.paths));
  const index = indexByName([...paths].map((path) => ({ path })));
  const files = frames.flatMap((frame) => {
    const best = clearBest(fitsOf(frame, index));
    // With its deploy root unknown, a file at the top of the repository has only its base name to go by.
    const rootless = /^(?:[/~]|[a-z]:)/i.test(frame.file ?? '');
    return best && (best.firm || (best.whole && rootless)) ? best.file.path : [];
  });
  return [...new Set(files)].flatMap((file) =>
    commits
      .filter((commit) => commit.paths.includes(file))
      .slice(0, MAX_SUSPECTS)
      .map(({ sha, message, author, at }) => ({ sha, message, author, at, file, line: null })),
  );
}
