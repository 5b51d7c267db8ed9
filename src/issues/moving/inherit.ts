import type { Db } from '../../store/store.ts';
import { addLateEvents, forgetLateEvents, readLateEvents } from '../recording/late-events.ts';
import { fixColumns, fixOf } from '../stored/fix.ts';
import type { IssueRow } from '../stored/ids.ts';
import { updateIssue } from '../stored/write.ts';
import { ANY } from '../tallies/scopes.ts';

/** Gives a regrouped issue's fix to the successor that took its status. `trx` must hold the project's lock. */
export async function inheritFix(trx: Db, issue: IssueRow, heir: IssueRow): Promise<void> {
  await updateIssue(trx, heir.id, { ...fixColumns(fixOf(issue)), ignored_at_rate: issue.ignored_at_rate });
  await forgetLateEvents(trx, heir.id);
  if (issue.status !== 'RESOLVED') return;
  const inherited = await readLateEvents(trx, [issue.id]);
  await addLateEvents(
    trx,
    heir,
    inherited.map((row) => ({ ...row, issue_id: heir.id })),
  );
  // The successor may have had events of its own since the fix.
  await noteEventsSince(trx, heir, Math.max(issue.status_at, issue.last_seen));
}

/** Notes as late the events that an issue got before it was resolved. The last from each source stands for the rest. */
async function noteEventsSince(trx: Db, issue: IssueRow, since: number): Promise<void> {
  const issueId = issue.id;
  const scopes = await trx
    .selectFrom('issue_scopes')
    .selectAll()
    .select(({ selectFrom }) =>
      selectFrom('events')
        .select('event_id')
        .where('events.issue_id', '=', issueId)
        .whereRef('events.at', '=', 'issue_scopes.last_seen')
        .limit(1)
        .as('event_id'),
    )
    .where('issue_id', '=', issueId)
    .where('environment', '!=', ANY)
    .where('last_seen', '>', since)
    .orderBy('release')
    .execute();

  // An environment's total has no release, and gives way to the release that had its last event.
  const byEvent = new Map(scopes.map((scope) => [`${scope.environment}\0${scope.last_seen}`, scope]));
  const rows = [...byEvent.values()].map(
    ({ environment, release, events, first_seen, last_seen, event_id }) => ({
      issue_id: issueId,
      environment,
      release,
      events: first_seen > since ? events : 1,
      first_at: last_seen,
      first_event_id: event_id ?? '',
      last_at: last_seen,
      last_event_id: event_id ?? '',
    }),
  );
  await addLateEvents(trx, issue, [
    ...new Map(rows.map((row) => [`${row.environment}\0${row.release}`, row])).values(),
  ]);
}
