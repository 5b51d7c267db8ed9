import type { Dialect, Kysely, RawBuilder } from 'kysely';
import type { Tables } from './schema.ts';

/** A connection or a transaction. */
export type Db = Kysely<Tables>;

export interface ColumnTypes {
  /** A primary key that counts up and is never reused. */
  id: string;
  int: string;
  blob: string;
  /** Ends the definition of a table whose rows hold a few KiB that is compressed already. */
  wideRows: string;
  /** The statement, if any is needed, that keeps the database from trying to compress a column's values. */
  uncompressed(table: string, column: string): string;
}

/** A row of a table that the types do not name. */
export type AnyRow = Record<string, string | number | Uint8Array | null>;

/** A table whose rows pass through, and its one large column. */
export type Passing = [table: string, column: string];

/** All that differs between the two databases. */
export interface Engine {
  dialect: Dialect;
  types: ColumnTypes;
  /** Holds the given keys until the transaction ends. */
  lock(trx: Db, keys: number[]): Promise<void>;
  /** Ends a `select` that claims queue rows, so that relays do not wait on each other's. */
  skipLocked: string;
  /** The hidden column that names a row of any table. */
  rowId: string;
  /** The transaction lost a race and may simply run again. */
  isConflict(error: unknown): boolean;
  /** The database is down or full, and the query is not to blame. */
  isOutage(error: unknown): boolean;
  /** How far the rows of the `kept` tables go beyond `limit` bytes, or 0. The `passing` ones and freed space do not count. */
  bytesOver(db: Db, tables: { kept: string[]; passing: Passing[] }, limit: number): Promise<number>;
  /** About how many bytes a table's rows take, for each value of `owner`. A large table is sampled. */
  bytesBy(
    db: Db,
    table: string,
    columns: string[],
    owner: RawBuilder<unknown>,
  ): Promise<{ owner: number; bytes: number }[]>;
  /** Every row of a table, in no order and in bounded memory. None where the table is missing. */
  scan(trx: Db, table: string): AsyncIterable<AnyRow>;
  /** The highest id that a table has given out, even to a row that is gone. */
  lastId(trx: Db, table: string): Promise<number>;
  setLastId(trx: Db, table: string, id: number): Promise<void>;
}
