import type { Commit } from '../../essence/index.ts';
import type { ErrorEvent } from '../event/model.ts';
import type { Log } from '../log.ts';

/** A commit that was uploaded with a release. */
export interface ReleaseCommit extends Pick<Commit, 'sha' | 'message' | 'author' | 'at'> {
  paths: string[];
}

/** What is known of the code that an event ran. */
export interface Provenance {
  /** The project's checkout. */
  repo: string | null;
  /** The release's commit: an uploaded one, or a hash that its name ends in. */
  commit: string | null;
  /** Newest first. */
  commits: ReleaseCommit[];
}

/** An event set against the project's history. */
export interface Origin {
  event: ErrorEvent;
  commit: string | null;
  suspects: Commit[];
}

/** Names the commits that may be to blame for an event. */
export async function traceOrigin(
  event: ErrorEvent,
  { commit, commits }: Provenance,
  _log: Log,
): Promise<Origin> {
  const files = event.exceptions[0].frames.flatMap(({ inApp, file }) => (inApp && file ? file : []));
  const suspects = commits.flatMap(({ paths, ...suspect }) => {
    const file = paths.find((path) => files.includes(path));
    return file ? { ...suspect, url: null, file, line: null } : [];
  });
  return { event, commit, suspects };
}
