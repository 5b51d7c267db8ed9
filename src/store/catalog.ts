// The tables as the migrations make them, for code that treats all tables alike.

import { Kysely, sql } from 'kysely';
import { migrate } from './migrate.ts';
import type { Tables } from './schema.ts';

export interface Schema {
  /** Those that hold data, each after the ones that it refers to. */
  tables: { name: string; columns: string[]; givesIds: boolean }[];
}

/** Their rows describe one database, and are not the user's. */
export const BOOKKEEPING = ['migrations', 'heartbeat'];

let schema: Promise<Schema> | undefined;

/** What this release's migrations make. A scratch database tells it, so no list can miss a table or name a stranger's. */
export function releaseSchema(): Promise<Schema> {
  schema ??= readSchema();
  return schema;
}

/** What some of the migrations make, as for a store of an older format. */
export async function readSchema(migrations?: string[]): Promise<Schema> {
  const engine = (await import('./sqlite.ts')).sqlite(':memory:');
  const db = new Kysely<Tables>({ dialect: engine.dialect });
  await db.transaction().execute((trx) => migrate(trx, engine, migrations));
  const all = await db.introspection.getTables();
  const { rows: references } = await sql<{ child: string; parent: string }>`
    select name as child, "table" as parent from sqlite_master, pragma_foreign_key_list(name)`.execute(db);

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
