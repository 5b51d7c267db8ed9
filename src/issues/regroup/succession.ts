// What becomes of an issue whose events a regrouping has moved. `trx` must hold the project's lock.

import { sql } from 'kysely';
import type { Db } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { inheritFix } from '../fix/inherit.ts';
import { findIssue } from '../ids.ts';
import { passOnIdentity } from '../merge.ts';
import { mergeTallies } from '../record/tallies.ts';
import { removeIssue, updateIssue } from '../write.ts';

type Issue = Omit<Row<'issues'>, 'title' | 'culprit' | 'exception_type' | 'exception_value' | 'search'>;

export interface Successor {
  id: number;
  /** How many events it took. */
  events: number;
  /** Whether it began with this regrouping. */
  opened: boolean;
}

/**
 * Passes an issue's status to its largest successor. If no event stayed, that one also takes over its ids and what
 * it knew of expired events, and the issue goes. Says whether the issue is still there.
 */
export async function handOver(
  trx: Db,
  issueId: number,
  successors: Successor[],
  departedPin: string | null,
): Promise<boolean> {
  const issue = await trx
    .selectFrom('issues')
    .selectAll()
    .where('id', '=', issueId)
    .executeTakeFirstOrThrow();
  const candidates: (Issue & { opened: boolean })[] = [];
  for (const { id, opened } of successors.toSorted((a, b) => b.events - a.events)) {
    // Since it took its events, a successor may have been deleted or regrouped in its turn.
    const successor = await findIssue(trx, String(id), [issue.project_id]);
    if (successor && successor.id !== issueId)
      candidates.push({ ...successor, opened: opened && successor.id === id });
  }

  const [successor] = candidates;
  const stored = await trx
    .selectFrom('events')
    .select(({ fn }) => [
      fn.countAll<number>().as('events'),
      fn.min('at').as('first'),
      fn.max('at').as('last'),
    ])
    .where('issue_id', '=', issueId)
    .executeTakeFirstOrThrow();
  const stays = stored.events > 0 || issue.pin_event_id !== departedPin;

  if (successor) {
    await inheritStatus(trx, issue, successor);
    if (!stays) await absorb(trx, issue, successor, candidates);
  }
  if (stays) await shrink(trx, issue, stored);
  else await removeIssue(trx, issueId);
  return stays;
}

/** An issue that was there before keeps its status, unless someone has since decided about the same bug's minified issue. */
async function inheritStatus(trx: Db, issue: Issue, successor: Issue & { opened: boolean }): Promise<void> {
  const closed = ({ status }: Issue): boolean => status === 'RESOLVED' || status === 'IGNORED';
  const inherits = closed(successor)
    ? closed(issue) && issue.status_at > successor.status_at
    : successor.opened || closed(issue) || (successor.status === 'NEW' && successor.id > issue.id);
  const { status, status_at, pr, began_at } = issue;
  const began = began_at > issue.first_seen ? Math.max(began_at, successor.began_at) : successor.began_at;
  if (!inherits) return updateIssue(trx, successor.id, { pr: successor.pr ?? pr });
  await updateIssue(trx, successor.id, { status, status_at, began_at: began, pr: pr ?? successor.pr });
  await inheritFix(trx, issue, successor.id);
}

/** What is left of the issue's tallies is from events that retention removed. They most likely were the successor's. */
async function absorb(
  trx: Db,
  issue: Issue,
  successor: Issue & { opened: boolean },
  candidates: Issue[],
): Promise<void> {
  const users = await mergeTallies(trx, issue.id, successor.id);
  const firstSeen = candidates.some(({ first_seen }) => first_seen <= issue.first_seen)
    ? successor.first_seen
    : issue.first_seen;
  await updateIssue(trx, successor.id, {
    events: successor.events + issue.events,
    users: successor.users + users,
    began_at: sql`case when began_at = first_seen then ${firstSeen} else began_at end`,
    first_seen: firstSeen,
    last_seen: candidates.some(({ last_seen }) => last_seen >= issue.last_seen)
      ? successor.last_seen
      : issue.last_seen,
  });

  await passOnIdentity(trx, issue, successor.id);

  // Regrouping announces nothing, but an announcement that was still waiting passes to the successor.
  const unsent = trx.selectFrom('essences').select('announce').where('issue_id', '=', issue.id);
  if (successor.opened) {
    await trx
      .updateTable('essences')
      .set(({ fn }) => ({ announce: fn.coalesce('announce', unsent) }))
      .where('issue_id', '=', successor.id)
      .execute();
  }
}

/** Narrows an issue's first and last dates to the events that stayed. */
async function shrink(
  trx: Db,
  issue: Issue,
  stored: { events: number; first: number | null; last: number | null },
): Promise<void> {
  // Expired events were the oldest, and their dates are gone with them.
  const firstSeen = stored.events < issue.events ? issue.first_seen : (stored.first ?? issue.first_seen);
  await updateIssue(trx, issue.id, {
    first_seen: firstSeen,
    began_at: Math.max(issue.began_at, firstSeen),
    last_seen: stored.last ?? issue.last_seen,
  });
}
