// What runs where, and which of two releases is the newer. One read fetches the facts, and the rest is pure.
import type { Db } from '../store/store.ts';
import type { Row } from '../store/tables.ts';
import { ancestorsOf, findReleases, type Release } from './releases.ts';
import { compareVersions } from './versions.ts';

export type Sighting = Row<'sightings'>;

interface Deploy {
  id: number;
  /** In lower case. */
  environment: string;
  release: string;
  at: number;
}

export interface Timeline {
  /** By version. */
  releases: Map<string, Release>;
  /** The latest first. */
  deploys: Deploy[];
  sightings: Sighting[];
  /** The deploys and sightings of each version, the earliest deploy first and then the earliest sighting. */
  arrivals: Map<string, { environment: string; at: number }[]>;
}

/** Of each: releases, deploys and sightings. Older ones no longer say what runs. */
const MOST_READ = 300;

/** A project's recent releases, and any that `versions` name. */
export async function readTimeline(
  db: Db,
  projectId: number,
  versions: (string | null)[] = [],
): Promise<Timeline> {
  const recent = await db
    .selectFrom('releases')
    .selectAll()
    .where('project_id', '=', projectId)
    .orderBy('id', 'desc')
    .limit(MOST_READ)
    .execute();
  const sightings = await db
    .selectFrom('sightings')
    .selectAll()
    .where('project_id', '=', projectId)
    .orderBy('received_at', 'desc')
    .limit(MOST_READ)
    .execute();
  const rows = await db
    .selectFrom('changes')
    .innerJoin('releases', 'releases.id', 'changes.release_id')
    .select(['changes.id', 'environment', 'version as release', 'at'])
    .where('changes.project_id', '=', projectId)
    .orderBy('at', 'desc')
    .orderBy('changes.id', 'desc')
    .limit(MOST_READ)
    .execute();
  const deploys = rows.map((row) => ({ ...row, environment: row.environment?.toLowerCase() ?? '' }));

  const releases = new Map(recent.map((release) => [release.version, release]));
  const named = [...versions, ...[...sightings, ...deploys].map(({ release }) => release)];
  const missing = named.filter((version) => version && !releases.has(version));
  for (const entry of await findReleases(db, projectId, missing)) releases.set(...entry);
  return timelineOf({ releases, deploys, sightings });
}

export function timelineOf({ releases, deploys, sightings }: Omit<Timeline, 'arrivals'>): Timeline {
  const seen = sightings.map((row) => ({ ...row, at: row.first_seen })).sort((a, b) => a.at - b.at);
  const arrivals: Timeline['arrivals'] = new Map();
  for (const row of [...deploys.toReversed(), ...seen])
    arrivals.get(row.release)?.push(row) ?? arrivals.set(row.release, [row]);
  return { releases, deploys, sightings, arrivals };
}

/** Negative when `a` is the older: by git ancestry, else by version, else by which reached the environment first. */
export function compareReleases(timeline: Timeline, a: string, b: string, environment?: string): number {
  if (a === b) return 0;
  const [first, second] = [timeline.releases.get(a), timeline.releases.get(b)];
  const stated = (first && second && compareAncestry(first, second)) || compareVersions(a, b);
  if (stated !== null) return stated;

  const [firstHere, secondHere] = [arrival(timeline, a, environment), arrival(timeline, b, environment)];
  const [firstAt, secondAt] =
    firstHere && secondHere ? [firstHere, secondHere] : [arrival(timeline, a), arrival(timeline, b)];
  // One that has reached no environment is still to come.
  if (firstAt !== secondAt) return (firstAt ?? Infinity) > (secondAt ?? Infinity) ? 1 : -1;
  return (first?.id ?? Infinity) > (second?.id ?? Infinity) ? 1 : -1;
}

function compareAncestry(a: Release, b: Release): number {
  return Number(ancestorsOf(a).includes(b.id)) - Number(ancestorsOf(b).includes(a.id));
}

/** When a release was first deployed, or else first seen: in one environment, or in any. */
export function arrival(timeline: Timeline, version: string, environment?: string): number | undefined {
  const wanted = environment?.toLowerCase();
  return timeline.arrivals.get(version)?.find((row) => wanted === undefined || row.environment === wanted)
    ?.at;
}

/** The release of the environment's latest deploy, else the newest that was seen there. */
export function runningIn(timeline: Timeline, environment: string): string | null {
  const here = (row: Deploy | Sighting): boolean => row.environment === environment.toLowerCase();
  const seen = timeline.sightings.filter((row) => here(row) && isCandidate(timeline, row.release));
  return (
    timeline.deploys.find(here)?.release ??
    newest(
      timeline,
      seen.map(({ release }) => release),
      environment,
    )
  );
}

/** Any sender can make up a release, so in a project that records deploys only a deployed one can be running. */
export function isCandidate({ deploys, releases }: Timeline, version: string): boolean {
  return deploys.length === 0 ? version !== '' : Boolean(releases.get(version)?.deployed_at);
}

/** What runs in the given environment, or else where the project's users are. */
export function latestRelease(timeline: Timeline, environment?: string): string | null {
  if (environment !== undefined) return runningIn(timeline, environment);
  const deployed = mainEnvironments(timeline.deploys.map(({ environment }) => environment));
  const running = mainEnvironments(environmentsOf(timeline)).flatMap(
    (name) => runningIn(timeline, name) ?? [],
  );
  return (
    timeline.deploys.find(({ environment }) => deployed.includes(environment))?.release ??
    newest(timeline, running.length > 0 ? running : [...timeline.releases.keys()])
  );
}

export function environmentsOf({ deploys, sightings }: Timeline): string[] {
  return [...new Set([...deploys, ...sightings].map(({ environment }) => environment))];
}

export function isDevelopment(environment: string): boolean {
  return environment.toLowerCase() === 'development';
}

/** `production`, `prod-eu` or `vercel-production`, and not `pre-prod`. */
export function isProduction(environment: string): boolean {
  return /(?<![a-z]|pre.|non.)(?:prod|production|prd|live)(?![a-z])/i.test(environment);
}

/** Of these environments, the production ones if there are any, else all but development, else that one. */
export function mainEnvironments(environments: string[]): string[] {
  const tiers = [environments.filter(isProduction), environments.filter((name) => !isDevelopment(name))];
  return tiers.find((tier) => tier.length > 0) ?? environments;
}

/** The timeline as it was at a moment. A deploy that is dated ahead of our clock counts as done. */
export function asOf({ releases, deploys, sightings }: Timeline, moment: number, now: number): Timeline {
  return timelineOf({
    releases,
    deploys: deploys.filter(({ at }) => at <= moment || at > now),
    sightings: sightings.filter(({ first_seen }) => first_seen <= moment),
  });
}

function newest(timeline: Timeline, versions: string[], environment?: string): string | null {
  if (versions.length === 0) return null;
  return versions.reduce((a, b) => (compareReleases(timeline, a, b, environment) >= 0 ? a : b));
}
