import { sql } from 'kysely';
import type { SettableStatus } from '../../../api/fixes.ts';
import type { Status } from '../../../essence/model/terms.ts';
import { Problem } from '../../problem.ts';
import { noteReleases } from '../../releases/releases.ts';
import type { Timeline } from '../../releases/timeline.ts';
import { readTimeline } from '../../releases/timeline.ts';
import { longFormsOf, parseVersion } from '../../releases/versions.ts';
import type { Db } from '../../store/store.ts';
import { forgetLateEvents } from '../recording/late-events.ts';
import type { Fix } from '../stored/fix.ts';
import { fixColumns, fixOf, NEXT } from '../stored/fix.ts';
import { type Actor, addToHistory } from '../stored/history.ts';
import { getIssue, type Issue, isIgnoredUntilEscalating, shortIdOf } from '../stored/ids.ts';
import { updateIssue } from '../stored/write.ts';
import { eventsInHour } from '../tallies/rates.ts';
import { readReaches } from './reach.ts';
import { newFix } from './rules.ts';

export interface StatusChange {
  status: SettableStatus;
  /** The version that holds the fix, or `next`. */
  release?: string;
  /** With `next`: the last release without the fix. */
  after?: string;
  /** With `IGNORED`. */
  untilEscalating?: boolean;
  pr?: string;
  /** The status that the caller last saw. Any other refuses the change. */
  expectedStatus?: Status;
  by: Actor;
}

/** By project. Changes in one transaction may share it. */
type Timelines = Map<number, Timeline>;

/**
 * The one way in which a person, a commit or Sentry changes an issue's status. It reads the issue anew and decides
 * on that, so `trx` must hold the project's lock. Says whether anything changed.
 */
export async function changeStatus(
  trx: Db,
  issueId: number,
  change: StatusChange,
  timelines: Timelines = new Map(),
): Promise<boolean> {
  const { status, after, untilEscalating = false, expectedStatus, by } = change;
  const release = change.release?.toLowerCase() === NEXT ? NEXT : change.release;
  if (release !== undefined && status !== 'RESOLVED')
    throw new Problem(
      'bad_request',
      'release names the version that holds a fix, so it needs status RESOLVED.',
    );
  if (untilEscalating && status !== 'IGNORED')
    throw new Problem('bad_request', 'untilEscalating says how long to ignore, so it needs status IGNORED.');
  const issue = await getIssue(trx, String(issueId), null);
  if (expectedStatus !== undefined && issue.status !== expectedStatus) {
    const name = shortIdOf(issue.prefix, issue.number);
    throw new Problem('conflict', `${name} is now ${issue.status}, so nothing was changed. Read it again.`);
  }

  const old = fixOf(issue);
  const again = status === issue.status;
  const pr = change.pr ?? (again ? issue.pr : null);
  const anew =
    !again ||
    untilEscalating !== isIgnoredUntilEscalating(issue) ||
    (release !== undefined && (release !== old?.release || old.kind === 'plain' || after !== old.after));
  if (!anew && pr === issue.pr) return false;

  const now = Date.now();
  if (anew) {
    // A fix that failed is still worth knowing of while the issue is open.
    const kept = issue.status === 'RESOLVED' ? null : old;
    const fix =
      status === 'RESOLVED' ? await beginFix(trx, issue, timelines, { release, after, pr, at: now }) : kept;
    await forgetLateEvents(trx, issue.id);
    const ignored_at_rate = untilEscalating ? await eventsInHour(trx, issue.id, now) : null;
    await updateIssue(trx, issue.id, { status, status_at: now, pr, ignored_at_rate, ...fixColumns(fix) });
    await addToHistory(trx, issue, by, {
      action: status,
      release: fix === kept ? null : (fix?.release ?? null),
      pr,
    });
  } else {
    const fix = old && status === 'RESOLVED' ? { ...old, pr } : old;
    await updateIssue(trx, issue.id, { pr, fix_detail: fixColumns(fix).fix_detail });
    await addToHistory(trx, issue, by, { action: status, release: null, pr });
  }
  return true;
}

async function beginFix(
  trx: Db,
  issue: Issue,
  timelines: Timelines,
  given: Parameters<typeof newFix>[2],
): Promise<Fix> {
  const named = given.release === NEXT ? null : (given.release ?? null);
  const { id, project_id } = issue;
  const timeline =
    timelines.get(project_id) ?? (await readTimeline(trx, project_id, [named, given.after ?? null]));
  timelines.set(project_id, timeline);
  // A hash or a name that is still unknown gets a row, so that git can place it.
  if (
    named !== null &&
    !parseVersion(named) &&
    !timeline.carriers.has(named) &&
    !(await hasLongForm(trx, project_id, named))
  )
    await noteReleases(trx, project_id, [{ release: named, at: given.at }]);
  return newFix(timeline, (await readReaches(trx, [id]))(id), given);
}

async function hasLongForm(db: Db, projectId: number, typed: string): Promise<boolean> {
  const alike = await db
    .selectFrom('releases')
    .select('version')
    .where('project_id', '=', projectId)
    .where(sql`lower(version)`, 'like', `%${typed.toLowerCase().replace(/\W/g, '_')}%`)
    .execute();
  return alike.map(({ version }) => version).some(longFormsOf(typed));
}
