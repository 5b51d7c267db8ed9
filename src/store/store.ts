import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Kysely, type RawBuilder, sql } from 'kysely';
import { type StoreSettings, TIMINGS, type Timings } from '../settings.ts';
import type { Db, Engine } from './dialect.ts';
import { migrate } from './migrate.ts';
import type { Tables } from './schema.ts';

export type { Db };

export interface Store {
  /** For the keys of caches. One process may open several stores, whose rows have the same ids. */
  id: string;
  db: Db;
  engine: Engine;
  timings: Timings;
  /**
   * A transaction that holds the given projects' locks. Whatever changes a project's issues runs in one, so it can
   * read, decide and write without racing another relay. Inside it, use `trx` and never `db`.
   */
  write<T>(projectIds: number[], work: (trx: Db) => Promise<T>): Promise<T>;
  /** When the database last turned a `write` down for being down or full, unless it has taken one since. */
  refusedAt(): number | undefined;
  /** For `modifyEnd` on a `select` that claims queue rows. */
  skipLocked: RawBuilder<unknown>;
  migrate(): Promise<void>;
  close(): Promise<void>;
}

const MAX_TRIES = 5;
/** Keeps a statement under both databases' limits on parameters. */
const ROWS_PER_STATEMENT = 500;

export function databaseFile(data: string): string {
  return join(data, 'relay.db');
}

/**
 * Connects. Each thread has its own store. Without `syncs`, a power cut may undo the last commits on SQLite. That suits
 * the worker, whose commits also take its work off the queue, so that what is undone is done again.
 */
export async function openStore(
  { data, databaseUrl, timings: given }: StoreSettings,
  syncs = true,
): Promise<Store> {
  const timings = { ...TIMINGS, ...given };
  const engine = databaseUrl
    ? (await import('./postgres.ts')).postgres(databaseUrl, timings)
    : (await import('./sqlite.ts')).sqlite(databaseFile(data), syncs);
  const db = new Kysely<Tables>({ dialect: engine.dialect });
  let refusedAt: number | undefined;

  return {
    id: randomUUID(),
    db,
    engine,
    timings,
    skipLocked: sql.raw(engine.skipLocked),
    migrate: () => db.transaction().execute((trx) => migrate(trx, engine)),
    close: () => db.destroy(),
    refusedAt: () => refusedAt,
    async write(projectIds, work) {
      for (let tries = 1; ; tries++) {
        try {
          const result = await db.transaction().execute(async (trx) => {
            await engine.lock(trx, [...new Set(projectIds)]);
            return work(trx);
          });
          refusedAt = undefined;
          return result;
        } catch (error) {
          if (engine.isOutage(error)) refusedAt = Date.now();
          if (tries === MAX_TRIES || !engine.isConflict(error)) throw error;
        }
      }
    },
  };
}

/** A list of any length, in parts that each fit one statement. */
export function chunksOf<T>(values: T[]): T[][] {
  return Array.from({ length: Math.ceil(values.length / ROWS_PER_STATEMENT) }, (_, index) =>
    values.slice(index * ROWS_PER_STATEMENT, (index + 1) * ROWS_PER_STATEMENT),
  );
}

/** Runs a statement over each part of a list, and joins what it returns. None runs for an empty list. */
export async function inChunks<T, R>(values: T[], run: (chunk: T[]) => Promise<R[]>): Promise<R[]> {
  const results: R[][] = [];
  for (const chunk of chunksOf(values)) results.push(await run(chunk));
  return results.flat();
}
