// A project's access to the web API of its Sentry.

import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import type { SentryInput } from '../../api/projects.ts';
import type { Dsn } from '../../envelope/index.ts';
import { enqueue } from '../jobs/queue.ts';
import { Problem } from '../problem.ts';
import type { Db } from '../store/store.ts';

export interface SentryAccess {
  token: string;
  url: string;
  org: string;
  project: string;
  /** When `syncStatus` was turned on, or null while it is off. Earlier decisions are not passed on. */
  syncSince: number | null;
}

/** The organization of a self-hosted Sentry, unless it was renamed. */
const DEFAULT_ORG = 'sentry';

/** A project's access once `input` and `upstream` are applied. Without input, it only follows the upstream. */
export function changeAccess(
  { sentry: before, upstream: old }: { sentry: SentryAccess | null; upstream: Dsn | null },
  input: SentryInput | null | undefined,
  upstream: Dsn | null,
): SentryAccess | null {
  const moved = before && old && upstream ? followUpstream(before, old, upstream) : before;
  if (!input) return input === null ? null : moved;
  if (moved === before) return completeAccess(input, before, upstream);
  // A form sends back what it showed, and that was about the old upstream.
  const stated = (field: 'url' | 'org' | 'project') =>
    input[field] === before?.[field] ? undefined : input[field];
  const fields = { url: stated('url'), org: stated('org'), project: stated('project') };
  return completeAccess({ ...input, ...fields }, moved, upstream);
}

/** Access to the old upstream's project becomes access to the new one's. At another address it needs a new token. */
function followUpstream(access: SentryAccess, old: Dsn, upstream: Dsn): SentryAccess | null {
  const [from, to] = [impliedBy(old), impliedBy(upstream)];
  if (from.url === to.url && from.project === to.project) return access;
  if (from.url !== to.url && access.url === from.url) return null;
  return { ...access, org: to.org === from.org ? access.org : (to.org ?? access.org), project: to.project };
}

/**
 * Fills in what the input leaves out, from the earlier setting and else from the upstream DSN. A stored token is never
 * sent to another address than the one that it was given for.
 */
export function completeAccess(
  input: SentryInput,
  before: SentryAccess | null,
  upstream: Dsn | null,
): SentryAccess {
  const implied = upstream && impliedBy(upstream);
  const url = input.url ?? before?.url ?? implied?.url;
  const project = input.project ?? before?.project ?? implied?.project;
  if (!url || !project)
    throw new Problem(
      'bad_request',
      'sentry needs url, org and project, or an upstream DSN to take them from.',
    );

  const token = input.token ?? (url === before?.url ? before.token : undefined);
  if (!token)
    throw new Problem('bad_request', 'sentry.token is required, and again whenever sentry.url changes.');

  const syncs = input.syncStatus ?? Boolean(before?.syncSince);
  return {
    token,
    url,
    org: input.org ?? before?.org ?? implied?.org ?? DEFAULT_ORG,
    project,
    syncSince: syncs ? (before?.syncSince ?? Date.now()) : null,
  };
}

/** Drops what was learnt from one Sentry project, when the setting is cleared or names another. */
export async function forgetOtherSentry(
  trx: Db,
  projectId: number,
  before: SentryAccess | null,
  after: SentryAccess | null,
): Promise<void> {
  if (before?.url === after?.url && before?.project === after?.project) return;
  await trx.deleteFrom('jobs').where(isBridgeJob(projectId)).execute();
  for (const table of ['sentry_issues', 'sentry_lookups', 'sentry_map_lookups'] as const)
    await trx.deleteFrom(table).where('project_id', '=', projectId).execute();
}

/** Hosted Sentry serves its API apart from ingest, by region. A self-hosted one has both at one address. */
function impliedBy({ baseUrl, projectId }: Dsn): { url: string; org?: string; project: string } {
  const [, org, region = 'us'] = /^https?:\/\/o(\d+)\.ingest\.(?:(\w+)\.)?sentry\.io$/.exec(baseUrl) ?? [];
  return { url: org ? `https://${region}.sentry.io` : baseUrl, org, project: projectId };
}

const isBridgeJob = (projectId: number): RawBuilder<boolean> =>
  sql`project_id = ${projectId} and kind like 'sentry-%'`;

export async function startBridge(trx: Db, projectId: number): Promise<void> {
  for (const kind of ['sentry-links', 'sentry-statuses', 'sentry-maps'] as const)
    await enqueue(trx, kind, projectId);
}

/** What went wrong was about the old token, so each job starts afresh. An import goes on from where it was. */
export async function restartBridge(trx: Db, projectId: number): Promise<void> {
  await trx.deleteFrom('jobs').where(isBridgeJob(projectId)).where('kind', '!=', 'sentry-import').execute();
  await trx
    .updateTable('jobs')
    .set({ due_at: Date.now(), error: null })
    .where(isBridgeJob(projectId))
    .where('error', 'is not', null)
    .execute();
  await startBridge(trx, projectId);
}
