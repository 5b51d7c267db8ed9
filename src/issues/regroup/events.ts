// What a page of a regrouping does to an issue. `trx` must hold the project's lock.

import { sql } from 'kysely';
import { sightReleases } from '../../releases/releases.ts';
import { dropUnusedStacks } from '../../store/stacks.ts';
import { type Db, inChunks } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { announce } from '../record/announce.ts';
import { recordQuietly } from '../record/index.ts';
import { keepWaits } from '../record/keep.ts';
import { openMatcher } from '../record/match.ts';
import type { Occurrence } from '../record/occurrence.ts';
import { challenge, pinOf } from '../record/pin.ts';
import { restoreTallies, takeFromTallies } from '../record/tallies.ts';
import { keepStacks } from '../stored-events.ts';
import { movePin, updateIssue } from '../write.ts';
import type { Successor } from './succession.ts';

type Issue = Row<'issues'>;

export interface Remapped extends Occurrence {
  /** Whether mapping it again made a difference. */
  changed: boolean;
}

/**
 * Files the events that now group elsewhere under their new issues, which it adds to `successors`, and updates the
 * rest in place. Says whether the pinned event left.
 */
export async function moveEvents(
  trx: Db,
  issue: Issue,
  page: Remapped[],
  successors: Successor[],
): Promise<boolean> {
  const matcher = await openMatcher(
    trx,
    issue.project_id,
    page.map(({ keys }) => keys),
  );
  const stays = ({ changed, keys }: Remapped): boolean => !changed || matcher.find(keys) === issue.id;
  const leaving = page.filter((regrouped) => !stays(regrouped));

  await keep(trx, issue, page.filter(stays));
  if (leaving.length > 0) await send(trx, issue, leaving, successors);
  return leaving.some(({ event }) => event.id === issue.pin_event_id);
}

/** Restores the tallied values that the events which stayed share with those that left, and pins one if the pinned event left. */
export async function recountEvents(
  trx: Db,
  issue: Issue,
  page: Remapped[],
  departedPin: string | null,
): Promise<void> {
  const filed = page.map((occurrence) => ({ ...occurrence, issueId: issue.id }));
  await updateIssue(trx, issue.id, { users: issue.users + (await restoreTallies(trx, issue, filed)) });

  const first = page.reduce((a, b) => (a && a.receivedAt <= b.receivedAt ? a : b), page[0]);
  await repin(trx, issue, issue.pin_event_id === departedPin ? first : undefined, page);
}

async function keep(trx: Db, issue: Issue, staying: Remapped[]): Promise<void> {
  const changed = staying.filter(({ changed }) => changed);
  const before = await inChunks(
    changed.map(({ event }) => event.id),
    (ids) =>
      trx
        .selectFrom('events')
        .select('stack')
        .where('project_id', '=', issue.project_id)
        .where('event_id', 'in', ids)
        .execute(),
  );
  await keepStacks(
    trx,
    issue.project_id,
    changed.map(({ packed }) => packed),
  );
  for (const { event, packed } of changed) {
    await trx
      .updateTable('events')
      .set({ data: packed.data, stack: packed.stack ?? null })
      .where((row) => row.and({ project_id: issue.project_id, event_id: event.id, issue_id: issue.id }))
      .execute();
  }
  await dropUnusedStacks(trx, issue.project_id, [...before, ...changed.map(({ packed }) => packed)]);
  await keepWaits(
    trx,
    issue.project_id,
    staying.map((occurrence) => ({ ...occurrence, issueId: issue.id })),
  );
  await repin(
    trx,
    issue,
    changed.find(({ event }) => event.id === issue.pin_event_id),
    changed,
  );
}

async function send(trx: Db, issue: Issue, leaving: Remapped[], successors: Successor[]): Promise<void> {
  const remove = (issueIds: number[], eventIds: string[]) =>
    trx
      .deleteFrom('events')
      .where('project_id', '=', issue.project_id)
      .where('event_id', 'in', eventIds)
      .where('issue_id', 'in', issueIds)
      .returning(['event_id', 'stack'])
      .execute();
  const removed = await remove(
    [issue.id],
    leaving.map(({ event }) => event.id),
  );
  const stored = new Set(removed.map(({ event_id }) => event_id));
  const moving = leaving.filter(({ event }) => stored.has(event.id) || event.id === issue.pin_event_id);

  const users = await takeFromTallies(trx, issue.id, moving);
  await updateIssue(trx, issue.id, { events: sql`events - ${moving.length}`, users: sql`users - ${users}` });

  const { filed, touched } = await recordQuietly(trx, issue.project_id, moving, issue);
  // A new successor is a known bug under a new name. A resolved one that this reopens is real news.
  await announce(
    trx,
    touched.filter(({ opened }) => !opened),
  );
  for (const { issueId, event } of filed) {
    const opened = touched.some((entry) => entry.issue.id === issueId && entry.opened);
    const successor = successors.find(({ id }) => id === issueId);
    if (successor) successor.events++;
    else successors.push({ id: issueId, events: 1, opened });
    // A pin that outlived its event does not bring the event back.
    if (!stored.has(event.id)) await remove([issueId], [event.id]);
  }
  await dropUnusedStacks(trx, issue.project_id, [...removed, ...moving.map(({ packed }) => packed)]);
}

/** Pins `forced`, if there is one, and then lets each of `challengers` take over where a new event could. */
async function repin(
  trx: Db,
  issue: Issue,
  forced: Occurrence | undefined,
  challengers: Occurrence[],
): Promise<void> {
  const releases = await sightReleases(
    trx,
    issue.project_id,
    challengers.map(({ event }) => event),
  );
  const releaseOf = ({ event }: Occurrence) => releases.get(event.release ?? '');

  let best = forced && { occurrence: forced, pin: pinOf(forced, releaseOf(forced)) };
  for (const occurrence of challengers) {
    const pin = challenge(best?.pin ?? issue, occurrence, releaseOf(occurrence), false);
    if (pin) best = { occurrence, pin };
  }
  if (!best) return;
  await movePin(trx, issue.id, best.pin, best.occurrence);
}
