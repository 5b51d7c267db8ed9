import type { SettableStatus } from '../../api/fixes.ts';
import type { Status } from '../../essence/index.ts';
import { Problem } from '../problem.ts';
import { sightReleases } from '../releases/releases.ts';
import { readTimeline } from '../releases/timeline.ts';
import { isShortFor, parseVersion } from '../releases/versions.ts';
import type { Db } from '../store/store.ts';
import { forgetLateEvents } from './fix/late-events.ts';
import { type Fix, NEXT, newFix } from './fix/rules.ts';
import { fixColumns, fixOf, readReach } from './fix/stored.ts';
import { type Actor, addToHistory } from './history.ts';
import { getIssue, type Issue, shortIdOf } from './ids.ts';
import { updateIssue } from './write.ts';

export interface StatusChange {
  status: SettableStatus;
  /** The version that holds the fix, or `next`. */
  release?: string;
  pr?: string;
  /** The status that the caller last saw. Any other refuses the change. */
  expectedStatus?: Status;
  by: Actor;
}

/**
 * The one way in which a person, a commit or Sentry changes an issue's status. It reads the issue anew and decides
 * on that, so `trx` must hold the project's lock. Says whether anything changed.
 */
export async function changeStatus(trx: Db, issueId: number, change: StatusChange): Promise<boolean> {
  const { status, expectedStatus, by } = change;
  const release = change.release?.toLowerCase() === NEXT ? NEXT : change.release;
  if (release !== undefined && status !== 'RESOLVED')
    throw new Problem(
      'bad_request',
      'release names the version that holds a fix, so it needs status RESOLVED.',
    );
  const issue = await getIssue(trx, String(issueId), null);
  if (expectedStatus !== undefined && issue.status !== expectedStatus) {
    const name = shortIdOf(issue.prefix, issue.number);
    throw new Problem('conflict', `${name} is now ${issue.status}, so nothing was changed. Read it again.`);
  }

  const old = fixOf(issue);
  const again = status === issue.status;
  const pr = change.pr ?? (again ? issue.pr : null);
  const anew = !again || (release !== undefined && (release !== old?.release || old.kind === 'plain'));
  if (!anew && pr === issue.pr) return false;

  const now = Date.now();
  if (anew) {
    // A fix that failed is still worth knowing of while the issue is open.
    const kept = issue.status === 'RESOLVED' ? null : old;
    const fix = status === 'RESOLVED' ? await beginFix(trx, issue, { release, pr, at: now }) : kept;
    await forgetLateEvents(trx, issue.id);
    await updateIssue(trx, issue.id, { status, status_at: now, pr, ...fixColumns(fix), fix_judged_at: now });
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

async function beginFix(trx: Db, issue: Issue, given: Parameters<typeof newFix>[2]): Promise<Fix> {
  const named = given.release === NEXT ? null : (given.release ?? null);
  const timeline = await readTimeline(trx, issue.project_id, [named]);
  // A hash or a name that is still unknown gets a row, so that git can place it.
  if (
    named !== null &&
    !parseVersion(named) &&
    ![...timeline.releases.keys()].some((known) => isShortFor(named, known))
  )
    await sightReleases(trx, issue.project_id, [{ release: named, at: given.at }]);
  return newFix(timeline, await readReach(trx, issue.id), given);
}
