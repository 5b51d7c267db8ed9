// Which events bring a resolved issue back, and whether its fix holds. Pure.

import type { Traffic } from '../../../essence/model/fix.ts';
import { mainEnvironments } from '../../releases/environment-names.ts';
import type { ReleaseInEnvironment, Timeline } from '../../releases/timeline.ts';
import { canRun, DEPLOYS_READ, deployedIn, runningIn, seenIn } from '../../releases/timeline.ts';
import type { Fix } from '../stored/fix.ts';
import { NEXT } from '../stored/fix.ts';
import { holdersOf, type Placed, withShippedName } from './holders.ts';
import type { Reach } from './reach.ts';

/** A bug that was still there would stay silent through this many due events once in 150 times. */
const EVENTS_DUE = 5;

export interface LateEvent extends Placed {
  at: number;
}

/** The fix of an issue that is resolved at this moment, in `release` if one is given. */
export function newFix(
  timeline: Timeline,
  reach: Reach,
  { release, after, pr, at }: Pick<Fix, 'after' | 'pr' | 'at'> & { release?: string },
): Fix {
  const lastId = (rows: { id: number }[]): number => rows.reduce((last, { id }) => Math.max(last, id), 0);
  const homes = mainEnvironments(reach.environments);
  // A running release that never had the issue is taken to be the one that fixed it.
  const running = release === undefined ? homes.map((environment) => runningIn(timeline, environment)) : [];
  const fix: Fix = {
    kind: release === undefined ? 'plain' : release === NEXT ? 'next' : 'named',
    release: release ?? running.find((version) => version && !reach.releases.has(version)) ?? null,
    after,
    verdict: 'watching',
    pr,
    traffic: null,
    late: { events: 0, sources: [] },
    at,
    known: {
      deploy: lastId(timeline.deploys),
      sighting: lastId(timeline.reports),
      release: lastId([...timeline.releases.values()]),
    },
    before: [],
    unlisted: 0,
  };
  const { holds } = holdersOf(timeline, withShippedName(timeline, fix, reach), reach);
  const before = timeline.reports
    .filter((row) => homes.includes(row.environment) && reach.releases.has(row.release) && holds(row))
    .map(({ id, sessions, requests }) => ({ id, sessions, requests }));
  return judge(timeline, { ...fix, before }, reach, []);
}

/** The first of the events that arrived after the issue was resolved to bring it back. */
export function findReopening<Event extends LateEvent>(
  timeline: Timeline,
  stored: Fix,
  reach: Reach,
  late: Event[],
  now: number,
): Event | undefined {
  const fix = withShippedName(timeline, stored, reach);
  const { homes, counts, hadBug, isFresh, isAtLeast, firstCurrent, wasKnown, holds } = holdersOf(
    timeline,
    fix,
    reach,
  );

  return late.find((event) => {
    const { environment, release, at } = event;
    if (!counts(environment)) return false;
    if (at <= fix.at && !(fix.kind !== 'plain' && release && isFresh(event))) return false;
    // A deploy that is dated ahead of our clock counts as done.
    const byThen = (row: ReleaseInEnvironment): boolean =>
      row.at <= at || (row.by === 'deploy' && row.at > now);
    const here = timeline.deploys.filter((row) => row.environment === environment);
    const deploys = here.filter(byThen);
    const deployed = deploys[0]?.release;
    if (release && fix.kind !== 'plain' && holds(event)) return true;
    // The timeline no longer reaches back to this event, which was judged while it did.
    if (!deployed && here.length === DEPLOYS_READ) return false;

    // Without a release, resolving says that whatever runs is fixed.
    if (fix.kind === 'plain') {
      if (!release || release === deployed) return true;
      return isAtLeast(release, firstCurrent(environment, byThen)) && !(deployed && hadBug(event));
    }

    // An event that names no release is taken to come from the one that runs.
    const source = release || runningIn(timeline, environment, byThen);
    if (source === null || holds({ release: source, environment })) return true;

    // A rollback, or another branch, has taken the fix away from users.
    const sinceResolved = deploys.filter((row) => !wasKnown(row) || row === deploys.find(wasKnown));
    return source === deployed && homes.includes(environment) && sinceResolved.some(holds);
  });
}

/** The fix once this event has reopened its issue. After a rollback to a release without it, it has not failed. */
export function afterReopening(timeline: Timeline, stored: Fix, reach: Reach, event: LateEvent): Fix {
  const fix = withShippedName(timeline, stored, reach);
  const { holds, isAtLeast } = holdersOf(timeline, fix, reach);
  const source = event.release || deployedIn(timeline, event.environment);
  const rolledBack =
    fix.release !== null &&
    source !== null &&
    !holds({ ...event, release: source }) &&
    deployedIn(timeline, event.environment) !== null;
  // The release that the relay took for the fix may be one that a sender made up.
  const mistaken =
    fix.release === NEXT ||
    (fix.kind !== 'named' && source && !rolledBack && !isAtLeast(source, fix.release));
  return {
    ...fix,
    release: mistaken ? (fix.kind === 'next' ? source : null) : fix.release,
    verdict: rolledBack ? 'undeployed' : 'failed',
    traffic: null,
    late: { events: 0, sources: [] },
  };
}

/** The fix of an issue that is still resolved, with the evidence as it now stands. */
export function judge(timeline: Timeline, stored: Fix, reach: Reach, late: LateEvent[]): Fix {
  const fix = withShippedName(timeline, stored, reach);
  const { homes, holds } = holdersOf(timeline, fix, reach);
  const runsIn = (environment: string): boolean => {
    const release = deployedIn(timeline, environment);
    return release === null
      ? seenIn(timeline, environment).some((row) => canRun(timeline, row.release) && holds(row))
      : holds({ release, environment });
  };
  if (fix.release !== null && !homes.some(runsIn)) return { ...fix, verdict: 'undeployed', traffic: null };

  const traffic = measure(timeline, fix, reach, late);
  return { ...fix, verdict: (traffic?.expected ?? 0) >= EVENTS_DUE ? 'holding' : 'watching', traffic };
}

/** Sets the rate in the releases that had it against what those with the fix have served. */
function measure(timeline: Timeline, fix: Fix, reach: Reach, late: LateEvent[]): Traffic | null {
  const { homes, holds } = holdersOf(timeline, fix, reach);
  const stillFails = ({ release, environment }: Placed): boolean =>
    late.some((event) => event.at > fix.at && event.release === release && event.environment === environment);
  const rows = timeline.reports
    .filter(({ environment }) => homes.includes(environment))
    .map((row) => ({ ...row, fixed: holds(row) && !stillFails(row) }));

  const measures = (['session', 'request'] as const).flatMap((unit) => {
    let [earlier, served] = [0, 0];
    for (const row of rows) {
      const total = row[`${unit}s`];
      const before = row.fixed ? (fix.before.find(({ id }) => id === row.id)?.[`${unit}s`] ?? 0) : total;
      if (reach.releases.has(row.release)) earlier += before;
      served += total - before;
    }
    if (earlier === 0) return [];
    // One user's burst must not make a handful of sessions look like proof.
    const expected = (Math.min(reach.events, earlier) * served) / earlier;
    return { unit, served, expected: Math.floor(expected * 10) / 10 };
  });
  return measures.find(({ served }) => served > 0) ?? measures[0] ?? null;
}
