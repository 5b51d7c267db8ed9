import { sql } from 'kysely';
import { findReleases, type Release, sightReleases } from '../../releases/releases.ts';
import { count } from '../../store/counters.ts';
import { markStale } from '../../store/stale.ts';
import { type Db, inChunks } from '../../store/store.ts';
import type { Announcement, Row } from '../../store/tables.ts';
import { markSimilarStale } from '../materialize/similar.ts';
import { isEscalating, reopens } from '../status.ts';
import type { Occurrence } from './occurrence.ts';
import { challenge, type Pin, pinOf } from './pin.ts';
import { type Filed, tallyFacets, tallyHours, tallyUsers, tallyWaits } from './tallies.ts';

type Issue = Row<'issues'>;

interface Recorded extends Filed {
  /** Whether the issue began with it. */
  opened: boolean;
}

/** An issue, and what this batch did to it. */
interface Touched {
  issue: Issue;
  /** The event that its pin moved to. */
  pinned?: Occurrence;
  /** Null for an issue that a replay opened, which is no news. */
  announce?: Announcement | null;
}

/**
 * Files events under their issues, in order, and gives where each went. One whose id is already stored is left out.
 * `trx` must hold the project's lock. Events that a replay brings `from` another issue announce no new one, and
 * reopen nothing if they were dealt with there.
 */
export async function recordEvents(
  trx: Db,
  projectId: number,
  occurrences: Occurrence[],
  from?: Issue,
): Promise<Recorded[]> {
  const fresh = await withoutRepeats(trx, projectId, occurrences);
  const releases = await sightReleases(
    trx,
    projectId,
    fresh.map(({ event }) => event),
  );
  const byHash = await findIssues(trx, projectId, fresh);
  const known = new Set(byHash.keys());

  const dealtWith = from?.status === 'RESOLVED' || from?.status === 'IGNORED';
  const filed: Recorded[] = [];
  for (const occurrence of fresh) {
    const { event, hashes } = occurrence;
    const release = releases.get(event.release ?? '');
    const existing = hashes.map((hash) => byHash.get(hash)).find(Boolean);
    const touched = existing ?? (await openIssue(trx, projectId, occurrence, release));
    if (existing) recur(existing, occurrence, release, dealtWith);
    else if (from) touched.announce = null;
    for (const hash of hashes) if (!byHash.has(hash)) byHash.set(hash, touched);
    filed.push({ ...occurrence, issueId: touched.issue.id, opened: !existing });
  }

  await inChunks(
    [...byHash].filter(([hash]) => !known.has(hash)),
    (chunk) =>
      trx
        .insertInto('issue_hashes')
        .values(chunk.map(([hash, { issue }]) => ({ project_id: projectId, hash, issue_id: issue.id })))
        .execute(),
  );
  await inChunks(filed, (chunk) =>
    trx
      .insertInto('events')
      .values(
        chunk.map(({ issueId, event, receivedAt, packed }) => ({
          project_id: projectId,
          event_id: event.id,
          issue_id: issueId,
          at: event.at,
          received_at: receivedAt,
          data: packed,
        })),
      )
      .execute(),
  );

  const touched = [...new Set(byHash.values())];
  await saveIssues(trx, touched, filed, from !== undefined);
  await tallyWaits(trx, projectId, filed);
  if (from) return filed;
  await count(trx, projectId, [
    ['dropped:duplicate', occurrences.length - fresh.length],
    ['quarantined', touched.filter(({ issue, pinned }) => pinned && !issue.pin_clean).length],
  ]);
  return filed;
}

/**
 * Reviews the events that `recordEvents` is going to consider as pins, before the lock is taken. A sender can make
 * the guard slow, and on SQLite every acknowledgement waits for that lock.
 */
export async function rehearsePins(db: Db, projectId: number, occurrences: Occurrence[]): Promise<void> {
  const issues = await findIssues(db, projectId, occurrences);
  const releases = await findReleases(
    db,
    projectId,
    occurrences.map(({ event }) => event.release),
  );
  const pins = new Map<string | undefined, Pin>([...issues].map(([hash, { issue }]) => [hash, issue]));
  for (const occurrence of occurrences) {
    const { event, hashes } = occurrence;
    const hash = hashes.find((hash) => pins.has(hash)) ?? hashes[0];
    const [current, release] = [pins.get(hash), releases.get(event.release ?? '')];
    pins.set(
      hash,
      current ? (challenge(current, occurrence, release, false) ?? current) : pinOf(occurrence, release),
    );
  }
}

async function withoutRepeats(trx: Db, projectId: number, occurrences: Occurrence[]): Promise<Occurrence[]> {
  const stored = await inChunks(
    occurrences.map(({ event }) => event.id),
    (ids) =>
      trx
        .selectFrom('events')
        .select('event_id')
        .where('project_id', '=', projectId)
        .where('event_id', 'in', ids)
        .execute(),
  );
  const seen = new Set(stored.map(({ event_id }) => event_id));
  return occurrences.filter(({ event }) => !seen.has(event.id) && seen.add(event.id));
}

async function findIssues(
  trx: Db,
  projectId: number,
  occurrences: Occurrence[],
): Promise<Map<string, Touched>> {
  const rows = await inChunks([...new Set(occurrences.flatMap(({ hashes }) => hashes))], (hashes) =>
    trx
      .selectFrom('issue_hashes')
      .innerJoin('issues', 'issues.id', 'issue_hashes.issue_id')
      .selectAll('issues')
      .select('hash')
      .where('issue_hashes.project_id', '=', projectId)
      .where('hash', 'in', hashes)
      .execute(),
  );
  const byId = new Map(rows.map(({ hash: _, ...issue }): [number, Touched] => [issue.id, { issue }]));
  return new Map(rows.map(({ hash, id }) => [hash, byId.get(id) as Touched]));
}

async function openIssue(
  trx: Db,
  projectId: number,
  first: Occurrence,
  release: Release | undefined,
): Promise<Touched> {
  const { event } = first;
  const { issue_count } = await trx
    .updateTable('projects')
    .set({ issue_count: sql`issue_count + 1` })
    .where('id', '=', projectId)
    .returning('issue_count')
    .executeTakeFirstOrThrow();
  const issue = await trx
    .insertInto('issues')
    .values({
      ...pinOf(first, release),
      project_id: projectId,
      number: issue_count,
      status: 'NEW',
      status_at: Date.now(),
      began_at: event.at,
      first_seen: event.at,
      last_seen: event.at,
      events: 1,
      users: 0,
      actionability: 0,
      latest_release_id: release?.id ?? null,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
  return { issue, pinned: first, announce: 'issue.new' };
}

/** What one more event does to an issue. */
function recur(
  touched: Touched,
  occurrence: Occurrence,
  release: Release | undefined,
  dealtWith: boolean,
): void {
  const { issue } = touched;
  const { event } = occurrence;

  const regressed = !dealtWith && reopens(issue, event.at, release);
  if (regressed) {
    Object.assign(issue, {
      status: 'REGRESSED',
      status_at: Date.now(),
      began_at: event.at,
    } satisfies Partial<Issue>);
    touched.announce = 'issue.regressed';
  }

  const pin = challenge(issue, occurrence, release, regressed);
  if (pin) {
    Object.assign(issue, pin);
    touched.pinned = occurrence;
  }

  // `began_at` stays, or a backdated event could hide the changes that led to the issue.
  issue.first_seen = Math.min(issue.first_seen, event.at);
  issue.last_seen = Math.max(issue.last_seen, event.at);
  issue.events++;
  if (release) issue.latest_release_id = Math.max(issue.latest_release_id ?? 0, release.id);
}

async function saveIssues(trx: Db, touched: Touched[], filed: Filed[], replayed: boolean): Promise<void> {
  const newUsers = await tallyUsers(trx, filed);
  const eventsInHour = await tallyHours(trx, filed);
  await tallyFacets(trx, filed);

  for (const entry of touched) {
    const { issue } = entry;
    issue.users += newUsers.get(issue.id) ?? 0;
    if (!replayed && (await isEscalating(trx, issue, eventsInHour(issue.id, issue.last_seen)))) {
      Object.assign(issue, { status: 'ESCALATING', status_at: Date.now() } satisfies Partial<Issue>);
      entry.announce ??= 'issue.escalating';
    }
  }

  await inChunks(touched, (chunk) =>
    trx
      .insertInto('issues')
      .values(chunk.map(({ issue }) => issue))
      .onConflict((row) =>
        row
          .column('id')
          .doUpdateSet(excluded(chunk.some(({ pinned }) => pinned) ? [...COUNTED, ...PINNED] : COUNTED)),
      )
      .execute(),
  );

  const pins = touched.flatMap(({ issue, pinned }) =>
    pinned ? { issue_id: issue.id, indexed: 0 as const, data: pinned.packed } : [],
  );
  await inChunks(pins, (chunk) =>
    trx
      .insertInto('pins')
      .values(chunk)
      .onConflict((row) => row.column('issue_id').doUpdateSet(excluded(['indexed', 'data'])))
      .execute(),
  );

  const news = touched.flatMap(({ issue, announce }) =>
    announce === undefined ? [] : { issue_id: issue.id, announce, due_at: Date.now() },
  );
  await inChunks(news, (chunk) =>
    trx
      .insertInto('essences')
      .values(chunk)
      .onConflict((row) => row.column('issue_id').doUpdateSet(excluded(['announce'])))
      .execute(),
  );
  await markStale(
    trx,
    touched.map(({ issue }) => issue.id),
  );
  await markSimilarStale(
    trx,
    news.filter(({ announce }) => announce && announce !== 'issue.new').map(({ issue_id }) => issue_id),
  );
}

const COUNTED = [
  'status',
  'status_at',
  'began_at',
  'first_seen',
  'last_seen',
  'events',
  'users',
  'latest_release_id',
];
const PINNED = [
  'title',
  'culprit',
  'exception_type',
  'exception_value',
  'level',
  'search',
  'pin_clean',
  'pin_mapped',
  'pin_event_id',
  'pin_release_id',
  'pin_trace_id',
];

/** For an upsert: these columns take the values that were offered. */
function excluded(columns: string[]): object {
  return Object.fromEntries(columns.map((column) => [column, sql.ref(`excluded.${column}`)]));
}
