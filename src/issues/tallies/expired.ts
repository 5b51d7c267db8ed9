// Tallies outlive events. So when a user's events expire, what they added is kept under that user, and erasing the user
// can still subtract it. `trx` must hold the project's lock.

import { pack, unpack } from '../../store/blob.ts';
import type { Db } from '../../store/dialect.ts';
import { deleteRows, findRows } from '../../store/rows.ts';
import type { Row } from '../../store/schema.ts';
import { inChunks } from '../../store/store.ts';
import type { Tallied, TallyName, TallyRow } from './table.ts';
import { idOf, sumRows, TALLIES, TALLY_ENTRIES } from './table.ts';

export interface Expired {
  issue_id: number;
  user_hash: string;
  tallied: Tallied;
}

const KEY = ['issue_id', 'user_hash'];
/** Past this many, the rows that the issue itself no longer keeps are dropped. */
const MOST_ROWS = 500;

/** Each issue and user may stand only once. */
export async function addExpired(trx: Db, projectId: number, added: Expired[]): Promise<void> {
  const keys = added.map(({ issue_id, user_hash }) => ({ issue_id, user_hash }));
  const stored = await findRows<Row<'expired_tallies'>>(trx, 'expired_tallies', KEY, keys);
  const before = new Map(
    stored.map(({ issue_id, user_hash, data }) => [`${issue_id} ${user_hash}`, unpack<Tallied>(data)]),
  );

  const rows: Row<'expired_tallies'>[] = [];
  for (const { issue_id, user_hash, tallied } of added) {
    const sum = before.get(`${issue_id} ${user_hash}`) ?? {};
    for (const [name, tally] of TALLY_ENTRIES) {
      const all = sumRows(tally, [...(sum[name] ?? []), ...(tallied[name] ?? [])]);
      sum[name] = tally.trim && all.length > MOST_ROWS ? await stillKept(trx, name, issue_id, all) : all;
    }
    rows.push({ project_id: projectId, issue_id, user_hash, expired_at: Date.now(), data: pack(sum) });
  }
  await deleteRows(trx, 'expired_tallies', KEY, keys);
  await inChunks(rows, (chunk) => trx.insertInto('expired_tallies').values(chunk).execute());
}

/** Removes up to `most` of an issue's rows, or those of some users, and gives them. */
export async function takeExpired(
  trx: Db,
  issueId: number,
  which: { most: number } | { users: string[] },
): Promise<Expired[]> {
  const own = trx.selectFrom('expired_tallies').select('user_hash').where('issue_id', '=', issueId);
  const rows = await trx
    .deleteFrom('expired_tallies')
    .where('issue_id', '=', issueId)
    .where('user_hash', 'in', 'users' in which ? which.users : own.limit(which.most))
    .returning(['issue_id', 'user_hash', 'data'])
    .execute();
  return rows.map(({ data, ...key }) => ({ ...key, tallied: unpack(data) }));
}

async function stillKept(trx: Db, name: TallyName, issue_id: number, rows: TallyRow[]): Promise<TallyRow[]> {
  const { key } = TALLIES[name];
  const kept = await findRows<TallyRow>(
    trx,
    name,
    ['issue_id', ...key],
    rows.map((row) => ({ ...row, issue_id })),
  );
  const ids = new Set(kept.map((row) => idOf(key, row)));
  return rows.filter((row) => ids.has(idOf(key, row)));
}
