// Sentry's issues, and which of ours share events with them.
import { z } from 'zod';
import { parseEventId } from '../../envelope/index.ts';
import type { Context } from '../context.ts';
import { time } from '../event/loose.ts';
import { yieldPrefix } from '../issues/stored/sentry-ids.ts';
import type { Project } from '../projects/projects.ts';
import type { SentryAccess } from '../projects/sentry-access.ts';
import type { Db } from '../store/store.ts';
import { type ApiRequest, fetchJson, nextCursor, SentryTrouble } from './api.ts';

/** A project that has a Sentry token, on one relay. */
export interface Bridge extends Context {
  project: Project;
  access: SentryAccess;
}

const id = z
  .union([z.string(), z.int()])
  .transform(String)
  .pipe(z.string().regex(/^\d{1,20}$/));
const loose = <T extends z.ZodType>(shape: T) => shape.optional().catch(undefined);
const version = z.string().max(200);
const hash = z
  .string()
  .regex(/^[\da-f]{6,64}$/i)
  .toLowerCase();
const totals = z.object({
  count: loose(z.coerce.number().int().min(0)),
  userCount: loose(z.int().min(0)),
  firstSeen: loose(z.string().transform(time)),
  lastSeen: loose(z.string().transform(time)),
});

const sentryIssue = totals.extend({
  id,
  shortId: loose(
    z
      .string()
      .regex(/^[\w-]{1,70}-\w{1,9}$/)
      .toUpperCase(),
  ),
  permalink: loose(z.string().regex(/^https?:\/\/[\w.:[\]/-]{1,300}$/)),
  status: z.string(),
  substatus: loose(z.string()),
  statusDetails: loose(
    z.object({
      inRelease: loose(version),
      inNextRelease: loose(z.boolean()),
      inCommit: loose(z.object({ id: loose(hash), commit: loose(hash) })),
    }),
  ),
  /** The latest first. A list of issues leaves it out. */
  activity: loose(
    z.array(
      z.object({ type: z.string(), data: loose(z.object({ current_release_version: loose(version) })) }),
    ),
  ),
  issueCategory: loose(z.string()),
  project: loose(z.object({ id, slug: loose(z.string()) })),
  matchingEventId: loose(z.string()),
  /** The other totals cover only the period that was asked for. */
  lifetime: loose(totals),
});

export type SentryIssue = z.infer<typeof sentryIssue>;

export interface IssuePage {
  issues: SentryIssue[];
  next?: string;
  /** Whether the query was the id of an event, and Sentry has it. */
  directHit: boolean;
  total?: number;
}

const READ = { of: 'organization', needs: 'event:read' } as const;

export function bridgeOf({ settings, store, log, wake }: Context, project: Project): Bridge | null {
  return project.sentry && { settings, store, log, wake, project, access: project.sentry };
}

export async function searchIssues(bridge: Bridge, query: ApiRequest['query']): Promise<IssuePage> {
  const project = await projectIdOf(bridge);
  const answer = await fetchJson(
    bridge.access,
    { ...READ, path: 'issues/', query: { project, ...query } },
    z.array(sentryIssue),
  );
  if (!answer) throw noSuchProject();
  return {
    issues: answer.body.filter((issue) => (issue.project?.id ?? project) === project),
    next: nextCursor(answer.headers),
    directHit: answer.headers['x-sentry-direct-hit'] === '1',
    total: Number(answer.headers['x-hits']) || undefined,
  };
}

/** After a merge it gives the surviving issue, under its own id. Null for one that is deleted, or of another project. */
export async function readIssue(bridge: Bridge, sentryId: string): Promise<SentryIssue | null> {
  const issue = (await fetchJson(bridge.access, { ...READ, path: `issues/${sentryId}/` }, sentryIssue))?.body;
  const project = await projectIdOf(bridge);
  return issue && (issue.project?.id ?? project) === project ? issue : null;
}

/** Links a Sentry issue to each of ours that has one of its latest events. */
export async function linkByEvents(bridge: Bridge, issue: SentryIssue): Promise<void> {
  const event = z.object({ eventID: z.unknown().transform(parseEventId) });
  const request = { ...READ, path: `issues/${issue.id}/events/` };
  const events = (await fetchJson(bridge.access, request, z.array(event)))?.body ?? [];
  const eventIds = events.slice(0, 100).flatMap(({ eventID }) => eventID ?? []);
  if (eventIds.length === 0) return;

  const { store, project } = bridge;
  await store.write([project.id], async (trx) => {
    const ours = await trx
      .selectFrom('events')
      .select('issue_id')
      .distinct()
      .where('project_id', '=', project.id)
      .where('event_id', 'in', eventIds)
      .execute();
    for (const { issue_id } of ours) await link(trx, project.id, issue_id, issue);
  });
}

/**
 * Notes a Sentry issue. A new one counts as unresolved until it is polled, so that a decision made there is then
 * followed here. `trx` must hold the project's lock, as for all below.
 */
export async function remember(trx: Db, projectId: number, issue: SentryIssue): Promise<void> {
  const names = { short_id: issue.shortId ?? null, permalink: issue.permalink ?? null };
  await trx
    .insertInto('sentry_issues')
    .values({ project_id: projectId, sentry_id: issue.id, ...names, status: 'unresolved', checked_at: 0 })
    .onConflict((row) => row.columns(['project_id', 'sentry_id']).doUpdateSet(names))
    .execute();
  if (issue.shortId) await yieldPrefix(trx, issue.shortId);
}

export async function link(trx: Db, projectId: number, issueId: number, issue: SentryIssue): Promise<void> {
  await remember(trx, projectId, issue);
  // Ours may have been deleted or merged while Sentry was asked.
  if (!(await trx.selectFrom('issues').select('id').where('id', '=', issueId).executeTakeFirst())) return;
  await trx
    .insertInto('sentry_links')
    .values({ issue_id: issueId, project_id: projectId, sentry_id: issue.id })
    .onConflict((row) => row.doNothing())
    .execute();
}

/** Reads a known Sentry issue again, and follows its merge or deletion. */
export async function refresh(bridge: Bridge, sentryId: string): Promise<SentryIssue | null> {
  const issue = await readIssue(bridge, sentryId);
  if (issue?.id === sentryId) return issue;

  const { store, project } = bridge;
  const known = { project_id: project.id, sentry_id: sentryId };
  // A wrong organization gets a 404 too, and that must not cost the links.
  if (!issue) await searchIssues(bridge, { limit: '1' });
  await store.write([project.id], async (trx) => {
    const links = await trx
      .selectFrom('sentry_links')
      .select('issue_id')
      .where((row) => row.and(known))
      .execute();
    await trx
      .deleteFrom('sentry_issues')
      .where((row) => row.and(known))
      .execute();
    if (issue) for (const { issue_id } of links) await link(trx, project.id, issue_id, issue);
  });
  return issue;
}

/** A search takes only the project's number. */
async function projectIdOf({ access, project }: Bridge): Promise<string> {
  if (/^\d+$/.test(access.project)) return access.project;
  if (project.upstream) return project.upstream.projectId;
  const answer = await fetchJson(
    access,
    { of: 'project', path: '', needs: 'project:read' },
    z.object({ id }),
  );
  if (!answer) throw noSuchProject();
  return answer.body.id;
}

function noSuchProject(): SentryTrouble {
  return new SentryTrouble('Sentry answered 404. Check sentry.url, sentry.org and sentry.project.', 404);
}
