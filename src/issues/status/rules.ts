// Which releases hold a fix, which events show that it failed, and whether it holds. Pure.

import type { Traffic } from '../../../essence/model/fix.ts';
import { isDevelopment, mainEnvironments } from '../../releases/environment-names.ts';
import type { ReleaseInEnvironment, Timeline } from '../../releases/timeline.ts';
import { canRun, compareByName, runningIn } from '../../releases/timeline.ts';
import { longFormsOf } from '../../releases/versions.ts';
import type { Fix } from '../stored/fix.ts';
import { NEXT } from '../stored/fix.ts';

/** A bug that was still there would stay silent through this many due events once in 150 times. */
const EVENTS_DUE = 5;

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
    known: { deploy: lastId(timeline.deploys), sighting: lastId(timeline.reports) },
    before: [],
    unlisted: 0,
  };
  const { hasFix } = releasesSince(timeline, withShippedName(timeline, fix, reach));
  const before = timeline.reports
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

  // A deploy that is dated ahead of our clock counts as done.
  const running = runningIn(
    timeline,
    environment,
    (row) => row.at <= at || (row.by === 'deploy' && row.at > now),
  );
  if (running === null) return true;
  // An event that names no release is taken to come from the one that runs.
  if (!release) return fix.kind === 'plain' || hasFix({ release: running, environment });
  return compareByName(timeline, release, running) >= 0;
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

type Placed = Pick<ReleaseInEnvironment, 'release' | 'environment'>;

/** Questions about a release in an environment, set against the moment when the issue was resolved. */
function releasesSince(timeline: Timeline, fix: Fix) {
  const wasKnown = ({ by, id }: ReleaseInEnvironment): boolean =>
    id <= (by === 'deploy' ? fix.known.deploy : fix.known.sighting);
  const ranThen = new Map<string, string | null>();

  /** Whether it had not shipped yet. A release that only ran in development does not count as shipped. */
  function isFresh({ release, environment }: Placed): boolean {
    const arrivals = timeline.arrivals.get(release)?.filter(wasKnown) ?? [];
    return arrivals.every((row) => row.environment !== environment && isDevelopment(row.environment));
  }

  function hasFix({ release, environment }: Placed): boolean {
    if (!release) return fix.kind === 'plain';
    const isAtLeast = (other?: string | null): boolean =>
      !other || compareByName(timeline, release, other) >= 0;
    if (fix.release !== null && fix.release !== NEXT && isAtLeast(fix.release)) return true;
    if (fix.kind === 'named' || (fix.kind === 'next' && !isFresh({ release, environment }))) return false;
    if (!ranThen.has(environment)) ranThen.set(environment, runningIn(timeline, environment, wasKnown));
    return isAtLeast(ranThen.get(environment));
  }

  return { isFresh, hasFix };
}

/** Puts the name of the release that shipped in the place of `next`, or of a short form of that name. */
function withShippedName(timeline: Timeline, fix: Fix, reach: Reach): Fix {
  const { release: given } = fix;
  if (given === null || timeline.arrivals.has(given)) return fix;
  const { hasFix } = releasesSince(timeline, fix);
  const isLongForm = longFormsOf(given);
  const isMeant = (row: Placed): boolean =>
    given === NEXT ? canRun(timeline, row.release) && hasFix(row) : isLongForm(row.release);
  const [first] = [...timeline.deploys, ...timeline.reports]
    .filter((row) => counts(reach, row.environment) && isMeant(row))
    .map(({ release }) => ({ release, at: timeline.arrivals.get(release)?.[0]?.at ?? 0 }))
    .sort((a, b) => a.at - b.at);
  return first ? { ...fix, release: first.release } : fix;
}

/** Sets the rate in the releases that had it against what those with the fix have served. */
function measure(timeline: Timeline, fix: Fix, reach: Reach, late: LateEvent[]): Traffic | null {
  const homes = mainEnvironments(reach.environments);
  const { hasFix } = releasesSince(timeline, fix);
  const stillFails = ({ release, environment }: Placed): boolean =>
    late.some((event) => event.at > fix.at && event.release === release && event.environment === environment);
  const rows = timeline.reports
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
