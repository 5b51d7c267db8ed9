// The issues that a search matches, with their counts and times within its environment and release.
import { sql } from 'kysely';
import type { Db } from '../../store/store.ts';
import { isWithin } from '../../store/within.ts';
import { ANY } from '../audience/scopes.ts';
import { type Condition, holdsWord } from './conditions.ts';
import type { Search } from './index.ts';
import { mayHoldWords } from './words.ts';

const SCOPED = ['events', 'users', 'first_seen', 'last_seen'] as const;
type Column = (typeof SCOPED)[number] | 'actionability' | 'priority';

export type Matches = Awaited<ReturnType<typeof matchesOf>>;

export async function matchesOf(db: Db, search: Search) {
  const { within, status, environment, release, since, words } = search;
  const scoped = environment !== undefined || release !== undefined;
  // An issue has no counts for a scope whose events expired before the relay kept them, and then shows its own.
  const column = (name: Column) =>
    scoped && SCOPED.some((each) => each === name)
      ? sql<number>`coalesce(${sql.ref(`issue_scopes.${name}`)}, ${sql.ref(`issues.${name}`)})`
      : sql<number>`${sql.ref(`issues.${name}`)}`;

  const conditions: Condition[] = [...search.conditions, ...words.map(holdsWord), ...seenIn(search)];
  if (status === undefined) conditions.push(sql`status not in ('RESOLVED', 'IGNORED')`);
  else if (status !== 'ALL') conditions.push(sql`status = ${status}`);
  if (since !== undefined) conditions.push(sql`${column('last_seen')} >= ${since}`);

  const candidates = search.named ?? (await mayHoldWords(db, words));
  if (candidates) conditions.push(sql`issues.id in (${candidates})`);
  // The plus keeps SQLite from going through all of a project's issues by an index, where the candidates are fewer.
  conditions.push(sql`${sql.raw(candidates && within ? '+' : '')}${isWithin(within, 'issues.project_id')}`);

  const issues = db
    .selectFrom('issues')
    .$if(scoped, (query) =>
      query.leftJoin('issue_scopes', (join) =>
        join
          .onRef('issue_scopes.issue_id', '=', 'issues.id')
          .on('issue_scopes.environment', '=', environment ?? ANY)
          .on('issue_scopes.release', '=', release ?? ANY),
      ),
    )
    .where(({ and }) => and(conditions));
  const { total } = await issues
    .select(({ fn }) => fn.countAll<number>().as('total'))
    .executeTakeFirstOrThrow();
  return { issues, column, total };
}

function seenIn({ environment, release }: Search): Condition[] {
  const facets = Object.entries({ environment, release })
    .filter(([, value]) => value !== undefined)
    .map(
      ([kind, value]) =>
        sql<boolean>`exists (select 1 from issue_facets where issue_id = issues.id and kind = ${kind} and value = ${value})`,
    );
  if (facets.length < 2) return facets;
  const onlyApart = sql`issue_scopes.issue_id is null and exists (
    select 1 from issue_scopes as other where other.issue_id = issues.id and other.environment = ${ANY} and other.release = ${release})`;
  return [...facets, sql`not (${onlyApart})`];
}
