import { sql } from 'kysely';
import type { Release } from '../../releases/releases.ts';
import { recordSightings } from '../../releases/sightings.ts';
import { changeFacts, showing } from '../../store/stale.ts';
import { type Db, inChunks } from '../../store/store.ts';
import type { Announcement, Row } from '../../store/tables.ts';
import { startOfHour } from '../../time.ts';
import { noteLateEvents } from '../fix/late-events.ts';
import { isEscalating } from '../status.ts';
import { openMatcher } from './match.ts';
import type { Filed, Occurrence } from './occurrence.ts';
import { challenge, pinOf } from './pin.ts';
import { addToTallies } from './tallies.ts';

type Issue = Row<'issues'>;

/** An issue, and what a batch of events did to it. */
export interface Touched {
  issue: Issue;
  /** Whether it began with this batch. */
  opened: boolean;
  /** The event that became its pinned one. */
  pinned?: Occurrence;
  news?: Announcement;
}

export interface Counted {
  filed: Filed[];
  touched: Touched[];
}

/**
 * Files events under their issues, in order, and brings those issues' counts and statuses up to date. An event whose
 * id is already stored is left out. Events that come `from` a resolved or ignored issue reopen nothing.
 */
export async function countEvents(
  trx: Db,
  projectId: number,
  occurrences: Occurrence[],
  from?: Issue,
): Promise<Counted> {
  const fresh = await withoutRepeats(trx, projectId, occurrences);
  const releases = await recordSightings(
    trx,
    projectId,
    fresh.map(({ tallies }) => tallies.profile),
  );
  const matcher = await openMatcher(
    trx,
    projectId,
    fresh.map(({ keys }) => keys),
  );
  const dealtWith = from?.status === 'RESOLVED' || from?.status === 'IGNORED';

  const touched = new Map<number, Touched>();
  const filed: Filed[] = [];
  const late: Filed[] = [];
  for (const occurrence of fresh) {
    const { event, keys } = occurrence;
    const release = releases.get(event.release ?? '');
    const id = matcher.find(keys);
    const existing = id === undefined ? undefined : (touched.get(id)?.issue ?? (await matcher.read(id)));
    const issue = existing ?? (await openIssue(trx, projectId, occurrence, release));
    const entry = touched.get(issue.id) ?? { issue, opened: !existing };
    touched.set(issue.id, entry);
    if (existing) recur(entry, occurrence, release);
    else Object.assign(entry, { pinned: occurrence, news: 'issue.new' } satisfies Partial<Touched>);

    matcher.learn(keys, issue.id);
    filed.push({ ...occurrence, issueId: issue.id });
    if (issue.status === 'RESOLVED' && !dealtWith) late.push({ ...occurrence, issueId: issue.id });
  }

  await matcher.save();
  const counted = { filed, touched: [...touched.values()] };
  await saveIssues(trx, counted, from === undefined);
  await noteLateEvents(trx, late);
  return counted;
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
        .unionAll(
          trx
            .selectFrom('deleted_events')
            .select('event_id')
            .where('project_id', '=', projectId)
            .where('event_id', 'in', ids),
        )
        .execute(),
  );
  const seen = new Set(stored.map(({ event_id }) => event_id));
  return occurrences.filter(({ event }) => !seen.has(event.id) && seen.add(event.id));
}

async function openIssue(
  trx: Db,
  projectId: number,
  first: Occurrence,
  release: Release | undefined,
): Promise<Issue> {
  const { event } = first;
  const { issue_count } = await trx
    .updateTable('projects')
    .set({ issue_count: sql`issue_count + 1` })
    .where('id', '=', projectId)
    .returning('issue_count')
    .executeTakeFirstOrThrow();
  return changeFacts(trx, showing.nothing, (facts) =>
    facts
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
        tallied: 1,
        first_release: event.release,
      })
      .returningAll()
      .executeTakeFirstOrThrow(),
  );
}

/** What one more event does to an issue. */
function recur(touched: Touched, occurrence: Occurrence, release: Release | undefined): void {
  const { issue } = touched;
  const { event } = occurrence;

  // A resolved issue keeps its pin until the review finds that an event reopens it.
  const pin = issue.status !== 'RESOLVED' && challenge(issue, occurrence, release, false);
  if (pin) {
    Object.assign(issue, pin);
    touched.pinned = occurrence;
  }

  // `began_at` stays, or a backdated event could hide the changes that led to the issue.
  issue.first_seen = Math.min(issue.first_seen, event.at);
  issue.last_seen = Math.max(issue.last_seen, event.at);
  issue.events++;
}

async function saveIssues(trx: Db, { filed, touched }: Counted, mayEscalate: boolean): Promise<void> {
  const tallied = await addToTallies(
    trx,
    touched.map(({ issue }) => issue),
    filed,
  );
  for (const entry of touched) {
    const { issue } = entry;
    issue.users += tallied.user.get(issue.id)?.size ?? 0;
    const eventsInHour = tallied.hour.get(issue.id)?.get(startOfHour(issue.last_seen)) ?? 0;
    if (mayEscalate && (await isEscalating(trx, issue, eventsInHour))) {
      Object.assign(issue, { status: 'ESCALATING', status_at: Date.now() } satisfies Partial<Issue>);
      entry.news ??= 'issue.escalating';
    }
  }

  const idsOf = (entries: Touched[]): number[] => entries.map(({ issue }) => issue.id);
  const newStatus = touched.filter(({ news }) => news && news !== 'issue.new');
  await changeFacts(
    trx,
    [...showing.issues(idsOf(touched)), ...showing.similarTo(idsOf(newStatus))],
    (facts) =>
      inChunks(touched, (chunk) => {
        const columns = chunk.some(({ pinned }) => pinned) ? [...COUNTED, ...PINNED] : COUNTED;
        const offered = Object.fromEntries(columns.map((column) => [column, sql.ref(`excluded.${column}`)]));
        return facts
          .insertInto('issues')
          .values(chunk.map(({ issue }) => issue))
          .onConflict((row) => row.column('id').doUpdateSet(offered as object))
          .execute();
      }),
  );
  await inChunks(idsOf(touched.filter(({ opened }) => opened)), (ids) =>
    trx
      .insertInto('essences')
      .values(
        ids.map((issue_id) => ({ issue_id, project_id: touched[0]?.issue.project_id, due_at: Date.now() })),
      )
      .execute(),
  );
}

const COUNTED = ['status', 'status_at', 'first_seen', 'last_seen', 'events', 'users'];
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
