// Adds rows to issues' tallies, or subtracts them. `trx` must hold the project's lock.

import { type RawBuilder, sql } from 'kysely';
import type { Db } from '../../store/dialect.ts';
import { columnList, deleteRows, rowList } from '../../store/rows.ts';
import { inChunks } from '../../store/store.ts';
import type { IssueRow } from '../stored/ids.ts';
import { TRIM_EVERY, USERS_PER_ISSUE } from './caps.ts';
import type { Combine, Tallied, Tally, TallyName, TallyRow } from './table.ts';
import { idOf, sumRows, TALLIES, TALLY_ENTRIES } from './table.ts';
import { countUsers } from './users.ts';

export interface TallyChange {
  /** Its `events`, `users` and `visitor_cutoff` follow, for the caller to save. */
  issue: IssueRow;
  tallied: Tallied;
  sign: 1 | -1;
}

/** Gives the rows that are new to their issues. An issue may stand in only one of the changes. */
export async function changeTallies(trx: Db, changes: TallyChange[]): Promise<Tallied> {
  const rowsOf = (name: TallyName, keep = (_: TallyRow, __: TallyChange): boolean => true): TallyRow[] =>
    changes.flatMap((change) => {
      const { issue, tallied, sign } = change;
      return (tallied[name] ?? [])
        .filter((row) => sign < 0 || keep(row, change))
        .map((row) => ({
          ...row,
          issue_id: issue.id,
          project_id: issue.project_id,
          events: sign * row.events,
        }));
    });

  const users = rowsOf('issue_users', (_, { issue }) => issue.users < USERS_PER_ISSUE);
  const scopeUsers = await countUsers(trx, new Map(changes.map(({ issue }) => [issue.id, issue])), users);
  const limited: Tallied = {
    issue_users: users,
    issue_scopes: sumRows({ ...TALLIES.issue_scopes, key: ['issue_id', ...TALLIES.issue_scopes.key] }, [
      ...rowsOf('issue_scopes'),
      ...scopeUsers,
    ]),
    issue_visitors: rowsOf(
      'issue_visitors',
      ({ visitor }, { issue }) => Number(visitor) <= (issue.visitor_cutoff ?? Infinity),
    ),
  };
  const added: Tallied = {};
  for (const [name] of TALLY_ENTRIES) added[name] = await writeRows(trx, name, limited[name] ?? rowsOf(name));

  for (const { issue, tallied, sign } of changes) {
    // Each event is in one hour.
    const events = (tallied.issue_hours ?? []).reduce((sum, row) => sum + row.events, 0);
    issue.events += sign * events;
    if (sign < 0) issue.visitor_cutoff = null;
    else if (issue.events % TRIM_EVERY < events) await trimTallies(trx, issue);
  }
  return added;
}

export async function trimTallies(trx: Db, issue: IssueRow): Promise<void> {
  for (const [, { trim }] of TALLY_ENTRIES) await trim?.(trx, issue);
}

/** Some of an issue's rows, of the first tally that has any. Nothing when it has none. */
export async function readSomeTallies(db: Db, issueId: number, most: number): Promise<Tallied | undefined> {
  for (const [name] of TALLY_ENTRIES) {
    const rows = await db
      .selectFrom(name)
      .selectAll()
      .where('issue_id', '=', issueId)
      .limit(most)
      .$castTo<TallyRow>()
      .execute();
    // A scope's users are counted again from their own rows.
    if (rows.length > 0) return { [name]: rows.map((row) => ({ ...row, users: 0 })) };
  }
  return undefined;
}

const COMBINED: Record<
  Combine,
  (stored: RawBuilder<unknown>, added: RawBuilder<unknown>) => RawBuilder<unknown>
> = {
  sum: (stored, added) => sql`${stored} + ${added}`,
  least: (stored, added) => sql`case when ${added} < ${stored} then ${added} else ${stored} end`,
  most: (stored, added) => sql`case when ${added} > ${stored} then ${added} else ${stored} end`,
  first: (stored) => stored,
  newest: (stored, added) => sql`case when excluded.at >= stored.at then ${added} else ${stored} end`,
};

/** Adds rows with distinct keys to those that are stored, and deletes any that have no events left. Gives those that are new. */
export async function writeRows(trx: Db, name: TallyName, rows: TallyRow[]): Promise<TallyRow[]> {
  const tally: Tally = TALLIES[name];
  const key = ['issue_id', ...tally.key];
  const rules = Object.entries<Combine>({ events: 'sum', ...tally.columns });
  const columns = [...key, ...rules.map(([column]) => column)];
  const updates = rules
    .filter(([, rule]) => rule !== 'first')
    .map(
      ([column, rule]) =>
        sql`${sql.ref(column)} = ${COMBINED[rule](sql.ref(`stored.${column}`), sql.ref(`excluded.${column}`))}`,
    );

  const written = await inChunks(rows, async (chunk) => {
    const statement = sql<TallyRow>`insert into ${sql.table(name)} as stored (${columnList(columns)}) ${rowList(chunk, columns)}
      on conflict (${columnList(key)}) do update set ${sql.join(updates)} returning ${columnList([...key, 'events'])}`;
    return (await statement.execute(trx)).rows;
  });
  await deleteRows(
    trx,
    name,
    key,
    written.filter(({ events }) => events <= 0),
  );

  const totals = new Map(written.map((row) => [idOf(key, row), row.events]));
  return rows.filter((row) => row.events > 0 && totals.get(idOf(key, row)) === row.events);
}
