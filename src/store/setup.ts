import { existsSync } from 'node:fs';
import { access, constants, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Problem } from '../problem.ts';
import type { StoreSettings } from '../settings.ts';
import { databaseFile, openStore, type Store } from './store.ts';

/** The folder holds raw envelopes and the admin token, so it is its owner's alone, and git passes over it. */
export async function prepareDataFolder(data: string): Promise<void> {
  try {
    await mkdir(data, { recursive: true, mode: 0o700 });
    await access(data, constants.W_OK);
    if (!['.gitignore', '.git'].some((name) => existsSync(join(data, name))))
      await writeFile(join(data, '.gitignore'), '*\n');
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
