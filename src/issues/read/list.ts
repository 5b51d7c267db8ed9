import { type SqlBool, sql } from 'kysely';
import { z } from 'zod';
import { parseEventId } from '../../../envelope/index.ts';
import { type Labeled, LEVELS, labeledSchema, STATUSES, type Status } from '../../../essence/index.ts';
import { Problem } from '../../problem.ts';
import { getProject } from '../../projects/projects.ts';
import type { Db } from '../../store/store.ts';
import { iso } from '../../time.ts';
import { findIssue, type Issue, issuesWithSlug, shortIdOf } from '../ids.ts';

const SORT_COLUMNS = {
  lastSeen: 'last_seen',
  events: 'events',
  users: 'users',
  actionability: 'actionability',
} as const;
const MOST_WORDS = 12;

export interface IssueFilter {
  project?: string;
  status?: Status | 'ALL';
  query?: string;
  environment?: string;
  release?: string;
  /** Epoch milliseconds. */
  since?: number;
  sort?: keyof typeof SORT_COLUMNS;
  cursor?: string;
  limit?: number;
}

/** Its strings were screened when the issue was pinned. */
export const issueSummary = z.object({
  issueId: z.string(),
  shortId: z.string(),
  projectSlug: z.string(),
  title: z.string(),
  culprit: z.string().nullable(),
  exceptionValue: labeledSchema.nullable(),
  level: z.enum(LEVELS),
  status: z.enum(STATUSES),
  events: z.int(),
  usersAffected: z.int(),
  actionability: z.number(),
  firstSeen: z.iso.datetime(),
  lastSeen: z.iso.datetime(),
});

export const issuePage = z.object({ issues: z.array(issueSummary), nextCursor: z.string().nullable() });

export type IssueSummary = z.infer<typeof issueSummary>;
export type IssuePage = z.infer<typeof issuePage>;

const DEFAULT_LIMIT = 20;

export async function listIssues(db: Db, filter: IssueFilter, within: number | null): Promise<IssuePage> {
  const { status, since, sort = 'lastSeen', limit = DEFAULT_LIMIT } = filter;
  const column = `issues.${SORT_COLUMNS[sort]}` as const;
  const projectId = filter.project === undefined ? within : (await getProject(db, filter.project, within)).id;

  let query = issuesWithSlug(db)
    .orderBy(column, 'desc')
    .orderBy('issues.id', 'desc')
    .limit(limit + 1);
  if (projectId !== null) query = query.where('issues.project_id', '=', projectId);
  if (status === undefined) query = query.where('status', 'not in', ['RESOLVED', 'IGNORED']);
  else if (status !== 'ALL') query = query.where('status', '=', status);
  if (since !== undefined) query = query.where('last_seen', '>=', since);

  for (const kind of ['environment', 'release'] as const) {
    const value = filter[kind];
    if (value === undefined) continue;
    query = query.where(({ exists, selectFrom }) =>
      exists(
        selectFrom('issue_facets')
          .select('kind')
          .whereRef('issue_id', '=', 'issues.id')
          .where('kind', '=', kind)
          .where('value', '=', value),
      ),
    );
  }

  const named = filter.query === undefined ? [] : await issuesNamedBy(db, filter.query, within);
  if (named.length > 0) query = query.where('issues.id', 'in', named);
  else
    for (const word of wordsOf(filter.query))
      query = query.where(sql<SqlBool>`search like ${`%${word}%`} escape '!'`);

  if (filter.cursor !== undefined) {
    const [value, id] = readCursor(filter.cursor, sort);
    query = query.where(sql<SqlBool>`(${sql.ref(column)}, issues.id) < (${value}, ${id})`);
  }

  const rows = await query.execute();
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    issues: rows.slice(0, limit).map(summarize),
    nextCursor: last ? `${sort}.${last[SORT_COLUMNS[sort]]}.${last.id}` : null,
  };
}

export function summarize(issue: Issue): IssueSummary {
  return {
    issueId: String(issue.id),
    shortId: shortIdOf(issue.slug, issue.number),
    projectSlug: issue.slug,
    title: issue.title,
    culprit: issue.culprit,
    exceptionValue: issue.exception_value === null ? null : (JSON.parse(issue.exception_value) as Labeled),
    level: issue.level,
    status: issue.status,
    events: issue.events,
    usersAffected: issue.users,
    actionability: issue.actionability / 100,
    firstSeen: iso(issue.first_seen),
    lastSeen: iso(issue.last_seen),
  };
}

/** The issues that a query names outright, by an event's id or a short id. */
async function issuesNamedBy(db: Db, query: string, within: number | null): Promise<number[]> {
  const eventId = parseEventId(query);
  if (eventId === null) {
    const issue = query.includes('-') ? await findIssue(db, query, within) : undefined;
    return issue ? [issue.id] : [];
  }
  const projects = db.selectFrom('projects').select('id');
  const rows = await db
    .selectFrom('events')
    .select('issue_id')
    .where('project_id', 'in', projects)
    .where('event_id', '=', eventId)
    .union(
      db
        .selectFrom('issues')
        .select('id as issue_id')
        .where('project_id', 'in', projects)
        .where('pin_event_id', '=', eventId),
    )
    .execute();
  return rows.map(({ issue_id }) => issue_id);
}

/** As `like` patterns. A pasted path loses its line number, and all but the folder and file that every deploy shares. */
function wordsOf(query = ''): string[] {
  return query
    .toLowerCase()
    .replaceAll('\\', '/')
    .split(/[\s"“”\0]+/, MOST_WORDS)
    .map((word) =>
      word
        .replace(/(?<=\.\w+)(:\d+){1,2}$/, '')
        .replace(/^(?:\/|\.\/|[a-z]:\/)(?:.*\/(?=[^/]+\/[^/]+\.\w+$))?/, ''),
    )
    .filter(Boolean)
    .map((word) => word.replace(/[!%_]/g, '!$&'));
}

function readCursor(cursor: string, sort: string): [value: number, id: number] {
  const [, stated, value, id] = /^(\w+)\.(\d{1,15})\.(\d{1,15})$/.exec(cursor) ?? [];
  if (stated === sort) return [Number(value), Number(id)];
  throw new Problem(
    'stale_cursor',
    'This cursor does not fit. Pass the nextCursor of the page before, with the same sort, or no cursor.',
  );
}
