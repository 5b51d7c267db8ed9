// A project has one order of releases, and each release's place in it is stored. So comparing two reads two rows.

import { sql } from 'kysely';
import type { Db } from '../store/dialect.ts';
import type { Row } from '../store/schema.ts';
import { isDevelopment, isProduction } from './environment-names.ts';
import { compareVersions, versionColumns } from './versions.ts';

type Release = Row<'releases'>;

/** The ids of the releases that git or uploaded commits show to come before and after one. */
export interface Lineage {
  ancestors: number[];
  descendants: number[];
}

/** In place of the time at which a release reached an environment, while it has reached none. */
const NOT_ARRIVED = Number.MAX_SAFE_INTEGER;
/** Between two releases that are placed one after the other, which leaves room to place others between them. */
const GAP = 2 ** 20;
/** How far the later releases move where two have no room left between them. */
const ROOM_MADE = 2 ** 10 * GAP;

/** Negative when `a` is the older. One that has no place yet goes by its version, or else is the newer. */
export function compareReleases(
  a: Pick<Release, 'version' | 'position'>,
  b: Pick<Release, 'version' | 'position'>,
): number {
  if (a.version === b.version) return 0;
  if (a.position !== null && b.position !== null) return a.position - b.position;
  return compareVersions(a.version, b.version) ?? (a.position === null ? 1 : -1);
}

/**
 * Gives a release its place: by its lineage, then by version, then by when it reached production, and last by when it
 * reached any environment. Each rule chooses only among the places that those before it left. `trx` must hold the
 * project's lock.
 */
export async function placeRelease(trx: Db, release: Release, lineage?: Lineage): Promise<void> {
  const { id, project_id } = release;
  const facts = { ...(await readArrival(trx, release)), ...versionColumns(release.version) };
  const others = trx
    .selectFrom('releases')
    .select('position')
    .where('project_id', '=', project_id)
    .where('id', '!=', id)
    .where('position', 'is not', null)
    .limit(1)
    .$narrowType<{ position: number }>();
  let [after, before] = [-Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER];
  const between = () => others.where('position', '>', after).where('position', '<', before);

  async function follow(query: typeof others): Promise<void> {
    const { position = after } = (await query.executeTakeFirst()) ?? {};
    if (position > after && position < before) after = position;
  }
  async function precede(query: typeof others): Promise<void> {
    const { position = before } = (await query.executeTakeFirst()) ?? {};
    if (position > after && position < before) before = position;
  }

  if (lineage?.ancestors.length)
    await follow(others.where('id', 'in', lineage.ancestors).orderBy('position', 'desc'));
  if (lineage?.descendants.length)
    await precede(between().where('id', 'in', lineage.descendants).orderBy('position'));
  if (facts.version_key) {
    const comparable = facts.package ? others.where('package', 'in', [facts.package, '']) : others;
    await follow(
      comparable
        .where('version_key', '<', facts.version_key)
        .orderBy('version_key', 'desc')
        .orderBy('position', 'desc'),
    );
    await precede(
      comparable.where('version_key', '>', facts.version_key).orderBy('version_key').orderBy('position'),
    );
  }
  if (facts.live_at !== null) {
    await follow(between().where('live_at', '<', facts.live_at).orderBy('position', 'desc'));
    await precede(between().where('live_at', '>', facts.live_at).orderBy('position'));
  }
  await follow(
    between()
      .where(sql<boolean>`(arrived_at, id) < (${facts.arrived_at}, ${id})`)
      .orderBy('position', 'desc'),
  );
  await precede(between().orderBy('position'));

  const position = await positionBetween(trx, release, after, before);
  await trx
    .updateTable('releases')
    .set({ ...facts, position })
    .where('id', '=', id)
    .execute();
}

async function positionBetween(
  trx: Db,
  { project_id, position }: Release,
  after: number,
  before: number,
): Promise<number> {
  if (position !== null && position > after && position < before) return position;
  const [isFirst, isLast] = [after === -Number.MAX_SAFE_INTEGER, before === Number.MAX_SAFE_INTEGER];
  if (isLast) return isFirst ? 0 : after + GAP;
  if (isFirst) return before - GAP;
  if (before - after > 1) return after + Math.min(Math.floor((before - after) / 2), GAP);
  await trx
    .updateTable('releases')
    .set({ position: sql`position + ${ROOM_MADE}` })
    .where('project_id', '=', project_id)
    .where('position', '>=', before)
    .execute();
  return after + GAP;
}

/** A deploy's time counts before that of any sender's report. */
async function readArrival(
  db: Db,
  { id, project_id, version, registered, live_at }: Release,
): Promise<Pick<Release, 'arrived_at' | 'live_at' | 'minor'>> {
  const deploys = await db
    .selectFrom('changes')
    .select(['environment', 'at'])
    .where('release_id', '=', id)
    .orderBy('at')
    .execute();
  const reports = await db
    .selectFrom('release_environments')
    .select(['environment', 'first_seen as at'])
    .where((row) => row.and({ project_id, release: version }))
    .orderBy('first_seen')
    .execute();
  const arrivals = [...deploys, ...reports].map(({ environment, at }) => ({
    environment: environment ?? '',
    at,
  }));
  const live = arrivals.find(({ environment }) => isProduction(environment))?.at ?? Infinity;
  // The first report of an old release may have been dropped, and a late client's must not make the release new.
  const firstLive = Math.min(live, (deploys.length === 0 ? live_at : null) ?? Infinity);
  const madeUp = !registered && arrivals.length > 0;
  return {
    arrived_at: arrivals[0]?.at ?? NOT_ARRIVED,
    live_at: firstLive === Infinity ? null : firstLive,
    minor:
      madeUp &&
      (arrivals.every(({ environment }) => isDevelopment(environment)) ||
        (await recordsDeploys(db, project_id)))
        ? 1
        : 0,
  };
}

export async function recordsDeploys(db: Db, projectId: number, environment?: string): Promise<boolean> {
  const deploys = db
    .selectFrom('changes')
    .select('id')
    .where('project_id', '=', projectId)
    .where('release_id', 'is not', null);
  return (
    (await (environment ? deploys.where('environment', '=', environment) : deploys)
      .limit(1)
      .executeTakeFirst()) !== undefined
  );
}
