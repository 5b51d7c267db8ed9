import { sql } from 'kysely';
import { Problem } from '../problem.ts';
import { MiB, type StoreSettings } from '../settings.ts';
import type { Schema } from '../store/catalog.ts';
import { BOOKKEEPING, readSchema, releaseSchema } from '../store/catalog.ts';
import type { AnyRow } from '../store/dialect.ts';
import { MIGRATION_NAMES, migrate, SCHEMA_LOCK } from '../store/migrate.ts';
import { setUpStore } from '../store/setup.ts';
import type { Db } from '../store/store.ts';
import { fromCell, type Line, type OnRow } from './format.ts';
import { damaged, openExport, tooNew } from './read.ts';

/** Keeps a statement under both databases' limits on parameters. */
const INSERT_ROWS = 250;
const INSERT_BYTES = 4 * MiB;

type Value = AnyRow[string];

/** Fills an empty database from an export, in one transaction. An older export is loaded into its own tables and then migrated. */
export async function importData(settings: StoreSettings, file: string, onRow: OnRow): Promise<void> {
  const { header, lines } = await openExport(file);
  if (header.migrations.some((name) => !MIGRATION_NAMES.includes(name))) throw tooNew(file);
  const schema = await readSchema(header.migrations);

  const { db, engine, close } = await setUpStore(settings);
  try {
    await db.transaction().execute(async (trx) => {
      // A relay that starts meanwhile waits, and does not make a first project among ours.
      await engine.lock(trx, [SCHEMA_LOCK]);
      const current = await releaseSchema();
      await requireEmpty(trx, current, settings);
      for (const table of [...current.tables.map(({ name }) => name).reverse(), ...BOOKKEEPING])
        await trx.schema.dropTable(table).execute();
      await migrate(trx, engine, header.migrations);

      const lastIds = await load(trx, schema, lines, onRow);
      if (!lastIds) throw damaged(file);
      for (const { name, givesIds } of schema.tables) {
        if (!givesIds) continue;
        await engine.setLastId(trx, name, Math.max(lastIds[name] ?? 0, await engine.lastId(trx, name)));
      }
      await migrate(trx, engine);
    });
  } catch (error) {
    if (error instanceof Problem) throw error;
    const { message, code } = error as NodeJS.ErrnoException;
    throw new Problem('unavailable', `The import failed, and nothing was imported: ${message || code}.`);
  } finally {
    await close();
  }
}

async function requireEmpty(
  trx: Db,
  { tables }: Schema,
  { data, databaseUrl }: StoreSettings,
): Promise<void> {
  for (const { name } of tables) {
    const { rows } = await sql`select 1 from ${sql.table(name)} limit 1`.execute(trx);
    if (rows.length === 0) continue;
    const [target, remedy] = databaseUrl
      ? ['This PostgreSQL database', 'a new database with --database-url']
      : [data, 'a new folder with --data'];
    throw new Problem(
      'conflict',
      `${target} already has data. Pass ${remedy}, and import before a relay starts on it.`,
    );
  }
}

/** Gives the end line's ids, or nothing when the lines do not add up. */
async function load(
  trx: Db,
  { tables }: Schema,
  lines: AsyncIterable<Line>,
  onRow: OnRow,
): Promise<Record<string, number> | undefined> {
  let section = { table: '', columns: [] as string[] };
  let end: Extract<Line, { rows: number }> | undefined;
  let batch: Value[][] = [];
  let bytes = 0;
  let rows = 0;

  async function flush(): Promise<void> {
    if (batch.length === 0) return;
    await sql`insert into ${sql.table(section.table)} (${sql.join(section.columns.map((column) => sql.id(column)))})
      values ${sql.join(batch.map((values) => sql`(${sql.join(values)})`))}`.execute(trx);
    batch = [];
    bytes = 0;
  }

  // It reads past the end line, because gzip checks its sum last.
  for await (const line of lines) {
    if (end) return undefined;
    if (Array.isArray(line)) {
      if (!section.table || line.length !== section.columns.length) return undefined;
      const values = line.map(fromCell);
      for (const value of values) bytes += typeof value === 'number' ? 0 : (value?.length ?? 0);
      batch.push(values);
      rows++;
      onRow(section.table);
      if (batch.length === INSERT_ROWS || bytes >= INSERT_BYTES) await flush();
      continue;
    }
    await flush();
    if ('rows' in line) end = line;
    else {
      const known = tables.find(({ name }) => name === line.table)?.columns ?? [];
      if (!line.columns.every((column) => known.includes(column))) return undefined;
      section = line;
    }
  }
  return end?.rows === rows ? end.lastIds : undefined;
}
