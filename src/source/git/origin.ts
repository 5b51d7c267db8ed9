import { LRUCache } from 'lru-cache';
import type { Commit } from '../../../essence/model/facts.ts';
import { faultFrame } from '../../../essence/model/stack.ts';
import type { ErrorEvent, EventFrame } from '../../event/model.ts';
import type { Log } from '../../log.ts';
import { HOUR } from '../../time.ts';
import { type Checkout, openCheckout } from './checkout.ts';
import { locateFrames } from './frames.ts';
import { findSuspects, type Onset, precedes } from './onset.ts';
import { type Revision, resolveRevision } from './revision.ts';
import { type Suspect, touching } from './suspects.ts';

/** What is known of the code that an event ran. */
export interface Provenance {
  /** The project's checkout. */
  repo: string | null;
  /** The commit of the event's release: an uploaded one, or a hash that its name ends in. */
  commit: string | null;
  onset: Onset;
}

/** An event set against the project's history. */
export interface Origin {
  event: ErrorEvent;
  commit: string | null;
  suspects: Commit[];
  /** Source or suspects came from the checkout's head, because a release's commit is unknown. */
  fromHead?: boolean;
}

const MAX_FRAMES = 40;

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
  sent: ErrorEvent,
  { repo, commit, onset }: Provenance,
  log: Log,
): Promise<Origin> {
  function warn(kind: keyof typeof WARNINGS, error?: unknown): void {
    if (warned.has(kind + repo)) return;
    warned.set(kind + repo, true);
    log.warn({ repo, reason: error instanceof Error ? error.message : undefined }, WARNINGS[kind]);
  }

  // Whatever git answered before a failure is kept.
  const origin: Origin = { event: sent, commit, suspects: [] };
  let checkout: Checkout | undefined;
  let fromGit: Suspect[] | undefined;
  try {
    checkout = repo === null ? undefined : await openCheckout(repo);
    const revision = checkout && (await resolveRevision(checkout, commit, sent.release));
    if (checkout?.shallow) warn('shallow');
    else if (checkout && commit !== null && !revision?.released) warn('behind');
    if (checkout && revision) {
      if (revision.released) origin.commit = revision.sha;
      Object.assign(origin, await withSource(checkout, revision, sent));
      const { event } = origin;
      const { suspects, released } = await findSuspects(
        checkout,
        onset,
        event,
        appFrames(event),
        revision,
        (error) => warn('failed', error),
      );
      // A release's uploaded commits know more than a head that is not the release's, or than a history that is cut off.
      const uploadsKnowMore =
        onset.uploaded.length > 0 && (!released || (checkout.shallow && suspects.length === 0));
      if (!uploadsKnowMore) fromGit = suspects;
      origin.fromHead ||= !released && (fromGit?.length ?? 0) > 0;
    }
  } catch (error) {
    warn('failed', error);
  }

  const suspects = fromGit ?? touching(onset.uploaded.filter(precedes(onset)), appFrames(origin.event));
  const page = checkout?.commitPage;
  return {
    ...origin,
    suspects: suspects.map((suspect) => ({ ...suspect, url: page ? page + suspect.sha : null })),
  };
}

async function withSource(
  checkout: Checkout,
  revision: Revision,
  event: ErrorEvent,
): Promise<Pick<Origin, 'event' | 'fromHead'>> {
  const frames = nearestFirst(event);
  if (frames.length === 0) return { event };
  const located = await locateFrames(checkout, revision, frames);
  const restack = <T extends { frames: EventFrame[] }>(owner: T): T => ({
    ...owner,
    frames: owner.frames.map((frame) => located.get(frame)?.frame ?? frame),
  });
  const [reported, ...linked] = event.exceptions;
  return {
    event: {
      ...event,
      exceptions: [restack(reported), ...linked.map(restack)],
      threads: event.threads.map(restack),
    },
    fromHead: !revision.released && [...located].some(([sent, { frame }]) => frame.source !== sent.source),
  };
}

function appFrames(event: ErrorEvent): EventFrame[] {
  return nearestFirst(event).filter(({ inApp }) => inApp);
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
