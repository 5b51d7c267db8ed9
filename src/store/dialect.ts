import type { Dialect, Kysely } from 'kysely';
import type { Tables } from './tables.ts';

/** A connection or a transaction. */
export type Db = Kysely<Tables>;

export interface ColumnTypes {
  /** A primary key that counts up and is never reused. */
  id: string;
  int: string;
  blob: string;
}

/** All that differs between the two databases. */
export interface Engine {
  name: 'sqlite' | 'postgres';
  dialect: Dialect;
  types: ColumnTypes;
  /** Holds the given keys until the transaction ends. */
  lock(trx: Db, keys: number[]): Promise<void>;
  /** Ends a `select` that claims queue rows, so that relays do not wait on each other's. */
  skipLocked: string;
  /** The transaction lost a race and may simply run again. */
  isConflict(error: unknown): boolean;
  /** The database is down or full, and the query is not to blame. */
  isOutage(error: unknown): boolean;
}
