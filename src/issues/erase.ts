// Erases one user's data, a page a transaction. What finds the user's issues goes last, so a second call finishes a
// first that was cut off.

import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Answer } from '../../api/index.ts';
import type { Context } from '../context.ts';
import { name } from '../event/loose.ts';
import type { ErrorEvent } from '../event/model.ts';
import { hashUser } from '../event/user.ts';
import type { Project } from '../projects/projects.ts';
import { dropUnusedStacks } from '../store/stacks.ts';
import { changeFacts, showing } from '../store/stale.ts';
import { chunksOf, type Db, type Store } from '../store/store.ts';
import { forgetVisitor } from './audience/visitors.ts';
import { type Issue, issuesWithSlug } from './ids.ts';
import { readPinned } from './materialize/facts.ts';
import { rebuild } from './materialize/rebuild.ts';
import { toOccurrence } from './record/occurrence.ts';
import { headlineCandidates } from './record/pin.ts';
import { takeFromTallies } from './record/tallies.ts';
import { recountEvents } from './regroup/events.ts';
import { sharedFrames, unpackEvent } from './stored-events.ts';
import { removeIssue, updateIssue } from './write.ts';

interface Erasure {
  projectId: number;
  /** What stands for the user. An email address may have been sent in either case. */
  hashes: string[];
  erased: Answer<'erase_user'>;
}

interface Stored {
  event: ErrorEvent;
  receivedAt: number;
}

const PAGE_EVENTS = 50;
const SIGNALS = ['spans', 'logs'] as const;

export async function eraseUser(
  context: Context,
  project: Project,
  id: string,
): Promise<Answer<'erase_user'>> {
  const { store } = context;
  const key = name(id) ?? '';
  const keys = [...new Set([key, key.includes('@') ? key.toLowerCase() : key])];
  const hashes = keys.map((spelling) => hashUser(project.salt, spelling));
  const erasure = {
    projectId: project.id,
    hashes,
    erased: { events: 0, issues: 0, spans: 0, logs: 0, feedback: 0 },
  };

  const issues = await issuesWithSlug(store.db)
    .innerJoin('issue_users', 'issue_users.issue_id', 'issues.id')
    .where('issues.project_id', '=', project.id)
    .where('user_hash', 'in', hashes)
    .execute();
  for (const issue of new Map(issues.map((issue) => [issue.id, issue])).values())
    await eraseFromIssue(context, erasure, issue, keys);

  for (const signal of SIGNALS) {
    const traces = await store.db
      .selectFrom(signal)
      .select('trace_id')
      .distinct()
      .where('project_id', '=', project.id)
      .where('user_hash', 'in', hashes)
      .execute();
    for (const traceIds of chunksOf(traces.map(({ trace_id }) => trace_id))) {
      await store.write([project.id], (trx) => eraseTraces(trx, erasure, traceIds));
      await setImmediate();
    }
  }
  await store.write([project.id], async (trx) => {
    const written = await trx
      .selectFrom('feedback')
      .select('event_id')
      .where('project_id', '=', project.id)
      .where('user_hash', 'in', hashes)
      .execute();
    await eraseFeedback(
      trx,
      erasure,
      written.map(({ event_id }) => event_id),
      'user_hash',
      hashes,
    );
    for (const hash of hashes) await forgetVisitor(trx, project.id, hash);
  });
  return erasure.erased;
}

async function eraseFromIssue(
  context: Context,
  erasure: Erasure,
  issue: Issue,
  keys: string[],
): Promise<void> {
  const { store } = context;
  const { projectId, hashes } = erasure;
  const isTheirs = ({ userKey }: ErrorEvent): boolean => hashes.includes(userKey ?? '');
  const reread = (db: Db) => issuesWithSlug(db).where('issues.id', '=', issue.id).executeTakeFirst();

  for await (const page of pagesOf(store, issue.id)) {
    const theirs = page.filter(({ event }) => isTheirs(event));
    if (theirs.length > 0)
      await store.write([projectId], (trx) => eraseEvents(trx, erasure, issue.id, theirs));
  }

  // The events that stay give the tallies back what they shared with those that went, and one of them may be pinned.
  const current = await reread(store.db);
  if (!current) return;
  const pinned = await readPinned(store.db, current);
  const departedPin = isTheirs(pinned) ? pinned.id : null;
  for await (const page of pagesOf(store, issue.id)) {
    const staying = page
      .filter(({ event }) => !isTheirs(event))
      .map(({ event, receivedAt }) => ({ ...toOccurrence(event, receivedAt), changed: false }));
    await headlineCandidates(store.db, projectId, staying);
    await store.write([projectId], async (trx) => {
      const now = await reread(trx);
      if (now && staying.length > 0) await recountEvents(trx, now, staying, departedPin);
    });
  }

  await store.write([projectId], async (trx) => {
    // The pinned event outlives retention, and so may be the only way to its trace and its feedback.
    if (departedPin) await eraseAround(trx, erasure, [pinned]);
    if ((await reread(trx))?.pin_event_id === departedPin) {
      erasure.erased.issues++;
      return removeIssue(trx, issue.id);
    }
    const ofUser = sql<boolean>`issue_id = ${issue.id} and user_hash in (${sql.join(hashes)})`;
    const { numDeletedRows } = await trx.deleteFrom('issue_users').where(ofUser).executeTakeFirstOrThrow();
    await trx.deleteFrom('issue_scope_users').where(ofUser).execute();
    await trx
      .deleteFrom('issue_values')
      .where('issue_id', '=', issue.id)
      .where('key', '=', 'user')
      .where('value', 'in', keys)
      .execute();
    await updateIssue(trx, issue.id, { users: sql`users - ${Number(numDeletedRows)}` });
  });
  if (departedPin) await rebuild(context, [issue.id]);
}

async function* pagesOf({ db }: Store, issueId: number): AsyncGenerator<Stored[]> {
  for (let after = { at: 0, event_id: '' }; ; await setImmediate()) {
    const rows = await db
      .selectFrom('events')
      .select(['at', 'event_id', 'received_at', 'data', sharedFrames])
      .where('issue_id', '=', issueId)
      .where('at', '>=', after.at)
      .where((event) => event('at', '>', after.at).or('event_id', '>', after.event_id))
      .orderBy('at')
      .orderBy('event_id')
      .limit(PAGE_EVENTS)
      .execute();
    yield rows.map((row) => ({ event: unpackEvent(row), receivedAt: row.received_at }));
    const last = rows[PAGE_EVENTS - 1];
    if (!last) return;
    after = last;
  }
}

async function eraseEvents(trx: Db, erasure: Erasure, issueId: number, theirs: Stored[]): Promise<void> {
  const deleted = await trx
    .deleteFrom('events')
    .where('project_id', '=', erasure.projectId)
    .where('issue_id', '=', issueId)
    .where(
      'event_id',
      'in',
      theirs.map(({ event }) => event.id),
    )
    .returning(['project_id', 'event_id', 'received_at', 'stack'])
    .execute();
  if (deleted.length === 0) return;
  await dropUnusedStacks(trx, erasure.projectId, deleted);
  await trx
    .insertInto('deleted_events')
    .values(deleted.map(({ stack: _, ...row }) => row))
    .onConflict((row) => row.doNothing())
    .execute();

  const leaving = theirs.filter(({ event }) => deleted.some(({ event_id }) => event_id === event.id));
  await takeFromTallies(
    trx,
    issueId,
    leaving.map(({ event, receivedAt }) => toOccurrence(event, receivedAt)),
  );
  await trx
    .insertInto('issue_users')
    .values(leaving.map(({ event }) => ({ issue_id: issueId, user_hash: event.userKey ?? '' })))
    .onConflict((row) => row.doNothing())
    .execute();
  await updateIssue(trx, issueId, { events: sql`events - ${leaving.length}` });
  await eraseAround(
    trx,
    erasure,
    leaving.map(({ event }) => event),
  );
  erasure.erased.events += leaving.length;
}

/** The traces of these events, and the feedback on them. */
async function eraseAround(trx: Db, erasure: Erasure, events: ErrorEvent[]): Promise<void> {
  const eventIds = events.map(({ id }) => id);
  await eraseFeedback(trx, erasure, eventIds, 'event_id', eventIds);
  await eraseTraces(
    trx,
    erasure,
    events.flatMap(({ trace }) => trace?.traceId ?? []),
  );
}

async function eraseFeedback(
  trx: Db,
  { projectId, erased }: Erasure,
  eventIds: string[],
  column: 'event_id' | 'user_hash',
  values: string[],
): Promise<void> {
  const { numDeletedRows } = await changeFacts(trx, showing.events(projectId, eventIds), (facts) =>
    facts
      .deleteFrom('feedback')
      .where('project_id', '=', projectId)
      .where(column, 'in', values)
      .executeTakeFirstOrThrow(),
  );
  erased.feedback += Number(numDeletedRows);
}

/** SDKs name the user on only some of a trace's spans, so all go that are not known to be someone else's. */
async function eraseTraces(
  trx: Db,
  { projectId, hashes, erased }: Erasure,
  traceIds: string[],
): Promise<void> {
  if (traceIds.length === 0) return;
  await changeFacts(trx, showing.traces(traceIds), async (facts) => {
    for (const signal of SIGNALS) {
      const { numDeletedRows } = await facts
        .deleteFrom(signal)
        .where('project_id', '=', projectId)
        .where('trace_id', 'in', traceIds)
        .where((chunk) => chunk('user_hash', 'is', null).or('user_hash', 'in', hashes))
        .executeTakeFirstOrThrow();
      erased[signal] += Number(numDeletedRows);
    }
  });
}
