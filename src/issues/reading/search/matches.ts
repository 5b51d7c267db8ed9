// The issues that a search matches, with their counts and times within its environment and release.
import { sql } from 'kysely';
import type { Db } from '../../../store/store.ts';
import { isWithin } from '../../../store/within.ts';
import { mayHoldWords } from '../../stored/words.ts';
import { ANY } from '../../tallies/scopes.ts';
import { type Condition, holdsWord } from './conditions.ts';
import type { Search } from './index.ts';

const SCOPED = ['events', 'users', 'first_seen', 'last_seen'] as const;
type Column = (typeof SCOPED)[number] | 'actionability' | 'priority';

export type Matches = Awaited<ReturnType<typeof matchesOf>>;

export async function matchesOf(db: Db, search: Search) {
  const { within, status, environment, release, since, words } = search;
  const scoped = environment !== undefined || release !== undefined;
  const column = (name: Column) =>
    sql<number>`${sql.ref(`${scoped && SCOPED.some((each) => each === name) ? 'issue_scopes' : 'issues'}.${name}`)}`;

  const conditions: Condition[] = [...search.conditions, ...words.map(holdsWord)];

  if (since !== undefined) conditions.push(sql`${column('last_seen')} >= ${since}`);

  const candidates = search.named ?? (await mayHoldWords(db, within, words));
  if (candidates) conditions.push(sql`issues.id in (${candidates})`);
  const hasStatus = sql<boolean>`${status === undefined ? sql`status not in ('RESOLVED', 'IGNORED')` : status === 'ALL' ? sql`true` : sql`status = ${status}`}`;
  const isPlain = conditions.length === 0 && !scoped;
  conditions.push(hasStatus);
  // The plus keeps SQLite from going through all of a project's issues by an index, where the candidates are fewer.
  conditions.push(sql`${sql.raw(candidates && within ? '+' : '')}${isWithin(within, 'issues.project_id')}`);

  const issues = db
    .selectFrom('issues')
    .$if(scoped, (query) =>
      query.innerJoin('issue_scopes', (join) =>
        join
          .onRef('issue_scopes.issue_id', '=', 'issues.id')
          .on('issue_scopes.environment', '=', environment ?? ANY)
          .on('issue_scopes.release', '=', release ?? ANY),
      ),
    )
    .where(({ and }) => and(conditions));
  const counting = isPlain
    ? db
        .selectFrom('issue_totals')
        .select(sql<number>`coalesce(sum(issues), 0)`.as('total'))
        .where(isWithin(within))
        .where(hasStatus)
    : issues.select(({ fn }) => fn.countAll<number>().as('total'));
  const { total } = await counting.executeTakeFirstOrThrow();
  return { issues, column, total };
}
