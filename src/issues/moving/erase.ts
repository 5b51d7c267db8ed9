// Erases one user's data: first from each issue that they have a part in, and then their traces and feedback.

import { type RawBuilder, sql } from 'kysely';
import type { Answer } from '../../../api/index.ts';
import type { Context } from '../../context.ts';
import { name } from '../../event/loose.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { hashUser } from '../../event/user.ts';
import type { Step } from '../../jobs/job.ts';
import { runJob } from '../../jobs/queue.ts';
import { reanalyse } from '../../jobs/reanalyse.ts';
import type { Project } from '../../projects/projects.ts';
import type { Db } from '../../store/dialect.ts';
import type { Store } from '../../store/store.ts';
import { countEvents } from '../recording/count.ts';
import { movePin } from '../recording/pin.ts';
import type { IssueRow } from '../stored/ids.ts';
import type { EventPage } from '../stored/pages.ts';
import { hasEvents, ofIssue, readEventPage, readPinned } from '../stored/pages.ts';
import { readIssueRow } from '../stored/write.ts';
import { takeExpired } from '../tallies/expired.ts';
import { profileOf } from '../tallies/profile.ts';
import type { Tallied } from '../tallies/table.ts';
import { visitorOf } from '../tallies/visitors.ts';
import { purgeIssue } from './delete.ts';
import { choosePin, moveEvents, narrowDates } from './events.ts';

type Erased = Answer<'erase_user'>;

interface Cursor {
  erased: Erased;
  /** The issue that is under way. */
  issueId?: number;
  /** The issues up to this one have no part of the user left. */
  searched: number;
}

interface Erasure {
  projectId: number;
  /** What stands for the user. An email address may have been sent in either case. */
  hashes: string[];
  erased: Erased;
}

const NOTHING: Erased = { events: 0, issues: 0, spans: 0, logs: 0, feedback: 0 };
const SIGNALS = ['spans', 'logs'] as const;
const TRACES_PER_STEP = 200;
/** Values of these keys say nothing of a person. */
const IMPERSONAL_KEYS = ['release', 'environment', 'browser', 'os', 'locale'];

/** Resolves when the user is erased. */
export async function requestErasure(context: Context, project: Project, id: string): Promise<Erased> {
  const key = name(id) ?? '';
  const spellings = new Set([key, key.includes('@') ? key.toLowerCase() : key]);
  const hashes = [...spellings].map((spelling) => hashUser(project.salt, spelling));
  return (await runJob<Erased>(context, 'erase', project.id, hashes.join(' '))) ?? NOTHING;
}

export const eraseUser: Step<Cursor> = async ({ store }, { projectId, key, cursor: saved }) => {
  const cursor: Cursor = saved ?? { erased: { ...NOTHING }, searched: 0 };
  const erasure = { projectId, hashes: key.split(' '), erased: cursor.erased };
  cursor.issueId ??= await nextIssue(store.db, erasure, cursor);
  if (cursor.issueId === undefined)
    return async (trx) => ((await eraseRest(trx, erasure)) ? { result: cursor.erased } : { cursor });

  const eraseSome = await prepareIssue(store, erasure, cursor.issueId);
  return async (trx) => ({ cursor: (await eraseSome(trx)) ? { ...cursor, issueId: undefined } : cursor });
};

const ofUser = ({ hashes }: Erasure): RawBuilder<boolean> => sql`user_hash in (${sql.join(hashes)})`;

/** The literal lets the database use its partial index. */
const eventsOf = (erasure: Erasure): RawBuilder<boolean> =>
  sql`project_id = ${erasure.projectId} and user_hash <> '' and ${ofUser(erasure)}`;

async function nextIssue(db: Db, erasure: Erasure, cursor: Cursor): Promise<number | undefined> {
  const counted = await db
    .selectFrom('issues')
    .select('id')
    .where('project_id', '=', erasure.projectId)
    .where('id', '>', cursor.searched)
    .where(sql<boolean>`(pin_user_hash in (${sql.join(erasure.hashes)})
      or exists (select 1 from issue_users where issue_id = issues.id and ${ofUser(erasure)})
      or exists (select 1 from expired_tallies where issue_id = issues.id and ${ofUser(erasure)})
      or id in (select issue_id from events where ${eventsOf(erasure)}))`)
    .orderBy('id')
    .limit(1)
    .executeTakeFirst();
  cursor.searched = counted?.id ?? Number.MAX_SAFE_INTEGER;
  return counted?.id;
}

/** The function that it gives erases a page of the user's events, and with the last all else. It says whether that was all. */
async function prepareIssue(
  store: Store,
  erasure: Erasure,
  issueId: number,
): Promise<(trx: Db) => Promise<boolean>> {
  const { projectId, hashes, erased } = erasure;
  const theirs = sql<boolean>`${eventsOf(erasure)} and +issue_id = ${issueId}`;
  const page = await readEventPage(store.db, theirs);
  const hasTheirPin = (issue: IssueRow | undefined): boolean => hashes.includes(issue?.pin_user_hash ?? '');
  const next =
    !page.after && hasTheirPin(await readIssueRow(store.db, issueId))
      ? await choosePin(store.db, projectId, sql`${ofIssue(issueId)} and not ${ofUser(erasure)}`)
      : undefined;

  return async (trx) => {
    const issue = await readIssueRow(trx, issueId);
    if (!issue) return true;
    await eraseEvents(trx, erasure, issue, page);
    if (page.after) return false;
    // The few that came while the page was read.
    const latest = await readEventPage(trx, theirs);
    await eraseEvents(trx, erasure, issue, latest);
    if (latest.after) return false;
    await eraseFromTallies(trx, erasure, issue);

    if (hasTheirPin(issue)) {
      // The pinned event outlives retention, and so may be the only way to its trace and its feedback.
      await eraseAround(trx, erasure, [await readPinned(trx, issue)]);
      await trx.deleteFrom('analyses').where(ofIssue(issueId)).execute();
      if (!next) {
        const gone = !(await hasEvents(trx, issueId)) && (await purgeIssue(store, trx, issueId));
        erased.issues += Number(gone);
        return gone;
      }
      await movePin(trx, issue, next.pin, next.occurrence);
    }
    await narrowDates(trx, issue);
    return true;
  };
}

async function eraseEvents(trx: Db, erasure: Erasure, issue: IssueRow, page: EventPage): Promise<void> {
  const events = page.events.map(({ event }) => event);
  erasure.erased.events += await moveEvents(trx, issue, [{ profiles: events.map(profileOf), to: null }]);
  await eraseAround(trx, erasure, events);
}

/** Takes out what their expired events had added. */
async function eraseFromTallies(trx: Db, erasure: Erasure, issue: IssueRow): Promise<void> {
  const subtract = (tallied: Tallied) => countEvents(trx, issue.project_id, [{ issue, tallied, sign: -1 }]);
  for (const { tallied } of await takeExpired(trx, issue.id, { users: erasure.hashes }))
    await subtract(tallied);

  // Events that left no such record stay in the counts, as nobody's. Any value that only they may have had goes.
  const rows = await trx
    .selectFrom('issue_users')
    .selectAll()
    .where(ofIssue(issue.id))
    .where(ofUser(erasure))
    .execute();
  if (rows.length > 0) await subtract({ issue_users: rows.map((row) => ({ ...row })) });
  if (rows.length === 0 && !issue.unattributed) return;
  await trx
    .deleteFrom('issue_values')
    .where(ofIssue(issue.id))
    .where('key', 'not in', IMPERSONAL_KEYS)
    .where(
      sql<boolean>`not exists (select 1 from events where events.project_id = issue_values.project_id and events.event_id = issue_values.event_id)`,
    )
    .execute();
}

/** The traces of these events, and the feedback on them. */
async function eraseAround(trx: Db, erasure: Erasure, events: ErrorEvent[]): Promise<void> {
  if (events.length === 0) return;
  await eraseFeedback(trx, erasure, sql`event_id in (${sql.join(events.map(({ id }) => id))})`);
  await eraseTraces(
    trx,
    erasure,
    events.flatMap(({ trace }) => trace?.traceId ?? []),
  );
}

/** Erases some of what names the user and no error. Says whether that was all. */
async function eraseRest(trx: Db, erasure: Erasure): Promise<boolean> {
  const { projectId, hashes } = erasure;
  for (const signal of SIGNALS) {
    const traces = await trx
      .selectFrom(signal)
      .select('trace_id')
      .where('project_id', '=', projectId)
      .where(ofUser(erasure))
      .limit(TRACES_PER_STEP)
      .execute();
    await eraseTraces(
      trx,
      erasure,
      traces.map(({ trace_id }) => trace_id),
    );
    if (traces.length === TRACES_PER_STEP) return false;
  }
  await eraseFeedback(trx, erasure, ofUser(erasure));
  const merged = await trx
    .updateTable('issue_aliases')
    .set({ search: null, user_hash: null })
    .where('project_id', '=', projectId)
    .where(ofUser(erasure))
    .returning('issue_id')
    .execute();
  await reanalyse.issues(
    trx,
    merged.map(({ issue_id }) => issue_id),
  );
  for (const table of ['traffic', 'issue_visitors'] as const)
    await trx
      .deleteFrom(table)
      .where('project_id', '=', projectId)
      .where('visitor', 'in', hashes.map(visitorOf))
      .execute();
  return true;
}

async function eraseFeedback(
  trx: Db,
  { projectId, erased }: Erasure,
  which: RawBuilder<boolean>,
): Promise<void> {
  const gone = await trx
    .deleteFrom('feedback')
    .where('project_id', '=', projectId)
    .where(which)
    .returning('event_id')
    .execute();
  await reanalyse.events(
    trx,
    projectId,
    gone.map(({ event_id }) => event_id),
  );
  erased.feedback += gone.length;
}

/** SDKs name the user on only some of a trace's spans, so all go that are not known to be someone else's. */
async function eraseTraces(trx: Db, erasure: Erasure, traceIds: string[]): Promise<void> {
  if (traceIds.length === 0) return;
  await reanalyse.traces(trx, traceIds);
  for (const signal of SIGNALS) {
    const { numDeletedRows } = await trx
      .deleteFrom(signal)
      .where('project_id', '=', erasure.projectId)
      .where('trace_id', 'in', traceIds)
      .where(sql<boolean>`(user_hash is null or ${ofUser(erasure)})`)
      .executeTakeFirstOrThrow();
    erasure.erased[signal] += Number(numDeletedRows);
  }
}
