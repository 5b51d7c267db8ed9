// Passes decisions made here on to Sentry. An issue has one to pass on while its status differs from the agreed one.
import { z } from 'zod';
import { fixOf, NEXT } from '../issues/stored/fix.ts';
import { readHistory } from '../issues/stored/history.ts';
import type { Row } from '../store/schema.ts';
import { HOUR } from '../time.ts';
import { fetchJson, SentryTrouble } from './api.ts';
import { type Bridge, linkByEvents, readIssue, refresh, type SentryIssue } from './issues.ts';
import { linkFully } from './lookups.ts';
import { AS_SENTRY_STATUS, leastClosed, readStatus } from './status.ts';
import { packTerms, unpackTerms } from './terms.ts';

/** Someone `closed` or `reopened` it here, an event showed that its fix `failed`, or it is time to `retry` a release. */
type Reason = 'closed' | 'reopened' | 'failed' | 'retry';

type Synced = Pick<Row<'sentry_issues'>, 'status' | 'terms' | 'retry_at'>;

/** Passes on the oldest decision, and says whether there was one. */
export async function pushStatus(bridge: Bridge): Promise<boolean> {
  const { store, project, access } = bridge;
  if (access.syncSince === null) return false;
  const lookups = store.db
    .selectFrom('sentry_lookups')
    .innerJoin('issues', 'issues.id', 'issue_id')
    .where('sentry_lookups.project_id', '=', project.id);
  const decided = await lookups
    .select(['issue_id', AS_SENTRY_STATUS.as('status'), 'fix_detail'])
    .where('status_at', '>=', access.syncSince)
    .where('agreed', '!=', AS_SENTRY_STATUS)
    .where(
      'issue_id',
      'in',
      store.db.selectFrom('sentry_links').select('issue_id').where('project_id', '=', project.id),
    )
    .orderBy('status_at')
    .limit(1)
    .executeTakeFirst();
  if (!decided) return retryRelease(bridge);
  const { issue_id, status } = decided;

  if (status !== 'unresolved') {
    // An open issue that Sentry was never asked about may share a Sentry issue with this one.
    const unasked = lookups
      .select('issue_id')
      .where('due_at', '=', 0)
      .where('status', 'not in', ['RESOLVED', 'IGNORED']);
    if (await unasked.limit(1).executeTakeFirst()) return false;
    await linkFully(bridge, issue_id);
  }
  const reason = status === 'unresolved' ? await whyOpen(bridge, decided) : 'closed';
  const links = await store.db
    .selectFrom('sentry_links')
    .select('sentry_id')
    .where('issue_id', '=', issue_id)
    .execute();
  if (reason) for (const { sentry_id } of links) await pushTo(bridge, sentry_id, reason);
  await store.db
    .updateTable('sentry_lookups')
    .set({ agreed: status })
    .where('issue_id', '=', issue_id)
    .execute();
  return true;
}

/** Nothing for a spike or a rollback, which Sentry judges by its own rules. */
async function whyOpen(
  { store }: Bridge,
  issue: { issue_id: number; fix_detail: string | null },
): Promise<Reason | undefined> {
  const last = (await readHistory(store.db, issue.issue_id)).find(({ action }) => action !== 'MERGED');
  if (last?.action === 'ONGOING') return 'reopened';
  return last?.action === 'REGRESSED' && fixOf(issue)?.verdict === 'failed' ? 'failed' : undefined;
}

async function retryRelease(bridge: Bridge): Promise<boolean> {
  const { store, project } = bridge;
  const due = await store.db
    .selectFrom('sentry_issues')
    .select('sentry_id')
    .where('project_id', '=', project.id)
    .where('retry_at', '<=', Date.now())
    .where(
      'sentry_id',
      'in',
      store.db.selectFrom('sentry_links').select('sentry_id').where('project_id', '=', project.id),
    )
    .orderBy('retry_at')
    .limit(1)
    .executeTakeFirst();
  if (due) await pushTo(bridge, due.sentry_id, 'retry');
  return due !== undefined;
}

async function pushTo(bridge: Bridge, sentryId: string, reason: Reason): Promise<void> {
  const { store, project } = bridge;
  const theirs = await refresh(bridge, sentryId);
  if (!theirs) return;
  const known = { project_id: project.id, sentry_id: theirs.id };
  const synced = await store.db
    .selectFrom('sentry_issues')
    .select(['status', 'terms', 'retry_at'])
    .where((row) => row.and(known))
    .executeTakeFirst();
  if (!synced) return;

  // What nobody asked for just now gives way to a change in Sentry, which the next poll follows.
  const changedThere = theirs.status !== synced.status || packTerms(theirs) !== synced.terms;
  const mayFail = theirs.status === 'resolved' && !unpackTerms(synced.terms).byCommit;
  if (reason === 'failed' && (changedThere || !mayFail)) return;
  const fields =
    !readStatus(theirs.status) || (reason === 'retry' && changedThere)
      ? { retry_at: synced.retry_at && Date.now() + store.timings.sentryPoll }
      : await bringInLine(bridge, theirs, reason);
  await store.db
    .updateTable('sentry_issues')
    .set(fields)
    .where((row) => row.and(known))
    .execute();
}

/** Gives a Sentry issue the status of ours in it, if they agree on one. */
async function bringInLine(bridge: Bridge, theirs: SentryIssue, reason: Reason): Promise<Partial<Synced>> {
  const { store, project } = bridge;
  const closes = reason === 'closed' || reason === 'retry';
  if (closes) await linkByEvents(bridge, theirs);
  const ours = await store.db
    .selectFrom('issues')
    .select([AS_SENTRY_STATUS.as('status'), 'status_at', 'fix_detail', 'ignored_at_rate'])
    .where(
      'id',
      'in',
      store.db
        .selectFrom('sentry_links')
        .select('issue_id')
        .where((row) => row.and({ project_id: project.id, sentry_id: theirs.id })),
    )
    .orderBy('status_at', 'desc')
    .execute();
  const status = leastClosed(ours.map(({ status }) => status));
  const latest = ours.find((issue) => issue.status === status);
  if (!latest || (status !== 'unresolved') !== closes) return { retry_at: null };

  const differs = theirs.status !== status;
  const fix = status === 'resolved' ? fixOf(latest) : null;
  let refused = false;
  if (fix?.release && fix.kind !== 'plain') {
    if (differs || reason === 'retry') refused = !(await resolveIn(bridge, theirs, fix.release));
    // Any event would undo a plain resolve. "In the next release" at least holds until a newer one fails.
    if (refused && differs && fix.release !== NEXT) await resolveIn(bridge, theirs, NEXT);
  } else if (differs) {
    const forever = ours.every(({ ignored_at_rate }) => ignored_at_rate === null);
    const substatus = forever ? 'archived_forever' : 'archived_until_escalating';
    await put(bridge, theirs, status === 'ignored' ? { status, substatus } : { status });
  }

  // Sentry may state it otherwise than it was sent, and that must not look like a change made there.
  const now = (await readIssue(bridge, theirs.id)) ?? theirs;
  const wait = Math.min(Math.max(Date.now() - latest.status_at, store.timings.sentryPoll), HOUR);
  const retry_at = refused ? Date.now() + wait : null;
  // If someone was quicker than that read, the next poll has to see a change.
  if (now.status !== status && !refused) return { status, terms: '', retry_at };
  return { status: readStatus(now.status), terms: packTerms(now), retry_at };
}

/** False where Sentry does not know the release, or for `next` knows none. */
async function resolveIn(bridge: Bridge, theirs: SentryIssue, release: string): Promise<boolean> {
  const statusDetails = release === NEXT ? { inNextRelease: true } : { inRelease: release };
  try {
    await put(bridge, theirs, { status: 'resolved', statusDetails });
    return true;
  } catch (error) {
    if (error instanceof SentryTrouble && error.status === 400) return false;
    throw error;
  }
}

async function put({ access }: Bridge, { id }: SentryIssue, body: object): Promise<void> {
  await fetchJson(
    access,
    { of: 'organization', path: `issues/${id}/`, needs: 'event:write', body },
    z.unknown(),
  );
}
