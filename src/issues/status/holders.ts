// Which releases hold a fix. Pure. Two principles decide: a release that had the bug does not come to hold the fix by
// having a higher number, and what a sender says never outranks what a token or git said.

import { mainEnvironments, STAGES, stageOf } from '../../releases/environment-names.ts';
import type { ReleaseInEnvironment, Timeline } from '../../releases/timeline.ts';
import {
  canRun,
  compareByName,
  deployedIn,
  newest,
  oldest,
  runningIn,
  seenIn,
} from '../../releases/timeline.ts';
import { believableAmong, longFormsOf } from '../../releases/versions.ts';
import type { Fix } from '../stored/fix.ts';
import { NEXT } from '../stored/fix.ts';
import type { Reach } from './reach.ts';

export type Placed = Pick<ReleaseInEnvironment, 'release' | 'environment'>;

/** Questions about a release in an environment, set against the moment when the issue was resolved. */
export function holdersOf(timeline: Timeline, fix: Fix, reach: Reach) {
  const homes = mainEnvironments(reach.environments);
  const earlier = reach.scopes.filter(({ first_seen }) => first_seen <= fix.at);
  const isAtLeast = (release: string, other: string | null): boolean =>
    other === null || compareByName(timeline, release, other) >= 0;
  const wasKnown = ({ by, id }: ReleaseInEnvironment): boolean =>
    id <= (by === 'deploy' ? fix.known.deploy : fix.known.sighting);
  /** An event's date is its sender's word, so a release that the relay learnt of later is new whatever its dates. */
  const existed = (release: string): boolean =>
    (timeline.releases.get(release)?.id ?? 0) <= (fix.known.release ?? Infinity);

  /** A bug can come back where its users are, and in any other shared environment that had it. */
  const counts = (environment: string): boolean =>
    homes.includes(environment) ||
    (stageOf(environment) >= STAGES.shared && earlier.some((scope) => scope.environment === environment));

  const buggyIn = perEnvironment((environment) => {
    const scopes = earlier.filter((scope) => [environment, ...homes].includes(scope.environment));
    return new Set(scopes.map(({ release }) => release).filter((release) => release && existed(release)));
  });

  /** Not if it was deployed since the issue was resolved, or after the fix's release: a token then says that it is newer. */
  function hadBug({ release, environment }: Placed): boolean {
    if (!buggyIn(environment).has(release)) return false;
    const lastDeploy = (version: string | null) =>
      timeline.deploys.find((row) => row.environment === environment && row.release === version);
    const [own, fixed] = [lastDeploy(release), lastDeploy(fix.release)];
    return !own || (wasKnown(own) && !(fixed && fixed.at < own.at));
  }

  /** Whether it had not shipped yet. A preview or a laptop's build does not count as shipped. */
  function isFresh({ release, environment }: Placed): boolean {
    if (existed(release) && (timeline.releases.get(release)?.live_at ?? Infinity) <= fix.at) return false;
    const arrivals = timeline.arrivals.get(release)?.filter(wasKnown) ?? [];
    return arrivals.every(
      (row) => row.environment !== environment && stageOf(row.environment) < STAGES.shared,
    );
  }

  /** The release before which all are old, as far as was `known`. A token's word comes first. */
  function firstCurrent(environment: string, known = wasKnown): string | null {
    const vouched = seenIn(timeline, environment, known).filter(
      ({ release }) => timeline.releases.get(release)?.registered && canRun(timeline, release),
    );
    return (
      deployedIn(timeline, environment, known) ?? newest(timeline, namesOf(vouched)) ?? bySenders(environment)
    );
  }

  /** The highest number may be made up, so this is the newest believable release with the bug, or the busiest if older. */
  const bySenders = perEnvironment((environment) => {
    const seen = seenIn(timeline, environment, wasKnown);
    const buggy = newest(timeline, [...buggyIn(environment)].filter(believableAmong(namesOf(seen))));
    const most = Math.max(...seen.map(({ sessions, requests }) => sessions + requests));
    if (most <= 0 && fix.kind === 'plain') return buggy;
    const busiest = namesOf(seen.filter(({ sessions, requests }) => sessions + requests === most));
    return oldest(timeline, buggy === null ? busiest : [...busiest, buggy]);
  });

  const beforeNext = perEnvironment(firstCurrent);
  const ranThen = perEnvironment((environment) => runningIn(timeline, environment, wasKnown));

  function holds(placed: Placed): boolean {
    const { release, environment } = placed;
    if (fix.kind === 'plain')
      return (
        !release ||
        isAtLeast(release, ranThen(environment)) ||
        (!!fix.release && isAtLeast(release, fix.release))
      );
    if (release === fix.release) return true;
    if (!release || hadBug(placed)) return false;
    if (fix.release !== NEXT && isAtLeast(release, fix.release)) return true;
    if (fix.after) return !isAtLeast(fix.after, release);
    return fix.kind === 'next' && isFresh(placed) && isAtLeast(release, beforeNext(environment));
  }

  return { homes, counts, hadBug, isFresh, isAtLeast, firstCurrent, wasKnown, holds };
}

/** Puts the name of the release that shipped in the place of `next`, of a commit, or of a short form of that name. */
export function withShippedName(timeline: Timeline, fix: Fix, reach: Reach): Fix {
  const { release: given } = fix;
  if (given === null || timeline.arrivals.has(given) || timeline.releases.get(given)?.deployed_at) return fix;
  const carrier = timeline.carriers.get(given);
  if (carrier) return { ...fix, release: carrier };

  const { counts, holds } = holdersOf(timeline, fix, reach);
  const isLongForm = longFormsOf(given);
  const isMeant = (row: Placed): boolean =>
    given === NEXT
      ? canRun(timeline, row.release) && counts(row.environment) && holds(row)
      : isLongForm(row.release);
  const [first] = [...timeline.deploys, ...timeline.reports]
    .filter(isMeant)
    .map(({ release }) => ({ release, at: timeline.arrivals.get(release)?.[0]?.at ?? 0 }))
    .sort((a, b) => a.at - b.at);
  return first ? { ...fix, release: first.release } : fix;
}

const namesOf = (rows: Placed[]): string[] => rows.map(({ release }) => release);

function perEnvironment<T>(find: (environment: string) => T): (environment: string) => T {
  const found = new Map<string, T>();
  return (environment) => {
    if (!found.has(environment)) found.set(environment, find(environment));
    return found.get(environment) as T;
  };
}
