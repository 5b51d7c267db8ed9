// A regrouping maps an issue's events again, a page a transaction. Each page leaves the counts right and records how far
// the regrouping has come, so any relay can go on with it after a crash.

import { sql } from 'kysely';
import { readRevision } from '../../artifacts/bundles.ts';
import type { Context } from '../../context.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { createScrubber } from '../../event/scrub/scrubber.ts';
import { listProjects } from '../../projects/projects.ts';
import { MiB } from '../../settings.ts';
import type { Db, Store } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { symbolicate } from '../../symbolicate/index.ts';
import type { Uploads } from '../../symbolicate/symbolicator.ts';
import { type Issue, issuesWithSlug } from '../ids.ts';
import { readPinned } from '../materialize/facts.ts';
import { failWork, MAX_ATTEMPTS, WORKER_STOPPED } from '../parking.ts';
import { toOccurrence } from '../record/occurrence.ts';
import { headlineCandidates } from '../record/pin.ts';
import { sharedFrames, unpackEvent } from '../stored-events.ts';
import { moveEvents, type Remapped, recountEvents } from './events.ts';
import { handOver, type Successor } from './succession.ts';

type Regrouping = Row<'replays'>;

/** The first pass moves events. If any left and some stayed, the second counts again those that stayed. */
interface Cursor {
  pass: 'move' | 'recount';
  /** The last event that was done. */
  after: [at: number, eventId: string] | null;
  /** Later events came after the pass began. Leaving them out is what lets it end during a storm. */
  until: number;
}

interface Page {
  events: Remapped[];
  /** Null on the last page. */
  after: Cursor['after'];
}

const PAGE_EVENTS = 200;
const PAGE_BYTES = 2 * MiB;
/** How long a page's events are mapped for. */
const TURN = 300;

/** Does one page of a project's regroupings. Says whether there was one. */
export async function regroupStep(context: Context, projectId: number): Promise<boolean> {
  const { store } = context;
  const regrouping = await claim(store, projectId);
  if (!regrouping) return false;
  try {
    if (regrouping.attempts > MAX_ATTEMPTS) throw new Error(WORKER_STOPPED);
    await advance(context, regrouping);
  } catch (error) {
    if (store.engine.isOutage(error)) throw error;
    await failWork(context, 'regroup', regrouping.issue_id, error);
  }
  return true;
}

async function claim(store: Store, projectId: number): Promise<Regrouping | undefined> {
  const due = await store.db
    .selectFrom('replays')
    .select(['issue_id', 'project_id', 'turn'])
    .where('project_id', '=', projectId)
    .where('due_at', '<=', Date.now())
    .orderBy('due_at')
    .orderBy('issue_id')
    .limit(1)
    .executeTakeFirst();
  return (
    due &&
    store.write([], (trx) =>
      trx
        .updateTable('replays')
        .set({ due_at: Date.now() + store.timings.lease, turn: due.turn + 1, attempts: sql`attempts + 1` })
        .where((regrouping) => regrouping.and(due))
        .returningAll()
        .executeTakeFirst(),
    )
  );
}

async function advance(context: Context, regrouping: Regrouping): Promise<void> {
  const { store } = context;
  const { issue_id: issueId, project_id: projectId, turn } = regrouping;
  const readIssue = (db: Db) => issuesWithSlug(db).where('issues.id', '=', issueId).executeTakeFirst();
  const before = await readIssue(store.db);
  const project = (await listProjects(store.db, [projectId]))[0];
  if (!before || !project) return;

  const revision = await readRevision(store.db, projectId);
  const uploads = { context, projectId, revision, scrub: createScrubber(project.scrub) };
  const cursor =
    regrouping.cursor === null ? startOf('move', before) : (JSON.parse(regrouping.cursor) as Cursor);
  const page = await readPage(uploads, before, cursor);
  // The pinned event goes first, so that it is the successor's too. By date, a forger could get ahead of it.
  if (regrouping.cursor === null && regrouping.departed_pin !== before.pin_event_id) {
    const others = page.events.filter(({ event }) => event.id !== before.pin_event_id);
    page.events = [await readPin(uploads, before), ...others];
  }
  await headlineCandidates(store.db, projectId, page.events);

  await store.write([projectId], async (trx) => {
    const row = trx.updateTable('replays').where((row) => row.and({ issue_id: issueId, turn }));
    const ours = await row.set({ due_at: Date.now(), attempts: 0 }).returning('turn').executeTakeFirst();
    const issue = await readIssue(trx);
    // If an upload landed or the pin moved meanwhile, the page is done again.
    const current = (await readRevision(trx, projectId)) === revision;
    if (!ours || !current || issue?.pin_event_id !== before.pin_event_id) return;

    const successors = JSON.parse(regrouping.successors) as Successor[];
    let departed = regrouping.departed_pin;
    if (cursor.pass === 'recount') await recountEvents(trx, issue, page.events, departed);
    else if (await moveEvents(trx, issue, page.events, successors)) departed = issue.pin_event_id;

    let next: Cursor | null = page.after && { ...cursor, after: page.after };
    if (!next && successors.length > 0) {
      const stays = await handOver(trx, issueId, successors, departed);
      if (stays && cursor.pass === 'move') next = startOf('recount', issue);
    }
    if (!next) await trx.deleteFrom('replays').where('issue_id', '=', issueId).execute();
    else {
      await row
        .set({ cursor: JSON.stringify(next), successors: JSON.stringify(successors), departed_pin: departed })
        .execute();
    }
  });
}

function startOf(pass: Cursor['pass'], issue: Issue): Cursor {
  return { pass, after: null, until: issue.last_seen };
}

async function readPage(uploads: Uploads, issue: Issue, { pass, after, until }: Cursor): Promise<Page> {
  const [at, eventId] = after ?? [0, ''];
  const events = uploads.context.store.db
    .selectFrom('events')
    .where('issue_id', '=', issue.id)
    .where((event) => event.between('at', at, until))
    .where((event) => event('at', '>', at).or('event_id', '>', eventId))
    .orderBy('at')
    .orderBy('event_id');

  const sizes = await events
    .select(sql<number>`length(data) + coalesce(length(${sharedFrames.expression}), 0)`.as('size'))
    .limit(PAGE_EVENTS)
    .execute();
  let room = PAGE_BYTES;
  const fitting = sizes.findIndex(({ size }) => {
    room -= size;
    return room < 0;
  });
  const limit = fitting < 0 ? PAGE_EVENTS : fitting + 1;
  const rows = await events
    .select(['at', 'event_id', 'received_at', 'data', sharedFrames])
    .limit(limit)
    .execute();

  const regrouped: Remapped[] = [];
  const deadline = performance.now() + TURN;
  for (const row of rows) {
    regrouped.push(await remapEvent(pass === 'move' ? uploads : null, unpackEvent(row), row.received_at));
    if (performance.now() > deadline) return { events: regrouped, after: [row.at, row.event_id] };
  }
  const last = rows[limit - 1];
  return { events: regrouped, after: last ? [last.at, last.event_id] : null };
}

/** From the issue's own copy, since retention may have taken the event. */
async function readPin(uploads: Uploads, issue: Issue): Promise<Remapped> {
  const { db } = uploads.context.store;
  const event = await readPinned(db, issue);
  const stored = await db
    .selectFrom('events')
    .select('received_at')
    .where((row) => row.and({ project_id: issue.project_id, event_id: event.id }))
    .executeTakeFirst();
  return remapEvent(uploads, event, stored?.received_at ?? event.at);
}

async function remapEvent(uploads: Uploads | null, event: ErrorEvent, receivedAt: number): Promise<Remapped> {
  const before = JSON.stringify(event);
  if (uploads) await symbolicate(event, uploads);
  return { ...toOccurrence(event, receivedAt), changed: JSON.stringify(event) !== before };
}
