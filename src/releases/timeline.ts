// When each release of a project reached each environment. One read fetches the facts, and the rest is pure.

import { sql } from 'kysely';
import type { Db } from '../store/dialect.ts';
import type { Row } from '../store/schema.ts';
import { inChunks } from '../store/store.ts';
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
  /** Each environment's last `DEPLOYS_READ`, the latest first. */
  deploys: ReleaseInEnvironment[];
  reports: Reported[];
  /** By version, the earliest deploy first and then the earliest report. */
  arrivals: Map<string, ReleaseInEnvironment[]>;
  /** By a commit's hash, the first release whose uploaded commits have it. */
  carriers: Map<string, string>;
}

/** Enough to know what ran when a recent event happened. So a long history costs no more than a short one. */
export const DEPLOYS_READ = 20;

/** It has the releases that were lately deployed or reported, and any that `versions` name. */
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
  const ranked = db
    .selectFrom('changes')
    .select([
      'id',
      'at',
      'release_id',
      sql<string>`lower(environment)`.as('environment'),
      sql<number>`row_number() over (partition by lower(environment) order by at desc, id desc)`.as('place'),
    ])
    .where('project_id', '=', projectId)
    .where('release_id', 'is not', null);
  const deploys = await db
    .selectFrom(ranked.as('deploys'))
    .innerJoin('releases', 'releases.id', 'deploys.release_id')
    .select([sql.lit('deploy' as const).as('by'), 'deploys.id', 'environment', 'version as release', 'at'])
    .where('place', '<=', DEPLOYS_READ)
    .orderBy('at', 'desc')
    .orderBy('deploys.id', 'desc')
    .execute();

  const arrivals = arrivalsOf(deploys, reports);
  const hashes = versions.filter((name): name is string => /^[\da-f]{40,64}$/.test(name ?? ''));
  return {
    releases: await findReleases(db, projectId, [...versions, ...arrivals.keys()]),
    deploys,
    reports,
    arrivals,
    carriers: await readCarriers(
      db,
      projectId,
      hashes.filter((hash) => !arrivals.has(hash)),
    ),
  };
}

export function arrivalsOf(deploys: Timeline['deploys'], reports: Timeline['reports']): Timeline['arrivals'] {
  const arrivals: Timeline['arrivals'] = new Map();
  for (const row of [...deploys.toReversed(), ...reports])
    arrivals.get(row.release)?.push(row) ?? arrivals.set(row.release, [row]);
  return arrivals;
}

async function readCarriers(db: Db, projectId: number, hashes: string[]): Promise<Timeline['carriers']> {
  const rows = await inChunks(hashes, (chunk) =>
    db
      .selectFrom('releases')
      .innerJoin('release_commits', 'release_id', 'releases.id')
      .select(['sha', 'version'])
      .where('project_id', '=', projectId)
      .where('sha', 'in', chunk)
      .orderBy('releases.position', 'desc')
      .execute(),
  );
  return new Map(rows.map(({ sha, version }) => [sha, version]));
}

/** Negative when `a` is the older. */
export function compareByName({ releases }: Timeline, a: string, b: string): number {
  const named = (version: string) => releases.get(version) ?? { version, position: null };
  return compareReleases(named(a), named(b));
}

/** Looks back in time, by passing over what was not known then. */
type Known = (row: ReleaseInEnvironment) => boolean;
const ALL: Known = () => true;

/** The release of the environment's latest deploy. */
export function deployedIn({ deploys }: Timeline, environment: string, known = ALL): string | null {
  return deploys.find((row) => row.environment === environment && known(row))?.release ?? null;
}

export function seenIn({ reports }: Timeline, environment: string, known = ALL): Reported[] {
  return reports.filter((row) => row.environment === environment && row.release !== '' && known(row));
}

/** The release of the environment's latest deploy, else the newest that was seen there. */
export function runningIn(timeline: Timeline, environment: string, known = ALL): string | null {
  const deployed = deployedIn(timeline, environment, known);
  if (deployed !== null) return deployed;
  const anyCanRun = !timeline.deploys.some(known);
  const seen = seenIn(timeline, environment, known).map(({ release }) => release);
  return newest(
    timeline,
    seen.filter((release) => anyCanRun || canRun(timeline, release)),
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

export function oldest(timeline: Timeline, versions: string[]): string | null {
  return versions.length === 0
    ? null
    : versions.reduce((a, b) => (compareByName(timeline, a, b) <= 0 ? a : b));
}
