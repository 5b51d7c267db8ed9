import { LRUCache } from 'lru-cache';
import type { PathMapping } from '../../../api/projects.ts';
import type { Commit, SourceGap } from '../../../essence/model/facts.ts';
import { faultFrame, underlying } from '../../../essence/model/stack.ts';
import type { ErrorEvent, EventFrame } from '../../event/model.ts';
import type { Log } from '../../log.ts';
import { HOUR } from '../../time.ts';
import { type Checkout, openCheckout } from './checkout.ts';
import { type Located, locateAgain, locateFrames } from './frames.ts';
import { latestCause, type Onset, rangeOf } from './onset.ts';
import { resolveRevision } from './revision.ts';
import { type Findings, findSuspects, leadsByPath, type Suspect } from './suspects.ts';

/** A project's repository, as this relay reads it. */
export interface Repository {
  folder: string;
  pathMappings: PathMapping[];
}

/** What is known of the code that an event ran. */
export interface Provenance {
  repository: Repository | null;
  /** The commit of the event's release: an uploaded one, or a hash that its name ends in. */
  commit: string | null;
  onset: Onset;
}

/** An event set against the project's history. */
export interface Origin {
  event: ErrorEvent;
  commit: string | null;
  suspects: Commit[];
  leads?: Commit[];
  unchangedSince?: number;
  /** Source or suspects came from the checkout's head, because a release's commit is unknown. */
  fromHead?: boolean;
  /** What the repository lacked. New commits may bring it. */
  gap?: SourceGap;
}

const MAX_FRAMES = 40;

const WARNINGS = {
  failed:
    'Git could not read the repository, so essences have less source and blame. Check that git is installed and that the folder is a full clone.',
  shallow:
    'The repository is a shallow clone, so older releases and blame are out of reach. Run git fetch --unshallow in it.',
};

const warned = new LRUCache<string, true>({ max: 1000, ttl: HOUR });

/** Gives an event's frames their source from the repository, and names the commit that is to blame, if that is clear. */
export async function traceOrigin(sent: ErrorEvent, provenance: Provenance, log: Log): Promise<Origin> {
  const { repository, onset } = provenance;
  function warn(kind: keyof typeof WARNINGS, error?: unknown): void {
    const repo = repository?.folder;
    if (warned.has(kind + repo)) return;
    warned.set(kind + repo, true);
    log.warn({ repo, reason: error instanceof Error ? error.message : undefined }, WARNINGS[kind]);
  }

  // Whatever git answered before a failure is kept.
  const origin: Origin = { event: sent, commit: provenance.commit, suspects: [] };
  const found: Findings = { suspects: [], leads: [] };
  let checkout: Checkout | undefined;
  if (repository) {
    try {
      checkout = await openCheckout(repository.folder);
      if (checkout.shallow) warn('shallow');
      await readOrigin(checkout, repository.pathMappings, provenance, origin, found);
    } catch (error) {
      warn('failed', error);
      origin.gap = 'no-git';
    }
  }

  if (found.suspects.length + found.leads.length === 0 && (origin.gap || checkout?.shallow !== false)) {
    const uploaded = onset.uploaded.filter(({ at }) => (at ?? 0) <= latestCause(onset));
    found.leads = leadsByPath(
      uploaded,
      nearestFirst(origin.event).filter(({ inApp }) => inApp),
    );
    // Without a repository no more can be known than that one commit alone changed the failing file.
    if (!repository && found.leads.filter(({ why }) => why === 'same file').length === 1)
      found.suspects = found.leads.splice(0, 1);
  }
  const page = checkout?.commitPage;
  const linked = (commit: Suspect): Commit => ({ ...commit, url: page ? page + commit.sha : null });
  return { ...origin, ...found, suspects: found.suspects.map(linked), leads: found.leads.map(linked) };
}

/** Fills in `origin` and `found` as git answers. */
async function readOrigin(
  checkout: Checkout,
  mappings: PathMapping[],
  { commit, onset }: Provenance,
  origin: Origin,
  found: Findings,
): Promise<void> {
  const sent = origin.event;
  const revision = await resolveRevision(checkout, commit, sent.release);
  if (!revision) {
    origin.gap = 'no-commit';
    return;
  }
  const frames = nearestFirst(sent);
  const located = await locateFrames(checkout, revision, frames, mappings);
  const event = replaceFrames(sent, (frame) => located.get(frame)?.frame ?? frame);
  const placed = new Map<EventFrame | undefined, Located>(
    [...located.values()].map((one) => [one.frame, one]),
  );

  const reported = faultFrame(event.exceptions[0]);
  const seen = placed.get(reported);
  const isMissing = sent.release !== null && !revision.released;
  origin.event = event;
  origin.gap = gapOf(reported, seen, isMissing);
  if (revision.released) origin.commit = revision.sha;
  origin.fromHead =
    !revision.released && [...located].some(([one, { frame }]) => frame.source !== one.source);

  const first =
    (await resolveRevision(checkout, onset.release?.commit ?? null, onset.release?.version ?? null)) ??
    revision;
  if (!first.released && onset.release) {
    origin.gap ??= 'no-commit';
    // The head is not what ran, and the commit that is to blame may not even be here.
    if (onset.release.commit !== null) return;
  }
  const atFirst: Map<EventFrame | undefined, Located> =
    first.sha === revision.sha ? placed : await locateAgain(checkout, first.sha, [...located.values()]);
  const chain = [...underlying(event).slice(0, 1), event.exceptions[0]];
  const fault = atFirst.get(chain.map(faultFrame).find((frame) => frame?.inApp) ?? reported);
  if (!fault) return;
  const callers = [...atFirst.values()].filter((one) => one !== fault && one.frame.inApp);
  await findSuspects(checkout, await rangeOf(checkout, onset, first), fault, callers, found);
  origin.fromHead ||= !first.released && found.suspects.length > 0;
}

function gapOf(
  fault: EventFrame | undefined,
  seen: Located | undefined,
  lacksCommit: boolean,
): SourceGap | undefined {
  if (!seen && fault?.inApp && !fault.unmapped && !fault.unresolved) return 'no-file';
  if (lacksCommit) return 'no-commit';
  return seen && !seen.frame.verified && !seen.frame.compiled ? 'no-line' : undefined;
}

function replaceFrames(event: ErrorEvent, replace: (frame: EventFrame) => EventFrame): ErrorEvent {
  const restack = <T extends { frames: EventFrame[] }>(owner: T): T => ({
    ...owner,
    frames: owner.frames.map(replace),
  });
  const [reported, ...linked] = event.exceptions;
  return {
    ...event,
    exceptions: [restack(reported), ...linked.map(restack)],
    threads: event.threads.map(restack),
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
