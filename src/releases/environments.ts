// Events, sessions and requests each tell which release runs in their environment.

import { enqueue, enqueueIssues } from '../jobs/queue.ts';
import { isActive } from '../jobs/reanalyse.ts';
import type { Db } from '../store/dialect.ts';
import { findRows } from '../store/rows.ts';
import type { Row } from '../store/schema.ts';
import { inChunks } from '../store/store.ts';
import type { Release } from './releases.ts';
import { examineAgain, noteReleases } from './releases.ts';

export interface Report {
  release: string | null;
  environment: string;
  at: number;
  sessions?: number;
  requests?: number;
  debugIds?: boolean;
}

/** Senders state their own counts. Past 2^53 a sum could not be read back, so each stops here. */
export const MOST_TRAFFIC = 10 ** 12;
/** Pairs of release and environment that a project keeps. */
const MOST_PAIRS = 1000;
/** Traffic changes the evidence for every fix, so the review waits this many milliseconds for each resolved issue. */
const REVIEW_DELAY = 5;
const KEY = ['project_id', 'environment', 'release'] as const;

type Pair = Omit<Row<'release_environments'>, 'id'>;
const idOf = ({ environment, release }: Pick<Pair, 'environment' | 'release'>): string =>
  `${environment}\0${release}`;

/** Notes what was reported from where, and gives the releases by version. `trx` must hold the project's lock. */
export async function recordReports(
  trx: Db,
  projectId: number,
  reports: Report[],
): Promise<Map<string, Release>> {
  if (reports.length === 0) return new Map();
  const pairs = sumReports(projectId, reports);
  const stored = new Map(
    (await findRows<Pair>(trx, 'release_environments', KEY, pairs)).map((row) => [idOf(row), row]),
  );
  const summed = pairs.map((pair): Pair => {
    const {
      first_seen = pair.first_seen,
      sessions = 0,
      requests = 0,
      debug_ids = 0,
    } = stored.get(idOf(pair)) ?? {};
    return {
      ...pair,
      first_seen,
      sessions: Math.min(sessions + pair.sessions, MOST_TRAFFIC),
      requests: requests + pair.requests,
      debug_ids: debug_ids || pair.debug_ids,
    };
  });
  await inChunks(summed, (chunk) =>
    trx
      .insertInto('release_environments')
      .values(chunk)
      .onConflict((row) =>
        row.columns(KEY).doUpdateSet(({ ref }) => ({
          received_at: ref('excluded.received_at'),
          sessions: ref('excluded.sessions'),
          requests: ref('excluded.requests'),
          debug_ids: ref('excluded.debug_ids'),
        })),
      )
      .execute(),
  );

  const releases = await noteReleases(trx, projectId, reports);
  const arrived = pairs.filter((pair) => !stored.has(idOf(pair)));
  if (arrived.length > 0) {
    await examineAgain(
      trx,
      projectId,
      arrived.flatMap(({ release }) => releases.get(release)?.id ?? []),
    );
    await trimPairs(trx, projectId);
  }
  // Earlier issues whose scripts have none may now count as noise.
  if (pairs.some((pair) => pair.debug_ids && !stored.get(idOf(pair))?.debug_ids))
    await enqueueIssues(trx, 'compare', isActive(projectId));
  if (pairs.some(({ sessions, requests }) => sessions + requests > 0))
    await reviewAfterTraffic(trx, projectId);
  return releases;
}

function sumReports(project_id: number, reports: Report[]): Pair[] {
  const now = Date.now();
  const pairs = new Map<string, Pair>();
  for (const { at, sessions = 0, requests = 0, debugIds, ...report } of reports) {
    const key = { environment: report.environment.toLowerCase(), release: report.release ?? '' };
    const pair = pairs.get(idOf(key)) ?? {
      project_id,
      ...key,
      first_seen: now,
      received_at: now,
      sessions: 0,
      requests: 0,
      debug_ids: 0,
    };
    pairs.set(idOf(key), pair);
    pair.first_seen = Math.min(at, pair.first_seen);
    pair.sessions += sessions;
    pair.requests += requests;
    if (debugIds) pair.debug_ids = 1;
  }
  return [...pairs.values()];
}

/** The longest silent go. */
async function trimPairs(trx: Db, projectId: number): Promise<void> {
  const kept = trx
    .selectFrom('release_environments')
    .select('id')
    .where('project_id', '=', projectId)
    .orderBy('received_at', 'desc')
    .orderBy('id')
    .limit(MOST_PAIRS);
  await trx
    .deleteFrom('release_environments')
    .where('project_id', '=', projectId)
    .where('id', 'not in', kept)
    .execute();
}

async function reviewAfterTraffic(trx: Db, project_id: number): Promise<void> {
  const resolved = await trx
    .selectFrom('issue_totals')
    .select('issues')
    .where((row) => row.and({ project_id, status: 'RESOLVED' }))
    .executeTakeFirst();
  if (resolved?.issues)
    await enqueue(trx, 'review', project_id, [''], Date.now() + resolved.issues * REVIEW_DELAY);
}
