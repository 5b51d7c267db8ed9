import type { Db } from '../store/store.ts';
import { MINUTE } from '../time.ts';

/** The column that names a row of each table. */
const NAMED_BY = { tokens: 'hash', project_keys: 'public_key' } as const;
type Table = keyof typeof NAMED_BY;

/** When each token and key was last used. It is gathered in memory, so that no request waits for a write. */
export interface LastUse {
  note(table: Table, name: string): void;
  /** It happens each minute. Call it before showing the times. */
  save(): Promise<void>;
  close(): Promise<void>;
}

export function trackLastUse(db: Db): LastUse {
  const unsaved = { tokens: new Map<string, number>(), project_keys: new Map<string, number>() };

  async function write(): Promise<void> {
    for (const table of Object.keys(NAMED_BY) as Table[])
      for (const [name, time] of [...unsaved[table]]) {
        await db
          .updateTable(table)
          .set({ used_at: time })
          .where(NAMED_BY[table], '=', name)
          // Another relay may have seen a later use.
          .where((row) => row('used_at', 'is', null).or('used_at', '<', time))
          .execute();
        if (unsaved[table].get(name) === time) unsaved[table].delete(name);
      }
  }

  // While the database is down the times wait here.
  const save = (): Promise<void> => write().catch(() => {});
  const timer = setInterval(save, MINUTE).unref();
  return {
    note: (table, name) => void unsaved[table].set(name, Date.now()),
    save,
    close() {
      clearInterval(timer);
      return save();
    },
  };
}
