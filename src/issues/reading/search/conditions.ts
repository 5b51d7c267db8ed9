// Turns a query's parts into conditions on the `issues` table.

import { type RawBuilder, sql } from 'kysely';
import { LEVELS } from '../../../../essence/model/terms.ts';
import { hashUser } from '../../../event/user.ts';
import { listProjects } from '../../../projects/projects.ts';
import type { Db } from '../../../store/store.ts';
import type { Within } from '../../../store/within.ts';
import { inProjects } from '../../../store/within.ts';
import type { Query, Term } from './query.ts';

export type Condition = RawBuilder<boolean>;

/** A trace with more errors than this is a process that never began a new one. */
const MOST_TRACE_EVENTS = 5000;

const escaped = (text: string): string => text.replace(/[!%_]/g, '!$&');
const withValue = (within: Within, condition: RawBuilder<unknown>): Condition =>
  sql`issues.id in (select issue_id from issue_values where ${inProjects(within)} and (${condition}))`;

export function holdsWord(word: string): Condition {
  return sql`search like ${`%${escaped(word)}%`} escape '!'`;
}

/** The ids of the issues with this event, or with an event in this trace. */
export async function issuesWithId(db: Db, within: Within, hexId: string): Promise<number[]> {
  const anyProject = inProjects(within);
  const { rows } = await sql<{ issue_id: number }>`
    select issue_id from events where ${anyProject} and event_id = ${hexId}
    union select id from issues where ${anyProject} and pin_event_id = ${hexId}
    union select id from issues where pin_trace_id = ${hexId}
    union select * from (select issue_id from events where trace_id = ${hexId} limit ${MOST_TRACE_EVENTS}) as traced`.execute(
    db,
  );
  return rows.map(({ issue_id }) => issue_id);
}

/** It happened at this address, or its message names it. */
export function happenedAt(within: Within, { address, path }: NonNullable<Query['url']>): Condition {
  const there = withValue(within, sql`key in ('url', 'transaction') and value in (${address}, ${path})`);
  return sql`(${there} or ${holdsWord(address.toLowerCase().replace(/\/$/, ''))})`;
}

/** Nothing for a key that no issue in these projects has. */
export async function conditionOf(db: Db, within: Within, term: Term): Promise<Condition | undefined> {
  const condition = (await ownCondition(db, within, term)) ?? (await valueCondition(db, within, term));
  return condition && term.negated ? sql`not (${condition})` : condition;
}

async function ownCondition(db: Db, within: Within, { key, value }: Term): Promise<Condition | undefined> {
  const lower = value.toLowerCase();
  if (key === 'is' && lower === 'noise') return sql`issues.noise is not null`;
  if (key === 'level' && LEVELS.some((level) => level === lower)) return sql`issues.level = ${lower}`;
  if (key === 'fixedIn')
    return sql`(issues.status = 'RESOLVED' and fix_release is not null and fix_release = ${value})`;
  if (key === 'backIn')
    return sql`issues.id in (select issue_id from issue_history
      where ${inProjects(within)} and release = ${value} and action = 'REGRESSED')`;
  if (key !== 'user' || value.includes('*')) return undefined;

  // Every user is kept as a hash, while only the commonest are kept by name.
  const hashes = (await listProjects(db, within)).flatMap(({ salt }) => [
    hashUser(salt, value),
    hashUser(salt, lower),
  ]);
  return sql`exists (select 1 from issue_users
    where issue_id = issues.id and user_hash in (${sql.join([value, ...hashes])}))`;
}

async function valueCondition(db: Db, within: Within, { key, value }: Term): Promise<Condition | undefined> {
  const known = await db
    .selectFrom('issue_values')
    .select('key')
    .where(inProjects(within))
    .where('key', '=', key)
    .limit(1)
    .executeTakeFirst();
  if (!known) return undefined;

  const pattern = escaped(value).replaceAll('*', '%');
  const narrower = { browser: ' %', os: ' %', locale: '-%' }[key as 'os'];
  const patterns = typeof narrower === 'string' ? [pattern, pattern + narrower] : [pattern];
  const matches = patterns.map((each) => sql`lower(value) like lower(${each}) escape '!'`);
  return withValue(within, sql`key = ${key} and (${sql.join(matches, sql` or `)})`);
}
