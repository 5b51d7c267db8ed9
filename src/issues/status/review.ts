// Reviews resolved issues after something that bears on their fix: an event, a deploy, a new release or traffic.

import { sql } from 'kysely';
import type { Step } from '../../jobs/job.ts';
import type { Timeline } from '../../releases/timeline.ts';
import { readTimeline } from '../../releases/timeline.ts';
import type { Db } from '../../store/dialect.ts';
import { deleteRows } from '../../store/rows.ts';
import type { LateEvents } from '../recording/late-events.ts';
import { forgetLateEvents, readLateEvents } from '../recording/late-events.ts';
import type { Occurrence } from '../recording/occurrence.ts';
import { toOccurrence } from '../recording/occurrence.ts';
import { movePin, readPinRules, withHeadline } from '../recording/pin.ts';
import type { Fix } from '../stored/fix.ts';
import { fixColumns, fixOf } from '../stored/fix.ts';
import { addToHistory, nameFixRelease } from '../stored/history.ts';
import type { IssueRow } from '../stored/ids.ts';
import { readEventPage } from '../stored/pages.ts';
import { saveIssues, updateIssue } from '../stored/write.ts';
import { type Reach, readReaches } from './reach.ts';
import type { LateEvent } from './rules.ts';
import { afterReopening, findReopening, judge, newFix } from './rules.ts';

interface Reviewed {
  issue: IssueRow;
  /** With the evidence as it now stands. */
  fix: Fix;
  /** The earliest event that brings the issue back, and the event itself unless retention has taken it. */
  reopening?: LateEvent & { occurrence: Occurrence | undefined };
  /** The sources of late events that are too many to keep. */
  dropped: LateEvents[];
}

const ISSUES_PER_STEP = 100;
/** An issue keeps this many sources of late events. The events of smaller ones are added to its total. */
const MOST_SOURCES = 50;
const SOURCES_SHOWN = 3;

/** The key is an issue's id, or empty for all of a project's. The cursor is the last issue that was done. */
export const reviewFixes: Step<number> = async ({ store: { db } }, { projectId, key, cursor }) => {
  const issues = await db
    .selectFrom('issues')
    .selectAll()
    .where((row) => row.and({ project_id: projectId, status: 'RESOLVED' }))
    .where('id', key ? '=' : '>', key ? Number(key) : (cursor ?? 0))
    .orderBy('id')
    .limit(ISSUES_PER_STEP)
    .execute();
  if (issues.length === 0) return undefined;
  const ids = issues.map(({ id }) => id);
  const sources = await readLateEvents(db, ids);
  const timeline = await readTimeline(db, projectId, [
    ...issues.flatMap((issue) => [issue.fix_release, fixOf(issue)?.after ?? null]),
    ...sources.map(({ release }) => release),
  ]);
  const reachOf = await readReaches(db, ids);

  const changed: Reviewed[] = [];
  for (const issue of issues) {
    const reviewed = await review(
      db,
      timeline,
      issue,
      reachOf(issue.id),
      sources.filter(({ issue_id }) => issue_id === issue.id),
    );
    if (reviewed && (reviewed.reopening || JSON.stringify(reviewed.fix) !== issue.fix_detail))
      changed.push(reviewed);
  }
  const progress = issues.length === ISSUES_PER_STEP ? { cursor: ids.at(-1) } : undefined;
  // If someone decided about one of them meanwhile, the step is done again.
  return changed.length === 0 ? progress : async (trx) => ((await save(trx, changed)) ? progress : {});
};

/** Nothing while a release that it depends on has no place yet. Placing that asks for another review. */
async function review(
  db: Db,
  timeline: Timeline,
  issue: IssueRow,
  reach: Reach,
  sources: LateEvents[],
): Promise<Reviewed | undefined> {
  // An issue that was resolved before fixes were recorded has none.
  const old = fixOf(issue) ?? newFix(timeline, reach, { pr: issue.pr, at: issue.status_at });
  const late = sources
    .flatMap(({ environment, release, ...row }) => [
      { environment, release, at: row.first_at, id: row.first_event_id },
      { environment, release, at: row.last_at, id: row.last_event_id },
    ])
    .sort((a, b) => a.at - b.at);
  const isPlaced = (version: string | null): boolean => {
    const release = timeline.releases.get(version ?? '');
    return !release || (release.position !== null && release.unexamined === 0);
  };
  const ready = isPlaced(old.release) ? late.filter(({ release }) => isPlaced(release)) : [];

  const event = findReopening(timeline, old, reach, ready, Date.now());
  if (event) {
    const reopening = { ...event, occurrence: await readOccurrence(db, issue, event.id) };
    return { issue, fix: afterReopening(timeline, old, reach, event), reopening, dropped: [] };
  }
  if (ready.length < late.length) return undefined;

  const total = (rows: LateEvents[]): number => rows.reduce((sum, { events }) => sum + events, 0);
  const dropped = sources.slice(MOST_SOURCES);
  const shown = sources
    .slice(0, SOURCES_SHOWN)
    .map(({ release, environment, events }) => ({ release: release || null, environment, events }));
  const fix = {
    ...judge(timeline, old, reach, late),
    unlisted: old.unlisted + total(dropped),
    late: { events: old.unlisted + total(sources), sources: shown },
  };
  return { issue, fix, dropped };
}

/** The event will become the pinned one, so it goes through the guard here and not under the lock. */
async function readOccurrence(db: Db, issue: IssueRow, eventId: string): Promise<Occurrence | undefined> {
  const { events } = await readEventPage(
    db,
    sql`project_id = ${issue.project_id} and event_id = ${eventId} and +issue_id = ${issue.id}`,
  );
  return events.map(({ event, receivedAt }) => withHeadline(toOccurrence(event, receivedAt)))[0];
}

/** Says whether the issues were still as they had been read. */
async function save(trx: Db, reviewed: Reviewed[]): Promise<boolean> {
  const rows = await trx
    .selectFrom('issues')
    .selectAll()
    .where(
      'id',
      'in',
      reviewed.map(({ issue }) => issue.id),
    )
    .execute();
  const judged: IssueRow[] = [];
  let saved = 0;
  for (const { issue: before, fix, reopening, dropped } of reviewed) {
    const issue = rows.find(({ id }) => id === before.id);
    if (issue?.status_at !== before.status_at || issue.fix_detail !== before.fix_detail) continue;
    saved++;
    if (issue.fix_release && fix.release && fix.release !== issue.fix_release)
      await nameFixRelease(trx, issue.id, issue.fix_release, fix.release);
    await deleteRows(
      trx,
      'late_events',
      ['issue_id', 'environment', 'release'],
      dropped.map((row) => ({ ...row })),
    );
    if (reopening) await reopen(trx, issue, fix, reopening);
    else judged.push({ ...issue, ...fixColumns(fix) });
  }
  await saveIssues(trx, judged, ['fix_release', 'fix_detail']);
  return saved === reviewed.length;
}

async function reopen(
  trx: Db,
  issue: IssueRow,
  fix: Fix,
  { at, release, occurrence }: Required<Reviewed>['reopening'],
): Promise<void> {
  await forgetLateEvents(trx, issue.id);
  await updateIssue(trx, issue.id, {
    status: 'REGRESSED',
    status_at: Date.now(),
    began_at: at,
    announce: 'issue.regressed',
    ...fixColumns(fix),
  });
  await addToHistory(
    trx,
    issue,
    { via: 'event', name: null },
    { action: 'REGRESSED', release: release || null, pr: issue.pr },
  );
  // Its user may have been erased since it was read.
  if (!occurrence || !(await isStored(trx, issue, occurrence.event.id))) return;
  const pin = await (await readPinRules(trx, issue.project_id, [occurrence])).replacing(
    issue,
    occurrence,
    true,
  );
  if (pin) await movePin(trx, issue, pin, occurrence);
}

async function isStored(db: Db, { project_id }: IssueRow, event_id: string): Promise<boolean> {
  return (
    (await db
      .selectFrom('events')
      .select('event_id')
      .where((row) => row.and({ project_id, event_id }))
      .executeTakeFirst()) !== undefined
  );
}
