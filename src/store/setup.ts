import { access, constants, mkdir } from 'node:fs/promises';
import { Problem } from '../problem.ts';
import type { StoreSettings } from '../settings.ts';
import { openStore, type Store } from './store.ts';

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
  const store = await openStore(settings);
  try {
    await store.migrate();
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
