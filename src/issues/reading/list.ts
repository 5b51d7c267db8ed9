import { type SqlBool, sql } from 'kysely';
import type { Answer, Input } from '../../../api/index.ts';
import type { IssueSummary } from '../../../api/issues.ts';
import type { CausingIssue } from '../../../essence/model/facts.ts';
import {
  identifier,
  join,
  own,
  plainName,
  plural,
  type Safe,
  type Screened,
} from '../../../essence/trust/safe.ts';
import { Problem } from '../../problem.ts';
import type { Db } from '../../store/store.ts';
import { iso } from '../../time.ts';
import { readCauses } from '../analysis/causes.ts';
import { type Issue, issuesWithSlug, shortIdOf } from '../stored/ids.ts';
import { countNotes } from '../stored/notes.ts';
import type { View } from '../view.ts';
import { summarizeFix } from './fix.ts';
import { planSearch, type Search, unknownTerms } from './search/index.ts';
import { type Matches, matchesOf } from './search/matches.ts';

const SORT_COLUMNS = {
  lastSeen: 'last_seen',
  firstSeen: 'first_seen',
  events: 'events',
  users: 'users',
  actionability: 'actionability',
  priority: 'priority',
} as const;

const DEFAULTS = {
  json: { sort: 'lastSeen', limit: 20 },
  // At up to 50 tokens an issue, the whole answer stays within 1,000.
  text: { sort: 'priority', limit: 18 },
} as const;

export async function listIssues(
  db: Db,
  view: View,
  filter: Input<'list_issues'>,
): Promise<Screened<Answer<'list_issues'>>> {
  const defaults = DEFAULTS[filter.format ?? 'json'];
  const { cursor, limit = defaults.limit, sort = defaults.sort } = filter;
  const after = cursor === undefined ? undefined : readCursor(cursor, sort);
  const { matches, notices } = await find(db, await planSearch(db, view.within, filter));
  const { column, total } = matches;

  const order = column(SORT_COLUMNS[sort]);
  let page = matches.issues
    .select(['issues.id', order.as('position')])
    .select((['events', 'users', 'first_seen', 'last_seen'] as const).map((name) => column(name).as(name)))
    .orderBy(order, 'desc')
    .orderBy('issues.id', 'desc')
    .limit(limit + 1);
  if (after) page = page.where(sql<SqlBool>`(${order}, issues.id) < (${after[0]}, ${after[1]})`);
  const rows = total === 0 ? [] : await page.execute();
  const last = rows.length > limit ? rows[limit - 1] : undefined;

  const ids = rows.slice(0, limit).map(({ id }) => id);
  const whole = ids.length === 0 ? [] : await issuesWithSlug(db).where('issues.id', 'in', ids).execute();
  const causes = await readCauses(db, ids, view.within);
  const notes = await countNotes(db, ids);
  const summaries = rows.flatMap(({ position: _, ...counts }) => {
    const issue = whole.find(({ id }) => id === counts.id);
    const own = causes.filter(({ issue_id }) => issue_id === counts.id);
    return issue ? summarize(view, { ...issue, ...counts }, own, notes) : [];
  });
  return {
    issues: await Promise.all(summaries),
    nextCursor: last ? own`${sort}.${last.position}.${last.id}` : null,
    total,
    notice: join(notices, ' ') || undefined,
  };
}

/** An empty list reads as "no errors", so it comes with what may explain it. */
async function find(db: Db, search: Search): Promise<{ matches: Matches; notices: Safe[] }> {
  const { notices, unknown, words, status } = search;
  const matches = await matchesOf(db, search);
  if (matches.total > 0) return { matches, notices };
  if (unknown.length > 0) return { matches, notices: [...notices, unknownTerms(unknown)] };

  const asked = words.length > 0 || search.conditions.length > 0;
  const closed =
    asked && status === undefined ? (await matchesOf(db, { ...search, status: 'ALL' })).total : 0;
  if (closed > 0)
    return {
      matches,
      notices: [...notices, own`Pass status=ALL for ${plural(closed, 'resolved or ignored issue')}.`],
    };

  // An issue is searched by one of its events, and a pasted message may have other numbers and ids in it.
  const constant = words.filter((word) => !/\d/.test(word));
  const looser =
    constant.length > 1 &&
    constant.length < words.length &&
    (await matchesOf(db, { ...search, words: constant }));
  if (!looser || looser.total === 0) return { matches, notices };
  return {
    matches: looser,
    notices: [...notices, own`None has all the words. These have those without digits.`],
  };
}

export async function summarize(
  view: View,
  issue: Issue,
  causes: CausingIssue[],
  notes: Map<number, number>,
): Promise<Screened<IssueSummary>> {
  const { firstRelease, ...headline } = await view.summary(issue);
  return {
    issueId: own`${issue.id}`,
    shortId: shortIdOf(issue.prefix, issue.number),
    projectSlug: identifier(issue.slug),
    ...headline,
    level: issue.level,
    status: issue.status,
    events: issue.events,
    usersAffected: issue.users,
    actionability: issue.actionability / 100,
    firstSeen: iso(issue.first_seen),
    lastSeen: iso(issue.last_seen),
    firstRelease: plainName(firstRelease),
    noise: issue.noise !== null,
    causedBy: causes.map(({ issueId, shortId, share }) => ({
      issueId: identifier(issueId),
      shortId: identifier(shortId),
      share,
    })),
    fix: await summarizeFix(view, issue),
    notes: notes.get(issue.id) ?? 0,
  };
}

function readCursor(cursor: string, sort: string): [value: number, id: number] {
  const [, stated, value, id] = /^(\w+)\.(\d{1,15})\.(\d{1,15})$/.exec(cursor) ?? [];
  if (stated === sort) return [Number(value), Number(id)];
  throw new Problem(
    'stale_cursor',
    'This cursor does not fit. Pass the nextCursor of the page before, with the same sort, or no cursor.',
  );
}
