import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rename, rm, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { Problem } from '../problem.ts';
import type { StoreSettings } from '../settings.ts';
import { readSchema } from '../store/catalog.ts';
import { appliedMigrations } from '../store/migrate.ts';
import { openExistingStore } from '../store/setup.ts';
import { type Db, databaseFile, type Store } from '../store/store.ts';
import { VERSION } from '../version.ts';
import { FORMAT, FORMAT_VERSION, type Header, type Line, type OnRow, toCell } from './format.ts';

/** Lines go to gzip this many characters at a time, as each write is a trip to another thread. */
const CHUNK_LENGTH = 256 * 1024;

/** Writes one snapshot of all data. `file` appears, or is replaced, only once it is whole. */
export async function exportData(settings: StoreSettings, file: string, onRow: OnRow): Promise<void> {
  await checkTarget(settings, file);
  const store = await openExistingStore(settings);
  const partial = `${file}.${randomUUID().slice(0, 8)}.partial`;
  try {
    await store.db
      .transaction()
      .setIsolationLevel('repeatable read')
      .setAccessMode('read only')
      .execute((trx) =>
        pipeline(
          toChunks(linesOf(store, trx, onRow)),
          createGzip({ level: 1 }),
          createWriteStream(partial, { flags: 'wx', mode: 0o600, flush: true }),
        ),
      );
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    if (error instanceof Problem) throw error;
    const { message, code, path, syscall } = error as NodeJS.ErrnoException;
    throw path || syscall === 'write'
      ? new Problem('bad_request', `Cannot write ${file} (${code}). Check its folder and the space there.`)
      : new Problem('unavailable', `The export failed, and nothing was written: ${message || code}.`);
  } finally {
    await store.close();
  }
}

/** The export takes the place of what is there, which must not be a device, a folder or the database itself. */
async function checkTarget({ data }: StoreSettings, file: string): Promise<void> {
  const [target, database] = await Promise.all(
    [file, databaseFile(data)].map((path) => stat(path).catch(() => {})),
  );
  if (target && (!target.isFile() || (target.dev === database?.dev && target.ino === database.ino)))
    throw new Problem('bad_request', `${file} cannot be replaced by an export. Pass the name of a new file.`);
}

async function* linesOf({ engine }: Store, trx: Db, onRow: OnRow): AsyncIterable<Header | Line> {
  const migrations = await appliedMigrations(trx);
  const schema = await readSchema(migrations);
  yield { format: FORMAT, version: FORMAT_VERSION, release: VERSION, migrations };

  let rows = 0;
  const lastIds: Record<string, number> = {};
  for (const { name: table, givesIds } of schema.tables) {
    const before = rows;
    for await (const row of engine.scan(trx, table)) {
      if (rows++ === before) yield { table, columns: Object.keys(row) };
      yield Object.values(row).map(toCell);
      onRow(table);
    }
    const lastId = givesIds ? await engine.lastId(trx, table) : 0;
    if (lastId > 0) lastIds[table] = lastId;
  }
  yield { rows, lastIds };
}

async function* toChunks(lines: AsyncIterable<unknown>): AsyncIterable<string> {
  let chunk = '';
  for await (const line of lines) {
    chunk += `${JSON.stringify(line)}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}
