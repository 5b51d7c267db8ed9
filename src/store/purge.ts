// Deletes rows with all that hangs from them, a bounded number in each transaction. A cascade would take them all at once.

import { type RawBuilder, sql } from 'kysely';
import { releaseSchema } from './catalog.ts';
import type { Db } from './dialect.ts';
import type { Store } from './store.ts';

/** The tables whose rows own rows of others, and the column by which those name them. */
export const OWNERS = { issues: 'issue_id', bundles: 'bundle_id', releases: 'release_id' } as const;

const ROWS = 1000;
/** Their rows may be megabytes each. */
const LARGE = ['inbox', 'outbox', 'upload_chunks', 'artifact_parts', 'vocabulary_tables', 'spans', 'logs'];
const LARGE_ROWS = 16;

/** Says whether that was the last of them. */
export async function deleteSome(
  { engine }: Store,
  trx: Db,
  table: string,
  condition: RawBuilder<unknown>,
): Promise<boolean> {
  const [id, most] = [sql.raw(engine.rowId), LARGE.includes(table) ? LARGE_ROWS : ROWS];
  const { numAffectedRows } = await sql`delete from ${sql.table(table)} where ${id} in (
    select ${id} from ${sql.table(table)} where ${condition} limit ${most})`.execute(trx);
  return Number(numAffectedRows) < most;
}

/** Deletes some of the rows, in every table that has this column, which name one of `ids`. Says whether none is left. */
export async function purge(
  store: Store,
  trx: Db,
  column: string,
  ids: number[],
  except: string[] = [],
): Promise<boolean> {
  const { tables } = await releaseSchema();
  for (const { name, columns } of tables.toReversed()) {
    if (!columns.includes(column) || except.includes(name)) continue;
    if (!(await deleteSome(store, trx, name, sql`${sql.ref(column)} in (${sql.join(ids)})`))) return false;
  }
  return true;
}
