// Which releases hold a fix, which events show that it failed, and whether it holds. Pure.
import type { FixFacts, Traffic } from '../../../essence/model/fix.ts';
import {
  arrival,
  asOf,
  compareReleases,
  isCandidate,
  isDevelopment,
  mainEnvironments,
  runningIn,
  type Sighting,
  type Timeline,
  timelineOf,
} from '../../releases/timeline.ts';
import { isShortFor } from '../../releases/versions.ts';

/** In place of a version: the first release that ships from now on. */
export const NEXT = 'next';

/** A bug that was still there would stay silent through this many due events once in 150 times. */
const EVENTS_DUE = 5;

export interface Fix extends FixFacts {
  /** Whether it was resolved in a named release, in the next, or with no word of one. */
  kind: 'named' | 'next' | 'plain';
  at: number;
  /** Late events whose sources were too many to keep. */
  unlisted: number;
  /** The last deploy and sighting that had arrived by then. Their own dates come from other clocks. */
  known: { deploy: number; sighting: number };
  /** The traffic that had been served by then, in releases that count as fixed and yet had the issue. */
  before: Pick<Sighting, 'id' | 'sessions' | 'requests'>[];
}

/** Where an issue has happened. Environments are in lower case, and no release is the empty string. */
export interface Reach {
  environments: string[];
  /** These two are of its main environments. */
  releases: string[];
  events: number;
}

export interface LateEvent {
  environment: string;
  release: string;
  at: number;
}

/** The fix of an issue that is resolved at this moment, in `release` if one is given. */
export function newFix(
  timeline: Timeline,
  reach: Reach,
  { release, pr, at }: { release?: string; pr: string | null; at: number },
): Fix {
  const lastId = (rows: { id: number }[]): number => Math.max(0, ...rows.map(({ id }) => id));
  const homes = mainEnvironments(reach.environments);
  // A running release that never had the issue is taken to be the one that fixed it.
  const running = homes.map((environment) => runningIn(timeline, environment));
  const fix: Fix = {
    kind: release === undefined ? 'plain' : release === NEXT ? 'next' : 'named',
    release: release ?? running.find((version) => version && !reach.releases.includes(version)) ?? null,
    verdict: 'watching',
    pr,
    traffic: null,
    late: { events: 0, sources: [] },
    at,
    known: { deploy: lastId(timeline.deploys), sighting: lastId(timeline.sightings) },
    before: [],
    unlisted: 0,
  };
  const { hasFix } = releasesSince(timeline, withShippedName(timeline, fix, reach));
  const before = timeline.sightings
    .filter((row) => homes.includes(row.environment) && reach.releases.includes(row.release) && hasFix(row))
    .map(({ id, sessions, requests }) => ({ id, sessions, requests }));
  return judge(timeline, { ...fix, before }, reach, []);
}

/** Whether an event that arrived after the issue was resolved brings it back. */
export function reopens(
  timeline: Timeline,
  stored: Fix,
  reach: Reach,
  event: LateEvent,
  now: number,
): boolean {
  const { environment, release, at } = event;
  if (!counts(reach, environment)) return false;
  const fix = withShippedName(timeline, stored, reach);
  const { hasFix, isFresh } = releasesSince(timeline, fix);
  if (fix.kind !== 'plain' && release) return hasFix(event) && (at > fix.at || isFresh(event));
  if (at <= fix.at) return false;

  const running = runningIn(asOf(timeline, at, now), environment);
  if (running === null) return true;
  // An event that names no release is taken to come from the one that runs.
  if (!release) return fix.kind === 'plain' || hasFix({ release: running, environment });
  return compareReleases(timeline, release, running, environment) >= 0;
}

/** The fix once this event has reopened its issue. After a rollback to a release without it, it has not failed. */
export function afterReopening(timeline: Timeline, stored: Fix, reach: Reach, event: LateEvent): Fix {
  const fix = withShippedName(timeline, stored, reach);
  const rolledBack = event.release && fix.release && !releasesSince(timeline, fix).hasFix(event);
  return {
    ...fix,
    release: fix.release === NEXT ? event.release || null : fix.release,
    verdict: rolledBack ? 'undeployed' : 'failed',
    traffic: null,
    late: { events: 0, sources: [] },
  };
}

/** The fix of an issue that is still resolved, with the evidence as it now stands. */
export function judge(timeline: Timeline, stored: Fix, reach: Reach, late: LateEvent[]): Fix {
  const fix = withShippedName(timeline, stored, reach);
  const { hasFix } = releasesSince(timeline, fix);
  const runs =
    fix.release === null ||
    mainEnvironments(reach.environments).some((environment) => {
      const release = runningIn(timeline, environment);
      return release !== null && hasFix({ release, environment });
    });
  if (!runs) return { ...fix, verdict: 'undeployed', traffic: null };

  const traffic = measure(timeline, fix, reach, late);
  return { ...fix, verdict: (traffic?.expected ?? 0) >= EVENTS_DUE ? 'holding' : 'watching', traffic };
}

/** Development counts only for an issue that lives nowhere else. */
function counts({ environments }: Reach, environment: string): boolean {
  return !isDevelopment(environment) || environments.every(isDevelopment);
}

type Placed = Pick<Sighting, 'release' | 'environment'>;

/** Questions about a release in an environment, set against the moment when the issue was resolved. */
function releasesSince(timeline: Timeline, fix: Fix) {
  const then = timelineOf({
    releases: timeline.releases,
    deploys: timeline.deploys.filter(({ id }) => id <= fix.known.deploy),
    sightings: timeline.sightings.filter(({ id }) => id <= fix.known.sighting),
  });
  const ranThen = new Map<string, string | null>();

  /** Whether it was still to come. To have run on a laptop is not to have shipped. */
  function isFresh({ release, environment }: Placed): boolean {
    const arrivals = then.arrivals.get(release) ?? [];
    return arrivals.every((row) => row.environment !== environment && isDevelopment(row.environment));
  }

  function hasFix({ release, environment }: Placed): boolean {
    if (!release) return fix.kind === 'plain';
    const isAtLeast = (other?: string | null): boolean =>
      !other || compareReleases(timeline, release, other, environment) >= 0;
    if (fix.release !== null && fix.release !== NEXT && isAtLeast(fix.release)) return true;
    if (fix.kind === 'named' || (fix.kind === 'next' && !isFresh({ release, environment }))) return false;
    if (!ranThen.has(environment)) ranThen.set(environment, runningIn(then, environment));
    return isAtLeast(ranThen.get(environment));
  }

  return { isFresh, hasFix };
}

/** Puts the name of the release that shipped in the place of `next`, or of a short form of that name. */
function withShippedName(timeline: Timeline, fix: Fix, reach: Reach): Fix {
  const { release: given } = fix;
  if (given === null || timeline.arrivals.has(given)) return fix;
  const { hasFix } = releasesSince(timeline, fix);
  const isMeant = (row: Placed): boolean =>
    given === NEXT ? isCandidate(timeline, row.release) && hasFix(row) : isShortFor(given, row.release);
  const [first] = [...timeline.deploys, ...timeline.sightings]
    .filter((row) => counts(reach, row.environment) && isMeant(row))
    .map(({ release }) => ({ release, at: arrival(timeline, release) ?? 0 }))
    .sort((a, b) => a.at - b.at);
  return first ? { ...fix, release: first.release } : fix;
}

/** Sets the rate in the releases that had it against what those with the fix have served. */
function measure(timeline: Timeline, fix: Fix, reach: Reach, late: LateEvent[]): Traffic | null {
  const homes = mainEnvironments(reach.environments);
  const { hasFix } = releasesSince(timeline, fix);
  const stillFails = ({ release, environment }: Placed): boolean =>
    late.some((event) => event.at > fix.at && event.release === release && event.environment === environment);
  const rows = timeline.sightings
    .filter(({ environment }) => homes.includes(environment))
    .map((row) => ({ ...row, fixed: hasFix(row) && !stillFails(row) }));

  const measures = (['session', 'request'] as const).flatMap((unit) => {
    let [earlier, served] = [0, 0];
    for (const row of rows) {
      const total = row[`${unit}s`];
      const before = row.fixed ? (fix.before.find(({ id }) => id === row.id)?.[`${unit}s`] ?? 0) : total;
      if (reach.releases.includes(row.release)) earlier += before;
      served += total - before;
    }
    if (earlier === 0) return [];
    // One user's burst must not make a handful of sessions look like proof.
    const expected = (Math.min(reach.events, earlier) * served) / earlier;
    return { unit, served, expected: Math.floor(expected * 10) / 10 };
  });
  return measures.find(({ served }) => served > 0) ?? measures[0] ?? null;
}
