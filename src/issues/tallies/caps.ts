// A sender can make up any number of values, so an issue keeps only so many.

import { sql } from 'kysely';
import type { Db } from '../../store/dialect.ts';
import { chunksOf } from '../../store/store.ts';
import type { IssueRow } from '../stored/ids.ts';

export const SCOPES_PER_ISSUE = 10_000;
export const USERS_PER_ISSUE = 1_000_000;
export const KEYS_PER_ISSUE = 100;
export const VALUES_PER_KEY = 100;
export const VISITORS_PER_ISSUE = 200;

/** Trimming reads all of an issue's rows, so it waits for this many events. Until then a tally may be over its cap. */
export const TRIM_EVERY = 200;

/** Those that have been quiet longest go. */
export async function trimScopes(trx: Db, { id }: IssueRow): Promise<void> {
  const own = trx.selectFrom('issue_scopes').select(['environment', 'release']).where('issue_id', '=', id);
  if (!(await own.limit(1).offset(SCOPES_PER_ISSUE).executeTakeFirst())) return;
  const kept = own
    .orderBy('last_seen', 'desc')
    .orderBy('release')
    .orderBy('environment')
    .limit(SCOPES_PER_ISSUE);
  await sql`delete from issue_scopes where issue_id = ${id} and (environment, release) not in ${kept}`.execute(
    trx,
  );
}

/** The rarest go, and of those the oldest. */
export async function trimValues(trx: Db, { id }: IssueRow): Promise<void> {
  const keys = await trx
    .selectFrom('issue_values')
    .select(({ fn }) => ['key', fn.countAll<number>().as('size')])
    .where('issue_id', '=', id)
    .groupBy('key')
    .orderBy(({ fn }) => fn.sum('events'), 'desc')
    .execute();
  const own = trx.deleteFrom('issue_values').where('issue_id', '=', id);
  for (const rare of chunksOf(keys.splice(KEYS_PER_ISSUE).map(({ key }) => key)))
    await own.where('key', 'in', rare).execute();

  for (const { key } of keys.filter(({ size }) => size > VALUES_PER_KEY)) {
    const commonest = trx
      .selectFrom('issue_values')
      .select('value')
      .where((row) => row.and({ issue_id: id, key }))
      .orderBy('events', 'desc')
      .orderBy('at', 'desc')
      .limit(VALUES_PER_KEY);
    await own.where('key', '=', key).where('value', 'not in', commonest).execute();
  }
}

/** Those with the highest hashes go, and the issue notes where its sample ends. */
export async function trimVisitors(trx: Db, issue: IssueRow): Promise<void> {
  const last = await trx
    .selectFrom('issue_visitors')
    .select('visitor')
    .where('issue_id', '=', issue.id)
    .orderBy('visitor')
    .limit(1)
    .offset(VISITORS_PER_ISSUE - 1)
    .executeTakeFirst();
  if (!last) return;
  await trx
    .deleteFrom('issue_visitors')
    .where('issue_id', '=', issue.id)
    .where('visitor', '>', last.visitor)
    .execute();
  issue.visitor_cutoff = last.visitor;
}
