// Events, sessions and requests each tell which release runs in their environment.
import { sql } from 'kysely';
import { type Db, inChunks, type Store } from '../store/store.ts';
import { checkLatestRelease } from './latest.ts';
import { type Release, sightReleases } from './releases.ts';
import { reviewAfterTraffic } from './reviews.ts';
import type { Sighting } from './timeline.ts';

export interface Report {
  release: string | null;
  environment: string;
  at: number;
  sessions?: number;
  requests?: number;
}

/** Senders state their own counts. Past 2^53 a sum could not be read back, so each stops here. */
export const MOST_TRAFFIC = 10 ** 12;
const MOST_SIGHTINGS = 1000;

/** Notes what was reported from where, and gives the releases by version. `trx` must hold the project's lock. */
export async function recordSightings(
  trx: Db,
  projectId: number,
  reports: Report[],
): Promise<Map<string, Release>> {
  const now = Date.now();
  const rows = new Map<string, Omit<Sighting, 'id'>>();
  for (const { release, environment, at, sessions = 0, requests = 0 } of reports) {
    const key = `${environment.toLowerCase()}\0${release ?? ''}`;
    const row = rows.get(key);
    rows.set(key, {
      project_id: projectId,
      environment: environment.toLowerCase(),
      release: release ?? '',
      first_seen: Math.min(at, row?.first_seen ?? now),
      received_at: now,
      sessions: Math.min(sessions + (row?.sessions ?? 0), MOST_TRAFFIC),
      requests: requests + (row?.requests ?? 0),
    });
  }

  const written = await inChunks([...rows.values()], (chunk) =>
    trx
      .insertInto('sightings')
      .values(chunk)
      .onConflict((row) =>
        row.columns(['project_id', 'environment', 'release']).doUpdateSet({
          received_at: now,
          sessions: sql`case when sightings.sessions + excluded.sessions > ${MOST_TRAFFIC}
              then ${MOST_TRAFFIC} else sightings.sessions + excluded.sessions end`,
          requests: sql`sightings.requests + excluded.requests`,
        }),
      )
      .returning(['environment', 'release', 'first_seen'])
      .execute(),
  );
  if (reports.some(({ sessions, requests }) => sessions || requests))
    await reviewAfterTraffic(trx, projectId);
  const releases = await sightReleases(trx, projectId, reports);
  // A row that was there before keeps its own `first_seen`.
  const isNew = ({ environment, release, first_seen }: (typeof written)[number]): boolean =>
    rows.get(`${environment}\0${release}`)?.first_seen === first_seen;
  if (written.some(isNew)) await checkLatestRelease(trx, projectId);
  return releases;
}

/**
 * Gives sightings to releases that were stored without any, from the issues that were seen in one environment only.
 * `trx` must hold the project's lock.
 */
export async function recoverSightings(trx: Db, projectId: number, releases: Release[]): Promise<void> {
  const sighted = await trx
    .selectFrom('sightings')
    .select('release')
    .where('project_id', '=', projectId)
    .where(
      'release',
      'in',
      releases.map(({ version }) => version),
    )
    .execute();
  const unsighted = releases.filter(({ version }) => !sighted.some(({ release }) => release === version));

  const found = await inChunks(unsighted, (chunk) =>
    trx
      .selectFrom('issues')
      .innerJoin('issue_facets', 'issue_facets.issue_id', 'issues.id')
      .select(({ fn }) => ['latest_release_id', fn.min('value').as('environment')])
      .where('project_id', '=', projectId)
      .where('kind', '=', 'environment')
      .where(
        'latest_release_id',
        'in',
        chunk.map(({ id }) => id),
      )
      .groupBy(['issues.id', 'latest_release_id'])
      .having(({ fn }) => fn.countAll(), '=', 1)
      .execute(),
  );
  const reports = unsighted.flatMap(({ id, version, first_seen, sessions }) => {
    const own = found.filter(({ latest_release_id }) => latest_release_id === id);
    const environments = new Set(own.map(({ environment }) => environment));
    return [...environments].map((environment) => ({
      release: version,
      environment,
      at: first_seen,
      sessions,
    }));
  });
  await recordSightings(trx, projectId, reports);
}

/** Deletes a batch of the sightings beyond a project's cap, the longest silent first. Says whether there were any. */
export async function trimSightings(store: Store): Promise<boolean> {
  const over = await store.db
    .selectFrom('sightings')
    .select(({ fn }) => ['project_id', fn.countAll<number>().as('held')])
    .groupBy('project_id')
    .having(({ fn }) => fn.countAll(), '>', MOST_SIGHTINGS)
    .execute();
  for (const { project_id, held } of over) {
    await store.write([project_id], (trx) => {
      const silent = trx
        .selectFrom('sightings')
        .select('id')
        .where('project_id', '=', project_id)
        .orderBy('received_at')
        .limit(Math.min(held - MOST_SIGHTINGS, MOST_SIGHTINGS));
      return trx.deleteFrom('sightings').where('id', 'in', silent).execute();
    });
  }
  return over.length > 0;
}
