// Statements over many rows, on any table.

import { type OperationNodeSource, PrimitiveValueListNode, type RawBuilder, sql, ValuesNode } from 'kysely';
import type { AnyRow, Db } from './dialect.ts';
import { chunksOf, inChunks } from './store.ts';

/** `values (?, ?), (?, ?)` for raw SQL. `sql.join` builds several objects for each value, which shows in a large batch. */
export function rowList(rows: AnyRow[], columns: readonly string[]): OperationNodeSource {
  const tuples = rows.map((row) => PrimitiveValueListNode.create(columns.map((column) => row[column])));
  return { toOperationNode: () => ValuesNode.create(tuples) };
}

export function columnList(columns: readonly string[]): RawBuilder<unknown> {
  return sql.join(columns.map((column) => sql.ref(column)));
}

/** The stored rows that equal one of `wanted` in these columns, with which an index must begin. */
export function findRows<Found>(
  db: Db,
  table: string,
  columns: readonly string[],
  wanted: AnyRow[],
): Promise<Found[]> {
  const equal = columns.map((column) => sql`stored.${sql.ref(column)} = wanted.${sql.ref(column)}`);
  return inChunks(wanted, async (chunk) => {
    // A cross join keeps SQLite to this order.
    const { rows } = await sql<Found>`with wanted (${columnList(columns)}) as (${rowList(chunk, columns)})
      select stored.* from wanted cross join ${sql.table(table)} as stored where ${sql.join(equal, sql` and `)}`.execute(
      db,
    );
    return rows;
  });
}

export async function deleteRows(
  trx: Db,
  table: string,
  columns: readonly string[],
  rows: AnyRow[],
): Promise<void> {
  for (const chunk of chunksOf(rows))
    await sql`with wanted (${columnList(columns)}) as (${rowList(chunk, columns)})
      delete from ${sql.table(table)} where (${columnList(columns)}) in (select * from wanted)`.execute(trx);
}
