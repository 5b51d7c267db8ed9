import { existsSync } from 'node:fs';
import { access, constants, mkdir } from 'node:fs/promises';
import { Kysely, sql } from 'kysely';
import { Problem } from '../problem.ts';
import type { StoreSettings } from '../settings.ts';
import { migrate } from './migrate.ts';
import { databaseFile, openStore, type Store } from './store.ts';
import type { Tables } from './tables.ts';

/** The folder holds raw envelopes and the admin token, so it is its owner's alone. */
export async function prepareDataFolder(data: string): Promise<void> {
  try {
    await mkdir(data, { recursive: true, mode: 0o700 });
    await access(data, constants.W_OK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Problem(
      'bad_request',
      `Cannot write to the data folder ${data} (${code}). Pass a writable one with --data.`,
    );
  }
}

/** Opens the database with its schema up to date, or says in a line why it cannot. */
export async function setUpStore(settings: StoreSettings): Promise<Store> {
  if (!settings.databaseUrl) await prepareDataFolder(settings.data);
  return openOrExplain(settings, (store) => store.migrate());
}

/** Opens a database that a relay has set up, and leaves its schema as it is. */
export async function openExistingStore(settings: StoreSettings): Promise<Store> {
  const missing = new Problem(
    'not_found',
    `No relay has kept data in ${settings.databaseUrl ? 'this PostgreSQL database' : settings.data}. Pass the --data or --database-url that the relay runs with.`,
  );
  if (!settings.databaseUrl && !existsSync(databaseFile(settings.data))) throw missing;
  return openOrExplain(settings, async ({ db }) => {
    if (!(await db.introspection.getTables()).some(({ name }) => name === 'migrations')) throw missing;
  });
}

async function openOrExplain(
  settings: StoreSettings,
  first: (store: Store) => Promise<void>,
): Promise<Store> {
  if (settings.databaseUrl && !/^postgres(ql)?:\/\//.test(settings.databaseUrl))
    throw new Problem('bad_request', '--database-url must look like postgres://user:password@host/database.');
  const store = await openStore(settings);
  try {
    await first(store);
    return store;
  } catch (error) {
    await store.close();
    if (error instanceof Problem) throw error;
    const { message, code } = error as NodeJS.ErrnoException;
    const [what, flag] = settings.databaseUrl
      ? ['PostgreSQL', '--database-url']
      : [`the database in ${settings.data}`, '--data'];
    throw new Problem('unavailable', `Cannot open ${what}: ${message || code}. Check ${flag}.`);
  }
}

export interface Schema {
  migrations: string[];
  /** Those that hold data, each after the ones that it refers to. */
  tables: { name: string; columns: string[]; givesIds: boolean }[];
}

/** Their rows describe one database, and are not the user's. */
const BOOKKEEPING = ['migrations', 'heartbeat'];

let schema: Promise<Schema> | undefined;

/** What this release's migrations make. A scratch database tells it, so no list can miss a table or name a stranger's. */
export function releaseSchema(): Promise<Schema> {
  schema ??= readSchema();
  return schema;
}

async function readSchema(): Promise<Schema> {
  const engine = (await import('./sqlite.ts')).sqlite(':memory:');
  const db = new Kysely<Tables>({ dialect: engine.dialect });
  await migrate(db, engine);
  const all = await db.introspection.getTables();
  const { rows: references } = await sql<{ child: string; parent: string }>`
    select name as child, "table" as parent from sqlite_master, pragma_foreign_key_list(name)`.execute(db);
  const migrations = await db.selectFrom('migrations').select('name').execute();
  // Kysely's own `isAutoIncrementing` also holds for a plain integer key.
  const { rows: counting } = await sql<{ name: string }>`
    select name from sqlite_master where sql like '%autoincrement%'`.execute(db);
  await db.destroy();

  const withParents = (table: string): string[] => [
    ...references.flatMap(({ child, parent }) =>
      child === table && parent !== table ? withParents(parent) : [],
    ),
    table,
  ];
  const ordered = [...new Set(all.flatMap(({ name }) => withParents(name)))];
  return {
    migrations: migrations.map(({ name }) => name),
    tables: all
      .filter(({ name }) => !BOOKKEEPING.includes(name))
      .sort((a, b) => ordered.indexOf(a.name) - ordered.indexOf(b.name))
      .map(({ name, columns }) => ({
        name,
        columns: columns.map((column) => column.name),
        givesIds: counting.some((table) => table.name === name),
      })),
  };
}
