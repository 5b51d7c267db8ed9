// When each release of a project reached each environment. One read fetches the facts, and the rest is pure.

import { sql } from 'kysely';
import type { Db } from '../store/dialect.ts';
import type { Row } from '../store/schema.ts';
import { compareReleases } from './order.ts';
import type { Release } from './releases.ts';
import { findReleases } from './releases.ts';

/** A deploy of a release to an environment, or the first report of it from there. */
export interface ReleaseInEnvironment {
  by: 'deploy' | 'report';
  id: number;
  /** In lower case. */
  environment: string;
  release: string;
  at: number;
}

type Reported = ReleaseInEnvironment & Pick<Row<'release_environments'>, 'sessions' | 'requests'>;

export interface Timeline {
  /** By version. */
  releases: Map<string, Release>;
  /** The latest first. */
  deploys: ReleaseInEnvironment[];
  reports: Reported[];
  /** By version, the earliest deploy first and then the earliest report. */
  arrivals: Map<string, ReleaseInEnvironment[]>;
}

/** It has the releases that were registered or reported, and any that `versions` name. */
export async function readTimeline(
  db: Db,
  projectId: number,
  versions: (string | null)[] = [],
): Promise<Timeline> {
  const reported = db.selectFrom('release_environments').where('project_id', '=', projectId);
  const reports = await reported
    .select([
      sql.lit('report' as const).as('by'),
      'id',
      'environment',
      'release',
      'first_seen as at',
      'sessions',
      'requests',
    ])
    .orderBy('first_seen')
    .orderBy('id')
    .execute();
  const deploys = await db
    .selectFrom('changes')
    .innerJoin('releases', 'releases.id', 'changes.release_id')
    .select([
      sql.lit('deploy' as const).as('by'),
      'changes.id',
      sql<string>`lower(environment)`.as('environment'),
      'version as release',
      'at',
    ])
    .where('changes.project_id', '=', projectId)
    .orderBy('at', 'desc')
    .orderBy('changes.id', 'desc')
    .execute();

  const arrivals: Timeline['arrivals'] = new Map();
  for (const row of [...deploys.toReversed(), ...reports])
    arrivals.get(row.release)?.push(row) ?? arrivals.set(row.release, [row]);
  return {
    releases: await findReleases(db, projectId, [...versions, ...arrivals.keys()]),
    deploys,
    reports,
    arrivals,
  };
}

/** Negative when `a` is the older. */
export function compareByName({ releases }: Timeline, a: string, b: string): number {
  const named = (version: string) => releases.get(version) ?? { version, position: null };
  return compareReleases(named(a), named(b));
}

/** The release of the environment's latest deploy, else the newest that was seen there. `known` looks back in time. */
export function runningIn(
  timeline: Timeline,
  environment: string,
  known = (_: ReleaseInEnvironment): boolean => true,
): string | null {
  const isHere = (row: ReleaseInEnvironment): boolean => row.environment === environment && known(row);
  const deployed = timeline.deploys.find(isHere);
  if (deployed) return deployed.release;
  const anyCanRun = !timeline.deploys.some(known);
  const seen = timeline.reports.filter(
    (row) => isHere(row) && row.release !== '' && (anyCanRun || canRun(timeline, row.release)),
  );
  return newest(
    timeline,
    seen.map(({ release }) => release),
  );
}

/** Any sender can make up a release, so in a project that records deploys only a deployed one can be running. */
export function canRun({ deploys, releases }: Timeline, version: string): boolean {
  return deploys.length === 0 ? version !== '' : Boolean(releases.get(version)?.deployed_at);
}

export function newest(timeline: Timeline, versions: string[]): string | null {
  return versions.length === 0
    ? null
    : versions.reduce((a, b) => (compareByName(timeline, a, b) >= 0 ? a : b));
}
