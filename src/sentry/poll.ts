// Follows decisions made in Sentry. Polling needs no public address.

import { changeStatus } from '../issues/status/change.ts';
import { NEXT } from '../issues/stored/fix.ts';
import { readHistory } from '../issues/stored/history.ts';
import { linkedPairs } from '../issues/stored/sentry-ids.ts';
import { updateIssue } from '../issues/stored/write.ts';
import type { Progress } from '../jobs/job.ts';
import type { Row, SentryStatus } from '../store/schema.ts';
import type { Db } from '../store/store.ts';
import { nextTurn } from './bridges.ts';
import { type Bridge, refresh, type SentryIssue, searchIssues } from './issues.ts';
import { linkFully } from './lookups.ts';
import { pushStatus } from './push.ts';
import { AS_SENTRY_STATUS, leastClosed, OUR_STATUS, readStatus } from './status.ts';
import { packTerms, readTerms, type Terms, unpackTerms } from './terms.ts';

const PER_REQUEST = 100;

/** What became of a Sentry issue since it was last read. */
interface Change {
  before: Pick<Row<'sentry_issues'>, 'status' | 'terms'>;
  now: SentryStatus;
  terms: Terms;
}

/** Reads the Sentry issues that were read longest ago. */
async function pollStatuses(bridge: Bridge): Promise<void> {
  const { store, project, access } = bridge;
  if (access.syncSince === null) return;
  const due = await store.db
    .selectFrom('sentry_issues')
    .select(['sentry_id', 'status', 'terms'])
    .where('project_id', '=', project.id)
    .where('checked_at', '<=', Date.now() - store.timings.sentryPoll)
    .where(
      'sentry_id',
      'in',
      store.db.selectFrom('sentry_links').select('sentry_id').where('project_id', '=', project.id),
    )
    .orderBy('checked_at')
    .limit(PER_REQUEST)
    .execute();
  if (due.length === 0) return;

  const ids = due.map(({ sentry_id }) => sentry_id);
  const { issues } = await searchIssues(bridge, { group: ids, query: '', limit: String(PER_REQUEST) });
  for (const before of due) {
    const { sentry_id, status } = before;
    const theirs = issues.find(({ id }) => id === sentry_id) ?? (await refresh(bridge, sentry_id));
    const now = theirs?.id === sentry_id && readStatus(theirs.status);
    if (!theirs || !now || (now === status && packTerms(theirs) === before.terms)) continue;
    if (now !== 'unresolved' && now !== status) {
      const links = await store.db
        .selectFrom('sentry_links')
        .select('issue_id')
        .where((row) => row.and({ project_id: project.id, sentry_id }))
        .execute();
      for (const { issue_id } of links) await linkFully(bridge, issue_id);
    }
    const terms = await readTerms(bridge, theirs);
    await store.write([project.id], (trx) => follow(trx, bridge, theirs, { before, now, terms }));
  }
  await store.db
    .updateTable('sentry_issues')
    .set({ checked_at: Date.now() })
    .where('project_id', '=', project.id)
    .where('sentry_id', 'in', ids)
    .execute();
}

async function follow(
  trx: Db,
  { project, access }: Bridge,
  theirs: SentryIssue,
  { before, now, terms }: Change,
): Promise<void> {
  const known = { project_id: project.id, sentry_id: theirs.id };
  await trx
    .updateTable('sentry_issues')
    .set({ status: now, terms: packTerms(theirs) })
    .where((row) => row.and(known))
    .execute();
  const ours = await trx
    .selectFrom('issues')
    .leftJoin('sentry_lookups', 'issue_id', 'issues.id')
    .select(['id', AS_SENTRY_STATUS.as('status'), 'agreed', 'status_at', 'last_seen'])
    .where(
      'id',
      'in',
      trx
        .selectFrom('sentry_links')
        .select('issue_id')
        .where((row) => row.and(known)),
    )
    .execute();

  const earlier = unpackTerms(before.terms);
  for (const issue of ours) {
    const status = await statusInSentry(trx, issue.id);
    const decidedHere =
      issue.status !== (issue.agreed ?? 'unresolved') && issue.status_at >= (access.syncSince ?? 0);
    // Sentry reopens for events that the relay has seen too, and has found to be stragglers. But Sentry may be alone
    // in knowing which release carries a commit.
    const judgedHere =
      issue.status === 'resolved' &&
      !earlier.byCommit &&
      ['regressed', 'escalating'].includes(theirs.substatus ?? '') &&
      issue.last_seen > issue.status_at;
    if (decidedHere || judgedHere || (status === 'unresolved') !== (now === 'unresolved')) continue;
    if (status === 'unresolved' && issue.status === status) continue;
    if (now === before.status) {
      // Sentry names the next release by itself, and for a fix that was decided here so does the relay.
      const namesNext = earlier.release === NEXT && (await readHistory(trx, issue.id))[0]?.via !== 'sentry';
      if (status !== issue.status || namesNext) continue;
    }

    await adopt(trx, project.id, issue.id, status, terms);
    if (issue.status === 'ignored' && theirs.substatus === 'escalating')
      await updateIssue(trx, issue.id, { status: 'ESCALATING', announce: 'issue.escalating' });
  }
}

export async function statusInSentry(db: Db, issueId: number): Promise<SentryStatus> {
  const rows = await linkedPairs(db).select('status').where('issue_id', '=', issueId).execute();
  return leastClosed(rows.map(({ status }) => status));
}

/** Takes Sentry's status as agreed, so that it is not sent back. `trx` must hold the project's lock. */
export async function adopt(
  trx: Db,
  projectId: number,
  issueId: number,
  status: SentryStatus,
  { release, after, untilEscalating }: Terms,
): Promise<void> {
  await changeStatus(trx, issueId, {
    status: OUR_STATUS[status],
    ...(status === 'resolved' && { release, after }),
    ...(status === 'ignored' && { untilEscalating }),
    by: { via: 'sentry', name: null },
  });
  await trx
    .insertInto('sentry_lookups')
    .values({ issue_id: issueId, project_id: projectId, due_at: 0, agreed: status })
    .onConflict((row) => row.column('issue_id').doUpdateSet({ agreed: status }))
    .execute();
}

/** One job does both, since a poll that overlapped a push would read the push as a decision made in Sentry. */
export async function syncStatuses(bridge: Bridge): Promise<Progress<never>> {
  // A token that cannot write still reads.
  const more = await pushStatus(bridge).finally(() => pollStatuses(bridge));
  return { at: nextTurn(bridge, more) };
}
