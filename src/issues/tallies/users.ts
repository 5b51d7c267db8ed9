// Users are counted once in an issue, and once in each of its scopes, however many rows they have.

import type { Db } from '../../store/dialect.ts';
import { findRows } from '../../store/rows.ts';
import type { Row } from '../../store/schema.ts';
import type { IssueRow } from '../stored/ids.ts';
import { scopesOf } from './scopes.ts';
import type { TallyRow } from './table.ts';

/** Call it before `changed` is written. It brings each issue's `users` up to date, and gives what to add to their scopes. */
export async function countUsers(
  trx: Db,
  issues: Map<number, IssueRow>,
  changed: TallyRow[],
): Promise<TallyRow[]> {
  type User = Row<'issue_users'>;
  const byUser = new Map<string, { issue_id: number; user_hash: string; before: User[]; changes: User[] }>();
  for (const row of changed as unknown as User[]) {
    const { issue_id, user_hash } = row;
    const user = byUser.get(`${issue_id} ${user_hash}`) ?? { issue_id, user_hash, before: [], changes: [] };
    byUser.set(`${issue_id} ${user_hash}`, user);
    user.changes.push(row);
  }
  const wanted = Array.from(byUser.values(), ({ issue_id, user_hash }) => ({ issue_id, user_hash }));
  for (const row of await findRows<User>(trx, 'issue_users', ['issue_id', 'user_hash'], wanted))
    byUser.get(`${row.issue_id} ${row.user_hash}`)?.before.push(row);

  const scopes: TallyRow[] = [];
  for (const { issue_id, before, changes } of byUser.values()) {
    const after = new Map(before.map((row) => [idOf(row.environment, row.release), row]));
    for (const row of changes) {
      const id = idOf(row.environment, row.release);
      if ((after.get(id)?.events ?? 0) + row.events > 0) after.set(id, row);
      else after.delete(id);
    }
    const issue = issues.get(issue_id);
    if (issue) issue.users += Number(after.size > 0) - Number(before.length > 0);

    const [was, is] = [scopesWith(before), scopesWith([...after.values()])];
    for (const [id, [environment, release]] of new Map([...was, ...is])) {
      const users = Number(is.has(id)) - Number(was.has(id));
      if (users !== 0) scopes.push({ issue_id, environment, release, users, ...NO_EVENTS });
    }
  }
  return scopes;
}

const NO_EVENTS = { events: 0, spelling: '', first_seen: Number.MAX_SAFE_INTEGER, last_seen: 0 };

const idOf = (environment: string, release: string): string => `${environment}\0${release}`;

function scopesWith(rows: Row<'issue_users'>[]): Map<string, [environment: string, release: string]> {
  return new Map(
    rows
      .flatMap(({ environment, release }) => scopesOf(environment, release))
      .map((scope) => [idOf(...scope), scope]),
  );
}
