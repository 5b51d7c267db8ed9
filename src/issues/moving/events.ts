// The one way in which stored events leave an issue, for another or for good. Each call leaves every count right, so a job
// can stop after any. `trx` must hold the project's lock, and the issues have been read in it.

import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import type { Db } from '../../store/dialect.ts';
import { inChunks } from '../../store/store.ts';
import { startOfHour } from '../../time.ts';
import { arriving, countEvents, leaving } from '../recording/count.ts';
import { noteLateEvents } from '../recording/late-events.ts';
import type { Occurrence } from '../recording/occurrence.ts';
import { toOccurrence } from '../recording/occurrence.ts';
import type { Pin } from '../recording/pin.ts';
import { readPinRules } from '../recording/pin.ts';
import { dropUnusedStacks } from '../stored/events.ts';
import type { IssueRow } from '../stored/ids.ts';
import { isClosed } from '../stored/ids.ts';
import { ofIssue, readEventPage } from '../stored/pages.ts';
import { updateIssue } from '../stored/write.ts';
import type { TallyChange } from '../tallies/index.ts';
import type { Profile } from '../tallies/profile.ts';

/** Events, and the issue that they go to. Without one they are deleted, and do not count again if they are resent. */
export interface Move {
  profiles: Profile[];
  to: IssueRow | null;
}

/** Gives how many events left. One that has expired or moved since it was read is passed over. */
export async function moveEvents(trx: Db, from: IssueRow, moves: Move[]): Promise<number> {
  const changes: TallyChange[] = [];
  const left: Profile[] = [];

  for (const { profiles, to } of moves) {
    const moved = await relocate(trx, from, profiles, to);
    left.push(...moved);
    if (!to) continue;
    changes.push(arriving(to, moved));
    // What happened before someone dealt with either issue is no news.
    const dealtWithAt = Math.max(to.status_at, isClosed(from) ? from.status_at : 0);
    if (to.status === 'RESOLVED')
      await noteLateEvents(
        trx,
        to,
        moved.filter(({ at }) => at > dealtWithAt),
      );
  }
  if (left.length > 0) await countEvents(trx, from.project_id, [leaving(from, left), ...changes]);
  return left.length;
}

async function relocate(
  trx: Db,
  { id, project_id }: IssueRow,
  profiles: Profile[],
  to: IssueRow | null,
): Promise<Profile[]> {
  if (profiles.length === 0) return [];
  // The plus keeps SQLite to the primary key.
  const stored = sql<boolean>`project_id = ${project_id} and +issue_id = ${id} and event_id in (${sql.join(profiles.map(({ eventId }) => eventId))})`;
  const rows = to
    ? await trx.updateTable('events').set({ issue_id: to.id }).where(stored).returning('event_id').execute()
    : await deleteEvents(trx, project_id, stored, true);
  const ids = new Set(rows.map(({ event_id }) => event_id));
  return profiles.filter(({ eventId }) => ids.has(eventId));
}

/** Deletes events with the stacks that only they had, and leaves the tallies alone. `early` keeps their ids. */
export async function deleteEvents(trx: Db, projectId: number, which: RawBuilder<boolean>, early: boolean) {
  const gone = await trx
    .deleteFrom('events')
    .where(which)
    .returning(['event_id', 'issue_id', 'received_at', 'stack'])
    .execute();
  await dropUnusedStacks(trx, projectId, gone);
  const ids = early
    ? gone.map(({ event_id, received_at }) => ({ project_id: projectId, event_id, received_at }))
    : [];
  await inChunks(ids, (chunk) =>
    trx
      .insertInto('deleted_events')
      .values(chunk)
      .onConflict((row) => row.doNothing())
      .execute(),
  );
  return gone;
}

/** After some of its events have left: narrows an issue's first and last dates to those that stayed. */
export async function narrowDates(trx: Db, issue: IssueRow): Promise<void> {
  const stored = trx.selectFrom('events').select('at').where(ofIssue(issue.id)).limit(1);
  const hours = trx.selectFrom('issue_hours').select('hour').where(ofIssue(issue.id)).limit(1);
  const edge = async (order: 'asc' | 'desc', stated: number): Promise<number> => {
    const at = (await stored.orderBy('at', order).executeTakeFirst())?.at;
    const hour = (await hours.orderBy('hour', order).executeTakeFirst())?.hour;
    if (at !== undefined && startOfHour(at) === hour) return at;
    // The event at that end has expired, and only its hour is known.
    return hour === undefined || hour === startOfHour(stated) ? stated : hour;
  };
  const first_seen = await edge('asc', issue.first_seen);
  await updateIssue(trx, issue.id, {
    first_seen,
    began_at: Math.max(issue.began_at, first_seen),
    last_seen: await edge('desc', issue.last_seen),
  });
}

/** For an issue whose pinned event has left: the first of these stored events to arrive, unless another may take over from it. */
export async function choosePin(
  db: Db,
  projectId: number,
  among: RawBuilder<boolean>,
): Promise<{ pin: Pin; occurrence: Occurrence } | undefined> {
  const { events } = await readEventPage(db, among);
  const occurrences = events
    .sort((a, b) => a.receivedAt - b.receivedAt)
    .map(({ event, receivedAt }) => toOccurrence(event, receivedAt));
  const rules = await readPinRules(db, projectId, occurrences);
  let best: { pin: Pin; occurrence: Occurrence } | undefined;
  for (const occurrence of occurrences) {
    const pin = best ? await rules.replacing(best.pin, occurrence) : rules.pinOf(occurrence);
    if (pin) best = { pin, occurrence };
  }
  return best;
}
