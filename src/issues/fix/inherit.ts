import type { Db } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { ANY } from '../audience/scopes.ts';
import { updateIssue } from '../write.ts';
import { addLateEvents, forgetLateEvents, readLateEvents } from './late-events.ts';
import { fixColumns, fixOf } from './stored.ts';

type Issue = Pick<
  Row<'issues'>,
  'id' | 'status' | 'status_at' | 'last_seen' | 'fix_detail' | 'fix_judged_at'
>;

/** Gives a regrouped issue's fix to the successor that took its status. `trx` must hold the project's lock. */
export async function inheritFix(trx: Db, issue: Issue, successorId: number): Promise<void> {
  await updateIssue(trx, successorId, { ...fixColumns(fixOf(issue)), fix_judged_at: issue.fix_judged_at });
  await forgetLateEvents(trx, successorId);
  if (issue.status !== 'RESOLVED') return;

  const inherited = await readLateEvents(trx, issue.id);
  await addLateEvents(
    trx,
    inherited.map((row) => ({ ...row, issue_id: successorId })),
  );
  // The successor may have had events of its own since the fix.
  await noteEventsSince(trx, successorId, Math.max(issue.status_at, issue.last_seen));
}

/**
 * Notes as late the events that a resolved issue got without their being recorded under it, by the tallies of the
 * issue `tallyId`. The last from each source stands for the rest.
 */
export async function noteEventsSince(
  trx: Db,
  issueId: number,
  since: number,
  tallyId = issueId,
): Promise<void> {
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
    .where('issue_id', '=', tallyId)
    .where('environment', '!=', ANY)
    .where('last_seen', '>', since)
    .orderBy('release')
    .execute();

  // An environment's total has no release, and gives way to the release that had its last event.
  const byEvent = new Map(scopes.map((scope) => [`${scope.environment}\0${scope.last_seen}`, scope]));
  const rows = [...byEvent.values()].map(
    ({ environment, release, events, first_seen, last_seen, event_id }) => ({
      issue_id: issueId,
      environment: environment.toLowerCase(),
      release,
      events: first_seen > since ? events : 1,
      first_at: last_seen,
      first_event_id: event_id ?? '',
      last_at: last_seen,
      last_event_id: event_id ?? '',
    }),
  );
  await addLateEvents(trx, [
    ...new Map(rows.map((row) => [`${row.environment}\0${row.release}`, row])).values(),
  ]);
}
