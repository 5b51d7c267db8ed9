// Passes decisions made here on to Sentry. An issue has one to pass on while its status differs from the agreed one.
import { z } from 'zod';
import { fixOf, NEXT } from '../issues/stored/fix.ts';
import type { SentryStatus } from '../store/schema.ts';
import { fetchJson, SentryTrouble } from './api.ts';
import { type Bridge, linkByEvents, refresh } from './issues.ts';
import { linkFully } from './lookups.ts';
import { AS_SENTRY_STATUS, leastClosed, readStatus } from './status.ts';

/** Passes on the oldest decision, and says whether there was one. */
export async function pushStatus(bridge: Bridge): Promise<boolean> {
  const { store, project, access } = bridge;
  if (access.syncSince === null) return false;
  const lookups = store.db
    .selectFrom('sentry_lookups')
    .innerJoin('issues', 'issues.id', 'issue_id')
    .where('sentry_lookups.project_id', '=', project.id);
  const decided = await lookups
    .select(['issue_id', AS_SENTRY_STATUS.as('status')])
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
  if (!decided) return false;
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
  const links = await store.db
    .selectFrom('sentry_links')
    .select('sentry_id')
    .where('issue_id', '=', issue_id)
    .execute();
  for (const { sentry_id } of links) await pushTo(bridge, sentry_id, status === 'unresolved');
  await store.db
    .updateTable('sentry_lookups')
    .set({ agreed: status })
    .where('issue_id', '=', issue_id)
    .execute();
  return true;
}

async function pushTo(bridge: Bridge, sentryId: string, reopens: boolean): Promise<void> {
  const { store, project } = bridge;
  const theirs = await refresh(bridge, sentryId);
  if (!theirs || !readStatus(theirs.status)) return;
  if (!reopens) await linkByEvents(bridge, theirs);

  const known = { project_id: project.id, sentry_id: theirs.id };
  const ours = await store.db
    .selectFrom('issues')
    .select([AS_SENTRY_STATUS.as('status'), 'fix_detail'])
    .where(
      'id',
      'in',
      store.db
        .selectFrom('sentry_links')
        .select('issue_id')
        .where((row) => row.and(known)),
    )
    .orderBy('status_at', 'desc')
    .execute();
  const status = leastClosed(ours.map(({ status }) => status));
  if (ours.length === 0 || (status === 'unresolved') !== reopens) return;

  if (theirs.status !== status) {
    const fix = ours.filter((issue) => issue.status === 'resolved').map(fixOf)[0];
    await put(bridge, theirs.id, status, fix && fix.kind !== 'plain' ? fix.release : null);
  }
  await store.db
    .updateTable('sentry_issues')
    .set({ status })
    .where((row) => row.and(known))
    .execute();
}

async function put(
  bridge: Bridge,
  sentryId: string,
  status: SentryStatus,
  release: string | null,
): Promise<void> {
  const inRelease = release && {
    statusDetails: release === NEXT ? { inNextRelease: true } : { inRelease: release },
  };
  const details = { unresolved: {}, resolved: inRelease, ignored: { substatus: 'archived_forever' } }[status];
  const request = { of: 'organization', path: `issues/${sentryId}/`, needs: 'event:write' } as const;
  try {
    await fetchJson(bridge.access, { ...request, body: { status, ...details } }, z.unknown());
  } catch (error) {
    // Sentry refuses a release that it does not know.
    if (!(release && error instanceof SentryTrouble && error.status === 400)) throw error;
    await put(bridge, sentryId, status, null);
  }
}
