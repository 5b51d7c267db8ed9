import { type SqlBool, sql } from 'kysely';
import { parseMoment } from '../../../api/arguments.ts';
import type { Answer, Input } from '../../../api/index.ts';
import type { IssueSummary } from '../../../api/issues.ts';
import { parseEventId } from '../../../envelope/index.ts';
import { identifier, own, type Screened } from '../../../essence/trust/safe.ts';
import { Problem } from '../../problem.ts';
import { getProject } from '../../projects/projects.ts';
import type { Db } from '../../store/store.ts';
import { isWithin, type Within } from '../../store/within.ts';
import { iso } from '../../time.ts';
import { findIssue, type Issue, issuesWithSlug, shortIdOf } from '../ids.ts';
import { summarizeFix } from './fix.ts';
import type { View } from './view.ts';

const SORT_COLUMNS = {
  lastSeen: 'last_seen',
  events: 'events',
  users: 'users',
  actionability: 'actionability',
} as const;
const MOST_WORDS = 12;

const DEFAULT_LIMIT = 20;

export async function listIssues(
  db: Db,
  view: View,
  filter: Input<'list_issues'>,
): Promise<Screened<Answer<'list_issues'>>> {
  const { status, since, sort = 'lastSeen', limit = DEFAULT_LIMIT } = filter;
  const column = `issues.${SORT_COLUMNS[sort]}` as const;
  const within =
    filter.project === undefined ? view.within : [(await getProject(db, filter.project, view.within)).id];

  let query = issuesWithSlug(db)
    .where(isWithin(within, 'issues.project_id'))
    .orderBy(column, 'desc')
    .orderBy('issues.id', 'desc')
    .limit(limit + 1);
  if (status === undefined) query = query.where('status', 'not in', ['RESOLVED', 'IGNORED']);
  else if (status !== 'ALL') query = query.where('status', '=', status);
  if (since !== undefined) query = query.where('last_seen', '>=', parseMoment(since, Date.now()));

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

  const named = filter.query === undefined ? [] : await issuesNamedBy(db, filter.query, view.within);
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
    issues: await Promise.all(rows.slice(0, limit).map((issue) => summarize(view, issue))),
    nextCursor: last ? own`${sort}.${last[SORT_COLUMNS[sort]]}.${last.id}` : null,
  };
}

export async function summarize(view: View, issue: Issue): Promise<Screened<IssueSummary>> {
  return {
    issueId: own`${issue.id}`,
    shortId: shortIdOf(issue.slug, issue.number),
    projectSlug: identifier(issue.slug),
    ...(await view.headline(issue)),
    level: issue.level,
    status: issue.status,
    events: issue.events,
    usersAffected: issue.users,
    actionability: issue.actionability / 100,
    firstSeen: iso(issue.first_seen),
    lastSeen: iso(issue.last_seen),
    fix: await summarizeFix(view, issue),
  };
}

/** The issues that a query names outright, by an event's id or a short id. */
async function issuesNamedBy(db: Db, query: string, within: Within): Promise<number[]> {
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
