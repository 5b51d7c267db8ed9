// Reviews resolved issues after something that bears on their fix: an event, a deploy, a new release or traffic.

import type { Context } from '../../context.ts';
import { readTimeline, type Timeline } from '../../releases/timeline.ts';
import { changeFacts, showing } from '../../store/stale.ts';
import type { Db, Store } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { MINUTE } from '../../time.ts';
import { addToHistory, nameFixRelease } from '../history.ts';
import { announce } from '../record/announce.ts';
import { headlineOf } from '../record/headline.ts';
import { type Occurrence, toOccurrence } from '../record/occurrence.ts';
import { challenge } from '../record/pin.ts';
import { sharedFrames, unpackEvent } from '../stored-events.ts';
import { movePin, updateIssue } from '../write.ts';
import { forgetLateEvents, type LateEvents, readLateEvents } from './late-events.ts';
import { afterReopening, type Fix, judge, type LateEvent, newFix, type Reach, reopens } from './rules.ts';
import { fixColumns, fixOf, readReach } from './stored.ts';

type Issue = Row<'issues'>;

interface Findings {
  timeline: Timeline;
  fix: Fix;
  reach: Reach;
  sources: LateEvents[];
  late: (LateEvent & { id: string })[];
  /** The earliest event that brings the issue back. */
  reopening: (LateEvent & { id: string }) | undefined;
  /** Whether some event's release has yet to be placed in git's history. */
  waiting: boolean;
}

const ISSUES_PER_PASS = 20;
/** An issue keeps this many sources of late events. The events of smaller ones are added to its total. */
const MOST_SOURCES = 50;
const SOURCES_SHOWN = 3;

/** Reviews the fixes that have been due longest. Says whether there were any. */
export async function reviewFixes({ store, log }: Context): Promise<boolean> {
  const due = await store.db
    .selectFrom('issues')
    .selectAll()
    .where('fix_review_at', '<=', Date.now())
    .orderBy('fix_review_at')
    .limit(ISSUES_PER_PASS)
    .execute();

  for (const before of due) {
    try {
      await review(store, before);
    } catch (error) {
      if (store.engine.isOutage(error)) throw error;
      log.error({ err: error, issueId: before.id }, 'A fix could not be reviewed. It will be tried again.');
      await store.write([before.project_id], (trx) => reviewAt(trx, before.id, Date.now() + MINUTE));
    }
  }
  return due.length > 0;
}

async function review(store: Store, before: Issue): Promise<void> {
  // The event that will become the pinned one goes through the guard, which is too slow to run under the lock.
  const seen = before.status === 'RESOLVED' ? await gather(store.db, before) : undefined;
  const occurrence = seen?.reopening && (await readOccurrence(store.db, before, seen.reopening.id));

  await store.write([before.project_id], async (trx) => {
    const issue = await trx.selectFrom('issues').selectAll().where('id', '=', before.id).executeTakeFirst();
    if (issue?.status !== 'RESOLVED') return reviewAt(trx, before.id, null);
    if (seen?.reopening && issue.status_at === before.status_at && issue.fix_detail === before.fix_detail)
      return reopen(trx, issue, seen, seen.reopening, occurrence);

    const current = await gather(trx, issue);
    if (current.reopening || current.waiting) return reviewAt(trx, issue.id, Date.now());
    return saveVerdict(trx, issue, current);
  });
}

async function gather(db: Db, issue: Issue): Promise<Findings> {
  const sources = await readLateEvents(db, issue.id);
  const timeline = await readTimeline(db, issue.project_id, [
    issue.fix_release,
    ...sources.map(({ release }) => release),
  ]);
  const reach = await readReach(db, issue.id);
  // An issue that an earlier version of the relay resolved has no fix on record.
  const fix = fixOf(issue) ?? newFix(timeline, reach, { pr: issue.pr, at: issue.status_at });

  const late = sources
    .flatMap(({ environment, release, ...row }) => [
      { environment, release, at: row.first_at, id: row.first_event_id },
      { environment, release, at: row.last_at, id: row.last_event_id },
    ])
    .sort((a, b) => a.at - b.at);
  const isPlaced = (version: string | null): boolean => !timeline.releases.get(version ?? '')?.unexamined;
  const ready = isPlaced(fix.release) ? late.filter(({ release }) => isPlaced(release)) : [];
  const reopening = ready.find((event) => reopens(timeline, fix, reach, event, Date.now()));
  return { timeline, fix, reach, sources, late, reopening, waiting: ready.length < late.length };
}

/** Nothing once retention has taken the event. */
async function readOccurrence(db: Db, issue: Issue, eventId: string): Promise<Occurrence | undefined> {
  const row = await db
    .selectFrom('events')
    .select(['data', sharedFrames, 'received_at'])
    .where((event) => event.and({ project_id: issue.project_id, event_id: eventId, issue_id: issue.id }))
    .executeTakeFirst();
  if (!row) return undefined;
  const event = unpackEvent(row);
  return { ...toOccurrence(event, row.received_at), headline: headlineOf(event) };
}

async function reopen(
  trx: Db,
  issue: Issue,
  { timeline, fix, reach }: Findings,
  event: LateEvent,
  occurrence: Occurrence | undefined,
): Promise<void> {
  const failed = afterReopening(timeline, fix, reach, event);
  await noteRelease(trx, issue, failed);
  await forgetLateEvents(trx, issue.id);
  await updateIssue(trx, issue.id, {
    status: 'REGRESSED',
    status_at: Date.now(),
    began_at: event.at,
    ...fixColumns(failed),
  });
  const pin = occurrence && challenge(issue, occurrence, timeline.releases.get(event.release), true);
  if (pin) await movePin(trx, issue.id, pin, occurrence);
  const entry = { action: 'REGRESSED', release: event.release || null, pr: issue.pr } as const;
  await addToHistory(trx, issue, { via: 'event', name: null }, entry);
  await announce(trx, [{ issue, opened: false, news: 'issue.regressed' }]);
}

async function saveVerdict(trx: Db, issue: Issue, findings: Findings): Promise<void> {
  const { timeline, fix: old, reach, sources, late } = findings;
  const total = (rows: LateEvents[]): number => rows.reduce((sum, { events }) => sum + events, 0);
  const dropped = sources.slice(MOST_SOURCES);
  for (const { issue_id, environment, release } of dropped) {
    await trx
      .deleteFrom('late_events')
      .where((row) => row.and({ issue_id, environment, release }))
      .execute();
  }

  const fix: Fix = {
    ...judge(timeline, old, reach, late),
    unlisted: old.unlisted + total(dropped),
    late: {
      events: old.unlisted + total(sources),
      sources: sources
        .slice(0, SOURCES_SHOWN)
        .map(({ release, environment, events }) => ({ release: release || null, environment, events })),
    },
  };
  const columns = fixColumns(fix);
  if (columns.fix_detail === issue.fix_detail) return reviewAt(trx, issue.id, null);
  await noteRelease(trx, issue, fix);
  const fix_judged_at = fix.verdict === old.verdict ? (issue.fix_judged_at ?? fix.at) : Date.now();
  await updateIssue(trx, issue.id, { ...columns, fix_judged_at });
}

async function noteRelease(trx: Db, { id, fix_release: given }: Issue, { release }: Fix): Promise<void> {
  if (given && release && release !== given) await nameFixRelease(trx, id, given, release);
}

/** When a review is due shows in no essence. */
async function reviewAt(trx: Db, id: number, at: number | null): Promise<void> {
  await changeFacts(trx, showing.nothing, (facts) =>
    facts.updateTable('issues').set({ fix_review_at: at }).where('id', '=', id).execute(),
  );
}
