// `sentry import`: each of Sentry's issues becomes one here, with its latest event, its counts and its status.

import { z } from 'zod';
import type { ImportProgress } from '../../api/operations/sentry.ts';
import { type JsonObject, parseEventId } from '../../envelope/index.ts';
import { readRevision } from '../artifacts/bundles.ts';
import { createScrubber } from '../event/scrub/scrubber.ts';
import { ITEM_TYPES } from '../ingest/items.ts';
import { openMatcher } from '../issues/grouping/match.ts';
import { recordEvents } from '../issues/recording/index.ts';
import type { Occurrence } from '../issues/recording/occurrence.ts';
import { headlineCandidates } from '../issues/recording/pin.ts';
import { readIssueRow, updateIssue } from '../issues/stored/write.ts';
import type { Step } from '../jobs/job.ts';
import { isJob } from '../jobs/queue.ts';
import type { Db } from '../store/store.ts';
import { fetchJson, SentryTrouble } from './api.ts';
import { nextTurn } from './bridges.ts';
import { fromDisplayForm, unmapped } from './display-form.ts';
import { type Bridge, link, type SentryIssue, searchIssues } from './issues.ts';
import { adopt, statusInSentry } from './poll.ts';
import { readStatus, sentryStatusOf } from './status.ts';
import { packTerms, readTerms, type Terms } from './terms.ts';

type Outcome = 'imported' | 'known' | 'skipped';

export interface ImportState extends Omit<ImportProgress, 'error' | 'running'> {
  /** Sentry's, for the next page. */
  cursor?: string;
  /** What is left of the page that was last read. */
  issues?: SentryIssue[];
}

const NOT_BEGUN: ImportState = { imported: 0, known: 0, skipped: 0, total: null };

const anyObject = z.record(z.string(), z.unknown());

export async function readImport(db: Db, projectId: number): Promise<ImportProgress> {
  const job = await db
    .selectFrom('jobs')
    .select(['cursor', 'due_at', 'error'])
    .where(isJob('sentry-import', projectId))
    .executeTakeFirst();
  const { imported, known, skipped, total } =
    (JSON.parse(job?.cursor ?? 'null') as ImportState | null) ?? NOT_BEGUN;
  return {
    running: (job?.due_at ?? null) !== null,
    imported,
    known,
    skipped,
    total,
    error: job?.error?.replace(/^import: /, '') ?? null,
  };
}

/** One step reads a page of Sentry's issues, or imports one of them. */
export async function importIssues(bridge: Bridge, saved: ImportState | null): ReturnType<Step<ImportState>> {
  const state = saved ?? NOT_BEGUN;
  const [theirs, ...issues] = state.issues ?? [];
  if (theirs) {
    const write = await prepareIssue(bridge, theirs);
    return async (trx) => {
      const outcome = typeof write === 'string' ? write : await write(trx);
      return { cursor: { ...state, issues, [outcome]: state[outcome] + 1 } };
    };
  }
  if (state.issues && state.cursor === undefined) return { result: state };
  // Without a query only unresolved issues come, and this order moves least while paging.
  const page = await searchIssues(bridge, {
    query: '',
    statsPeriod: '90d',
    sort: 'new',
    limit: '100',
    cursor: state.cursor,
  });
  return {
    cursor: { ...state, total: page.total ?? state.total, cursor: page.next, issues: page.issues },
    at: nextTurn(bridge, true),
  };
}

async function prepareIssue(
  bridge: Bridge,
  theirs: SentryIssue,
): Promise<Outcome | ((trx: Db) => Promise<Outcome>)> {
  const { store, project } = bridge;
  const status = readStatus(theirs.status);
  if (!status || (theirs.issueCategory ?? 'error') !== 'error') return 'skipped';

  const key = { project_id: project.id, sentry_id: theirs.id };
  const before = await store.db
    .selectFrom('sentry_issues')
    .select('imported_events')
    .where((row) => row.and(key))
    .executeTakeFirst();
  if ((before?.imported_events ?? null) !== null) return 'known';

  const linked = await store.db
    .selectFrom('sentry_links')
    .select('issue_id')
    .where((row) => row.and(key))
    .orderBy('issue_id')
    .executeTakeFirst();
  const event = linked ? null : await latestEvent(bridge, theirs);
  const occurrence = event && (await occurrenceOf(bridge, event));
  if (!linked && !occurrence) return 'skipped';
  const raw = event && unmapped(event);
  const asSent = raw && (await occurrenceOf(bridge, raw));

  const terms = await readTerms(bridge, theirs);
  if (occurrence) await headlineCandidates(store.db, project.id, [occurrence]);

  return async (trx) => {
    const { issueId, opened } = occurrence
      ? await file(trx, project.id, occurrence, asSent)
      : { issueId: linked?.issue_id };
    if (issueId === undefined || !(await readIssueRow(trx, issueId))) return 'skipped';
    await link(trx, project.id, issueId, theirs);
    // The status of an issue that was here before is left to `syncStatus`.
    const ruled = opened || (await isOnlyImported(trx, issueId));
    await trx
      .updateTable('sentry_issues')
      .set({
        imported_events: (theirs.lifetime ?? theirs).count ?? theirs.count ?? 1,
        ...(ruled && { status, terms: packTerms(theirs) }),
      })
      .where((row) => row.and(key))
      .execute();
    await takeOver(trx, project.id, issueId, theirs, ruled ? terms : null);
    return 'imported';
  };
}

/** Null once Sentry's retention has removed them all. */
async function latestEvent({ access }: Bridge, { id }: SentryIssue): Promise<JsonObject | null> {
  const shown = await fetchJson(
    access,
    { of: 'organization', path: `issues/${id}/events/latest/`, needs: 'event:read' },
    anyObject,
  );
  const eventId = parseEventId(shown?.body.eventID);
  if (!shown || !eventId) return null;

  // This route has the event whole, but is not documented and takes another scope.
  const stored = await fetchJson(
    access,
    { of: 'project', path: `events/${eventId}/json/`, needs: 'project:read' },
    anyObject,
  ).catch((error: unknown) => {
    if (error instanceof SentryTrouble && error.status === 403) return null;
    throw error;
  });
  return {
    timestamp: shown.body.dateCreated,
    ...(stored?.body ?? fromDisplayForm(shown.body)),
    event_id: eventId,
  };
}

/** It is treated as a sender's in every way, except that it keeps its time however old it is. */
async function occurrenceOf(bridge: Bridge, event: JsonObject): Promise<Occurrence | undefined> {
  const { project, store } = bridge;
  const scrub = createScrubber(project.scrub);
  const revision = await readRevision(store.db, project.id);
  const result = await ITEM_TYPES.get('event')?.handle?.(
    { headers: { type: 'event' }, payload: Buffer.from(JSON.stringify(event)) },
    {
      project,
      scrub,
      uploads: { context: bridge, projectId: project.id, revision, scrub },
      cut: false,
      takeEventId: () => null,
      arrival: { receivedAt: Date.now(), drift: 0, earliest: 0, clientAddress: null },
    },
  );
  return result?.occurrences?.[0];
}

/** Live events may come without the maps that Sentry had, so the issue is also known by the frames as they were sent. */
async function file(
  trx: Db,
  projectId: number,
  occurrence: Occurrence,
  asSent: Occurrence | null | undefined,
): Promise<{ issueId?: number; opened?: boolean }> {
  const matcher = await openMatcher(trx, projectId, asSent ? [asSent.keys] : []);
  const live = asSent ? matcher.find(asSent.keys) : undefined;
  if (live !== undefined) return { issueId: live };

  const [assigned] = await recordEvents(trx, projectId, [occurrence], true);
  const stored = await trx
    .selectFrom('events')
    .select('issue_id')
    .where((row) => row.and({ project_id: projectId, event_id: occurrence.event.id }))
    .executeTakeFirst();
  if (stored && asSent) {
    const after = await openMatcher(trx, projectId, [asSent.keys]);
    after.learn(asSent.keys, stored.issue_id);
    await after.save();
  }
  return { issueId: stored?.issue_id, opened: assigned?.opened };
}

/** Whether an earlier part of the import made this issue, and nobody has decided about it since. */
async function isOnlyImported(trx: Db, issueId: number): Promise<boolean> {
  const history = await trx
    .selectFrom('issue_history')
    .select('via')
    .where('issue_id', '=', issueId)
    .execute();
  return history.length > 0 && history.every(({ via }) => via === 'sentry');
}

/** Sentry's counts include the events that came through the relay, so the larger figure is the true one. With `terms`, it takes Sentry's status too. */
async function takeOver(
  trx: Db,
  projectId: number,
  issueId: number,
  theirs: SentryIssue,
  terms: Terms | null,
): Promise<void> {
  const ours = await trx.selectFrom('issues').selectAll().where('id', '=', issueId).executeTakeFirstOrThrow();
  const { imported } = await trx
    .selectFrom('sentry_issues')
    .select(({ fn }) => fn.sum<number>('imported_events').as('imported'))
    .where('project_id', '=', projectId)
    .where(
      'sentry_id',
      'in',
      trx.selectFrom('sentry_links').select('sentry_id').where('issue_id', '=', issueId),
    )
    .executeTakeFirstOrThrow();
  const { userCount = 0, firstSeen, lastSeen } = { ...theirs, ...theirs.lifetime };
  const first_seen = Math.min(ours.first_seen, firstSeen ?? Infinity);
  await updateIssue(trx, issueId, {
    events: Math.max(ours.events, Number(imported)),
    users: Math.max(ours.users, userCount),
    first_seen,
    began_at: ours.began_at === ours.first_seen ? first_seen : ours.began_at,
    last_seen: Math.max(ours.last_seen, Math.min(lastSeen ?? 0, Date.now())),
  });
  const linked = { due_at: Date.now(), asked_until: Date.now() };
  await trx
    .insertInto('sentry_lookups')
    .values({ issue_id: issueId, project_id: projectId, ...linked })
    .onConflict((row) => row.column('issue_id').doUpdateSet(linked))
    .execute();
  if (!terms) return;

  const status = await statusInSentry(trx, issueId);
  const isNew =
    status === 'unresolved' && theirs.substatus === 'new' && sentryStatusOf(ours.status) === status;
  if (!isNew) await adopt(trx, projectId, issueId, status, terms);
}
