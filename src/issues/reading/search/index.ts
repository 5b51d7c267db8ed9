// From a list's arguments and its query to the issues that it means.

import { type RawBuilder, sql } from 'kysely';
import { parseMoment } from '../../../../api/arguments.ts';
import type { Input } from '../../../../api/index.ts';
import { parseEventId } from '../../../../envelope/index.ts';
import { STATUSES } from '../../../../essence/model/terms.ts';
import { identifier, join, own, type Safe } from '../../../../essence/trust/safe.ts';
import { getProject } from '../../../projects/projects.ts';
import { latestReleases } from '../../../releases/running.ts';
import type { Db } from '../../../store/store.ts';
import type { Within } from '../../../store/within.ts';
import { findIssue } from '../../stored/ids.ts';
import { type Condition, conditionOf, happenedAt, issuesWithId } from './conditions.ts';
import { parseQuery, type Query, type Term, wordsOf } from './query.ts';

type Filter = Input<'list_issues'>;

export interface Search extends Pick<Filter, 'status' | 'environment' | 'release'> {
  within: Within;
  since?: number;
  /** The issues that the query names outright, as a list or query of ids. */
  named?: RawBuilder<unknown>;
  conditions: Condition[];
  words: string[];
  /** Terms with a key that is not known. They are among the `words`. */
  unknown: Term[];
  notices: Safe[];
}

export const LATEST = 'latest';
const FILTER_KEYS = ['project', 'environment', 'release', 'firstRelease'] as const;
const ID_KEYS = ['trace', 'id'];

export async function planSearch(db: Db, visible: Within, given: Filter): Promise<Search> {
  const query = parseQuery(given.query);
  const filter = { ...given };
  const terms = query.terms.filter((term) => !applyToFilter(term, filter, query));
  const { project, status, environment, firstRelease, since } = filter;

  const within = project === undefined ? visible : [(await getProject(db, project, visible)).id];
  const search: Search = {
    within,
    status,
    environment: environment?.toLowerCase(),
    release: filter.release,
    since: since === undefined ? undefined : parseMoment(since, Date.now()),
    conditions: [],
    words: [],
    unknown: [],
    notices: query.hasOr ? [own`OR is not supported: every part of a query has to match.`] : [],
  };
  if (firstRelease !== undefined) search.conditions.push(await beganIn(db, search, firstRelease));
  if (search.release === LATEST) await narrowToLatest(db, search);

  const issue = query.issue === undefined ? undefined : await findIssue(db, query.issue, visible);
  const ids = issue
    ? [issue.id]
    : query.hexId === undefined
      ? undefined
      : await issuesWithId(db, within, query.hexId);
  if (ids?.length) Object.assign(search, { named: sql.join(ids), status: status ?? 'ALL' });
  // An id that is no event's or trace's may stand in a message.
  else if (query.hexId !== undefined) search.words.push(query.hexId);
  if (issue) return search;

  if (query.url) search.conditions.push(happenedAt(within, query.url));
  search.words.push(...query.words);
  for (const term of terms) {
    const condition = await conditionOf(db, within, term);
    if (term.key === 'fixedIn' && !term.negated) search.status ??= 'RESOLVED';
    if (condition) search.conditions.push(condition);
    else {
      search.unknown.push(term);
      search.words.push(...wordsOf(term.typed));
    }
  }
  return search;
}

/** Names each term by as much of it as is a plain name, since free text is never repeated. */
export function unknownTerms(terms: Term[]): Safe {
  const plain = (text: string): Safe => (/^[\w.-]{1,32}$/.test(text) ? identifier(text) : own`...`);
  const names = terms.map(({ key, value }) => own`${plain(key.replace(/^flag:/, ''))}:${plain(value)}`);
  return own`Not understood: ${join(names, ', ')}. A key is a tag that some issue has, flag:NAME, user.id, browser, os, locale, url, transaction, environment, release, firstRelease, fixedIn, backIn, level, trace, has, or is (a status, or noise).`;
}

/** Takes a term that says what an argument says, unless that argument is given. Says whether it did. */
function applyToFilter({ key, value, negated }: Term, filter: Filter, query: Query): boolean {
  if (negated || value.includes('*')) return false;
  const argument = FILTER_KEYS.find((name) => name === key);
  const status = key === 'is' && STATUSES.find((name) => name === value.toUpperCase());
  const hexId = ID_KEYS.includes(key) && parseEventId(value);
  if (argument && (filter[argument] ?? value) === value) filter[argument] = value;
  else if (status) filter.status ??= status;
  else if (hexId) query.hexId = hexId;
  else return key === 'is' && value.toLowerCase() === 'unresolved';
  return true;
}

async function beganIn(db: Db, search: Search, version: string): Promise<Condition> {
  if (version !== LATEST) return sql`first_release = ${version}`;
  const latest = latestReleases(db, search.within, search.environment);
  if (!(await latest.limit(1).executeTakeFirst()))
    search.notices.push(own`No release is known, so none is the latest.`);
  return sql`(issues.project_id, first_release) in ${latest}`;
}

/** Counts are kept by release, so one list can be narrowed to only one. */
async function narrowToLatest(db: Db, search: Search): Promise<void> {
  const versions = new Set(
    (await latestReleases(db, search.within, search.environment).execute()).map(({ release }) => release),
  );
  if (versions.size === 1) [search.release] = versions;
  else if (versions.size > 1)
    search.notices.push(own`The projects have different latest releases. Pass a project.`);
}
