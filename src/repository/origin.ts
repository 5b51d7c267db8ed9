import { LRUCache } from 'lru-cache';
import { type Commit, faultFrame } from '../../essence/index.ts';
import type { ErrorEvent, EventFrame } from '../event/model.ts';
import type { Log } from '../log.ts';
import { HOUR, MINUTE } from '../time.ts';
import { blame } from './blame.ts';
import { openCheckout } from './checkout.ts';
import { type Located, locateFrames } from './frames.ts';
import { resolveRevision } from './revision.ts';
import { type ReleaseCommit, rankSuspects, touching } from './suspects.ts';

export type { ReleaseCommit };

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

/** What a checkout adds. Whatever git answered before a failure is kept. */
interface Findings {
  commit?: string;
  commitPage?: string | null;
  located?: Map<EventFrame, Located>;
  blamed?: Omit<Commit, 'url'>[];
}

const MAX_FRAMES = 40;
const CLOCK_SKEW = 5 * MINUTE;

const WARNINGS = {
  failed:
    'Git could not read the repository, so essences have less source and blame. Check that git is installed and that the folder is a full clone.',
  shallow:
    'The repository is a shallow clone, so older releases and blame are out of reach. Run git fetch --unshallow in it.',
  behind: "The repository lacks a release's commit, so source comes from its head. Run git fetch in it.",
};

const warned = new LRUCache<string, true>({ max: 1000, ttl: HOUR });

/** Gives an event's frames their source from the repository, and names the commits that may be to blame. */
export async function traceOrigin(
  event: ErrorEvent,
  { repo, commit, commits }: Provenance,
  log: Log,
): Promise<Origin> {
  const frames = nearestFirst(event);
  const found = repo === null ? {} : await consult(repo, commit, event, frames, log);
  const { located, blamed = [], commitPage } = found;

  const placed = (frame: EventFrame) => located?.get(frame)?.frame ?? frame;
  const leads =
    blamed.length > 0 ? blamed : touching(commits, frames.filter(({ inApp }) => inApp).map(placed));
  const restack = <T extends { frames: EventFrame[] }>(owner: T): T => ({
    ...owner,
    frames: owner.frames.map(placed),
  });
  const [reported, ...linked] = event.exceptions;
  return {
    event: {
      ...event,
      exceptions: [restack(reported), ...linked.map(restack)],
      threads: event.threads.map(restack),
    },
    commit: found.commit ?? commit,
    suspects: rankSuspects(leads).map((lead) => ({
      ...lead,
      url: commitPage ? commitPage + lead.sha : null,
    })),
  };
}

/** The frames worth a look: each exception's fault, then the app's, then the rest. */
function nearestFirst({ exceptions, threads }: ErrorEvent): EventFrame[] {
  // A group may have more members than there is room for, so only the chain's two ends come before the callers.
  const faults = exceptions.flatMap((exception) => faultFrame(exception) ?? []);
  const all = [...exceptions, ...threads].flatMap(({ frames }) => frames);
  const ordered = [
    ...faults.slice(0, 1),
    ...faults.slice(-1),
    ...faults.slice(1, 5),
    ...all.filter(({ inApp }) => inApp),
    ...all,
  ];
  return [...new Set(ordered)].filter(({ runtime, file }) => !runtime && file !== null).slice(0, MAX_FRAMES);
}

async function consult(
  repo: string,
  commit: string | null,
  { release, at }: ErrorEvent,
  frames: EventFrame[],
  log: Log,
): Promise<Findings> {
  function warn(kind: keyof typeof WARNINGS, error?: unknown): void {
    if (warned.has(kind + repo)) return;
    warned.set(kind + repo, true);
    log.warn({ repo, reason: error instanceof Error ? error.message : undefined }, WARNINGS[kind]);
  }

  const found: Findings = {};
  try {
    const checkout = await openCheckout(repo);
    found.commitPage = checkout.commitPage;
    const revision = await resolveRevision(checkout, commit, release);
    if (checkout.shallow) warn('shallow');
    else if (commit !== null && !revision?.released) warn('behind');
    if (revision?.released) found.commit = revision.sha;
    if (!revision || frames.length === 0) return found;

    found.located = await locateFrames(checkout, revision, frames);
    const places = [...found.located.values()].flatMap(({ frame, path, line }) =>
      frame.inApp && line !== null ? { path, line } : [],
    );
    const blamed = await blame(checkout, revision.sha, places, (error) => warn('failed', error));
    // With only line numbers to go by, the head's line may be the fix itself.
    const unconfirmed = !revision.released && !frames.some(({ source }) => source);
    found.blamed = blamed.filter((suspect) => !unconfirmed || (suspect.at ?? 0) <= at + CLOCK_SKEW);
  } catch (error) {
    warn('failed', error);
  }
  return found;
}
