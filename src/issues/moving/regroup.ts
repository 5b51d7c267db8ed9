// After an upload, an issue's events are symbolicated again, a page at a time, and those that now belong elsewhere move.

import { sql } from 'kysely';
import { readRevision } from '../../artifacts/bundles.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { createScrubber } from '../../event/scrub/scrubber.ts';
import type { Step } from '../../jobs/job.ts';
import { listProjects } from '../../projects/projects.ts';
import type { Db } from '../../store/dialect.ts';
import { awaitedBy, symbolicate } from '../../symbolicate/index.ts';
import type { Uploads } from '../../symbolicate/symbolicator.ts';
import type { Assigned } from '../recording/assign.ts';
import { assignIssues } from '../recording/assign.ts';
import type { Occurrence } from '../recording/occurrence.ts';
import { toOccurrence } from '../recording/occurrence.ts';
import { headlineCandidates, movePin, readPinRules } from '../recording/pin.ts';
import { dropUnusedStacks, keepStacks } from '../stored/events.ts';
import { findIssue } from '../stored/ids.ts';
import type { Position, StoredEvent } from '../stored/pages.ts';
import { ofIssue, readEventPage, readPinned } from '../stored/pages.ts';
import { keepWaits } from '../stored/waits.ts';
import { readIssueRow } from '../stored/write.ts';
import { moveEvents } from './events.ts';
import type { Successor } from './hand-over.ts';
import { prepareHandOver } from './hand-over.ts';

interface Cursor {
  /** The last event that was done. Null at the start, and `end` after the last page. */
  after: Position | null | 'end';
  /** Later events came after the upload. Leaving them out is what lets it end during a storm. */
  until?: number;
  successors: Successor[];
  /** The id of the pinned event, if that belongs to a successor. */
  departedPin?: string;
}

/** How long a page's events are symbolicated for. */
const TURN = 300;

export const regroupIssue: Step<Cursor> = async (context, { projectId, key, cursor: saved }) => {
  const { db } = context.store;
  const before = await findIssue(db, key, [projectId]);
  const [project] = await listProjects(db, [projectId]);
  if (!before || !project) return undefined;
  const cursor = { after: null, until: before.last_seen, successors: [], ...saved };
  if (cursor.after === 'end') return prepareHandOver(db, before, cursor.successors, cursor.departedPin);

  const revision = await readRevision(db, projectId);
  const uploads = { context, projectId, revision, scrub: createScrubber(project.scrub) };
  // The pinned event goes first, so that it is its successor's too. By date, a forger could get ahead of it.
  const pinnedEvent = cursor.after === null ? await readPinned(db, before) : undefined;
  const pinned = pinnedEvent && (await remap(uploads, pinnedEvent, before.first_seen, false));
  const page = await readEventPage(db, sql`${ofIssue(before.id)} and at <= ${cursor.until}`, cursor.after);

  const changed: Occurrence[] = [];
  const unchanged: { issueId: number; awaited: string[] }[] = [];
  let { after } = page;
  const deadline = performance.now() + TURN;
  for (const { event, receivedAt } of page.events) {
    const occurrence = await remap(uploads, event, receivedAt, page.events.length > 1);
    if (occurrence) changed.push(occurrence);
    else unchanged.push({ issueId: before.id, awaited: awaitedBy(event) });
    if (performance.now() < deadline) continue;
    after = [event.at, event.id];
    break;
  }
  if (pinnedEvent && !pinned) unchanged.push({ issueId: before.id, awaited: awaitedBy(pinnedEvent) });
  await headlineCandidates(db, projectId, [...(pinned ? [pinned] : []), ...changed]);

  return async (trx) => {
    const current = await readIssueRow(trx, before.id);
    if (!current) return undefined;
    // If an upload landed or the pin moved meanwhile, the page is done again.
    if ((await readRevision(trx, projectId)) !== revision || current.pin_event_id !== before.pin_event_id)
      return {};

    const rules = await readPinRules(trx, projectId, [...(pinned ? [pinned] : []), ...changed]);
    const note = ({ issue: { id }, opened }: Assigned, events: number): void => {
      const known = cursor.successors.find((successor) => successor.id === id);
      if (known) known.events += events;
      else cursor.successors.push({ id, events, opened });
    };
    for (const home of pinned ? await assignIssues(trx, projectId, [pinned], rules) : []) {
      if (home.issue.id === before.id && pinned) await movePin(trx, current, rules.pinOf(pinned), pinned);
      else {
        cursor.departedPin = before.pin_event_id;
        note(home, 0);
      }
    }

    await replaceBodies(trx, projectId, changed, page.events);
    await keepWaits(trx, projectId, unchanged);
    const departing = (await assignIssues(trx, projectId, changed, rules)).filter(
      ({ issue }) => issue.id !== before.id,
    );
    for (const home of departing) note(home, home.occurrences.length);
    const moves = departing.map(({ issue, occurrences }) => ({
      to: issue,
      profiles: occurrences.map(({ profile }) => profile),
    }));
    await moveEvents(trx, (await readIssueRow(trx, before.id)) ?? current, moves);

    return after || cursor.successors.length > 0
      ? { cursor: { ...cursor, after: after ?? 'end' } }
      : undefined;
  };
};

/** Nothing where the uploads make no difference to it. */
async function remap(
  uploads: Uploads,
  event: ErrorEvent,
  receivedAt: number,
  shares: boolean,
): Promise<Occurrence | undefined> {
  const before = JSON.stringify(event);
  await symbolicate(event, uploads);
  return JSON.stringify(event) === before ? undefined : toOccurrence(event, receivedAt, shares);
}

async function replaceBodies(
  trx: Db,
  project_id: number,
  changed: Occurrence[],
  before: StoredEvent[],
): Promise<void> {
  const bodies = changed.map(({ packed }) => packed);
  await keepStacks(trx, project_id, bodies);
  for (const { event, packed } of changed)
    await trx
      .updateTable('events')
      .set({ data: packed.data, stack: packed.stack ?? null })
      .where((row) => row.and({ project_id, event_id: event.id }))
      .execute();
  await dropUnusedStacks(trx, project_id, [...before, ...bodies]);
}
