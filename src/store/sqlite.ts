import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import type { RawBuilder } from 'kysely';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
  sql,
} from 'kysely';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { SECOND } from '../time.ts';
import type { AnyRow, Engine } from './dialect.ts';
import { asOutage, isOutage } from './outages.ts';

// The driver gives no code for the failure of a statement that returns rows, so these are SQLite's own words.
const BUSY = 'database is locked';
const OUTAGES = [
  BUSY,
  'out of memory',
  'attempt to write a readonly database',
  'disk I/O error',
  'database or disk is full',
  'unable to open database file',
];
const LOCK_TIMEOUT = 10 * SECOND;
const STATEMENT_CACHE_LENGTH = 128 * 1024;
/** How many rows are read to estimate a table's size, and what a row takes besides its values. */
const SAMPLE_ROWS = 5000;
const ROW_OVERHEAD = 100;

/** An event fills most of a 4 KiB page and wastes the rest. */
const PAGE_BYTES = 8192;
const PRAGMAS = [
  `page_size = ${PAGE_BYTES}`,
  'journal_mode = wal',
  // In pages. A page that many commits change is then copied to the database once for all of them.
  'wal_autocheckpoint = 4000',
  'foreign_keys = on',
  // In KiB. Enough for a batch's pages, which would otherwise be written out and read back before its commit.
  'cache_size = -8192',
  'journal_size_limit = 67108864',
];

export function sqlite(file: string, syncs = true): Engine {
  return {
    dialect: {
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
      createDriver: () => createDriver(file, syncs),
    },
    types: {
      id: 'integer primary key autoincrement',
      int: 'integer',
      blob: 'blob',
      wideRows: '',
      uncompressed: () => '',
    },
    // `begin immediate` already holds the whole database.
    lock: async () => {},
    skipLocked: '',
    rowId: 'rowid',
    isConflict: () => false,
    isOutage,
    bytesOver,
    bytesBy,
    async *scan(trx, table) {
      const columns = await sql`select name from pragma_table_info(${table})`.execute(trx);
      if (columns.rows.length === 0) return;
      yield* trx.selectFrom(sql.table(table).as('scanned')).selectAll().$castTo<AnyRow>().stream();
    },
    async lastId(trx, table) {
      const { rows } = await sql<{
        seq: number;
      }>`select seq from sqlite_sequence where name = ${table}`.execute(trx);
      return rows[0]?.seq ?? 0;
    },
    async setLastId(trx, table, id) {
      await sql`delete from sqlite_sequence where name = ${table}`.execute(trx);
      await sql`insert into sqlite_sequence values (${table}, ${sql.lit(id)})`.execute(trx);
    },
  };
}

const bytesOver: Engine['bytesOver'] = async (db, { passing }, limit) => {
  // Each table and index has a page even when it is empty.
  const used = sql`select (page_count - freelist_count - (select count(*) from sqlite_master)) * page_size
    from pragma_page_count, pragma_freelist_count, pragma_page_size`;
  const measure = async (bytes: RawBuilder<unknown>): Promise<number> =>
    (await sql<{ bytes: number }>`select ${bytes} as bytes`.execute(db)).rows[0]?.bytes ?? 0;
  if ((await measure(sql`(${used})`)) <= limit) return 0;

  // A row can leave as much again of its last page empty. Erring that way keeps what passes from displacing anything.
  const allowances = passing.map(([table, column]) => {
    const size = sql`length(${sql.ref(column)})`;
    return sql`(select total(${size} + min(${size}, ${PAGE_BYTES / 2}) + ${4 * ROW_OVERHEAD}) from ${sql.table(table)})`;
  });
  return Math.max(0, (await measure(sql.join([sql`(${used})`, ...allowances], sql` - `))) - limit);
};

const bytesBy: Engine['bytesBy'] = async (db, name, columns, owner) => {
  const table = sql.table(name);
  const { rows: extent } = await sql<{ size: number; first: number; last: number }>`select
    (select count(*) from (select 1 from ${table} limit ${SAMPLE_ROWS + 1})) as size,
    (select min(rowid) from ${table}) as first, (select max(rowid) from ${table}) as last`.execute(db);
  const { size = 0, first = 0, last = 0 } = extent[0] ?? {};
  const step = size > SAMPLE_ROWS ? (last - first) / SAMPLE_ROWS : 1;
  const probes = () =>
    Array.from({ length: SAMPLE_ROWS }, (_, n) => first + Math.floor((n + Math.random()) * step));
  const sampled =
    size > SAMPLE_ROWS ? sql`rowid in (select value from json_each(${JSON.stringify(probes())}))` : sql`true`;
  const sizes = columns.map((column) => sql`coalesce(octet_length(${sql.id(column)}), 0)`);
  const { rows } = await sql<{ owner: number; bytes: number }>`
    select ${owner} as owner, sum(${sql.join(sizes, sql` + `)} + ${ROW_OVERHEAD}) * ${step} as bytes
    from ${table} where ${sampled} group by 1`.execute(db);
  return rows;
};

function says(error: unknown, words: string): boolean {
  return error instanceof Error && error.message.endsWith(words);
}

/** One connection, lent to one caller at a time. */
function createDriver(file: string, syncs: boolean): Driver {
  let database: DatabaseSyncInstance;
  // A statement for hundreds of rows takes memory in proportion to its text.
  const statements = new LRUCache<string, { statement: StatementSyncInstance; returnsRows: boolean }>({
    maxSize: STATEMENT_CACHE_LENGTH,
    sizeCalculation: (_, sql) => sql.length,
    memoMethod(sql) {
      const statement = database.prepare(sql);
      return { statement, returnsRows: statement.columns().length > 0 };
    },
  });

  function execute<R>({ sql, parameters }: CompiledQuery): QueryResult<R> {
    const { statement, returnsRows } = statements.memo(sql);
    if (returnsRows) return { rows: statement.all(...parameters) as R[] };
    return { rows: [], numAffectedRows: BigInt(statement.run(...parameters).changes) };
  }

  const connection: DatabaseConnection = {
    // SQLite's own busy timeout would put the whole thread to sleep, HTTP server and all.
    async executeQuery<R>(query: CompiledQuery): Promise<QueryResult<R>> {
      const deadline = Date.now() + LOCK_TIMEOUT;
      for (;;) {
        try {
          return execute(query);
        } catch (error) {
          if (!says(error, BUSY) || Date.now() > deadline)
            throw OUTAGES.some((words) => says(error, words)) ? asOutage(error) : error;
          await sleep(1);
        }
      }
    },
    // This keeps the only connection until the last row, so it is for commands and not for a serving relay.
    async *streamQuery<R>({ sql, parameters }: CompiledQuery) {
      for (const row of statements.memo(sql).statement.iterate(...parameters)) yield { rows: [row as R] };
    },
  };

  const run = async (sql: string): Promise<void> =>
    void (await connection.executeQuery(CompiledQuery.raw(sql)));

  const oneAtATime = pLimit(1);
  let release = (): void => {};

  return {
    async init() {
      database = new DatabaseSync(file);
      // SQLite's own knows only ASCII.
      database.function(
        'lower',
        { deterministic: true },
        (text: string | null) => text?.toLowerCase() ?? null,
      );
      for (const pragma of [...PRAGMAS, `synchronous = ${syncs ? 'full' : 'normal'}`])
        await run(`pragma ${pragma}`);
    },
    acquireConnection: () =>
      new Promise((lend) => {
        const untilReleased = (done: () => void): void => {
          release = done;
          lend(connection);
        };
        void oneAtATime(() => new Promise<void>(untilReleased));
      }),
    releaseConnection: async () => release(),
    beginTransaction: (_, { accessMode }) => run(accessMode === 'read only' ? 'begin' : 'begin immediate'),
    commitTransaction: () => run('commit'),
    // A full disk rolls back by itself, and a second rollback would hide that error behind its own.
    rollbackTransaction: async () => (database.isTransaction ? run('rollback') : undefined),
    destroy: () => oneAtATime(() => database.close()),
  };
}
