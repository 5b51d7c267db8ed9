import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Context } from '../context.ts';
import { releaseSchema } from '../store/setup.ts';
import type { Db } from '../store/store.ts';
import { DAY } from '../time.ts';
import { deleteBatch, oldestRows } from './batch.ts';
import { type Aged, CHANGES, type Kind, TIERS } from './kinds.ts';

/** The part of `--max-size` that may go on one measurement, since other relays may be acting on the same excess. */
const MOST_AT_ONCE = 1 / 50;
const BATCHES_AT_ONCE = 10;
const ANY_TIME = Number.MAX_SAFE_INTEGER;

/** Deletes a little of what is too old or too much. Says whether there may be more. */
export async function enforceRetention(context: Context): Promise<boolean> {
  // Age goes first, so that nothing recent is deleted for room that old data was about to give up.
  return (await deleteExpired(context)) || deleteExcess(context);
}

/** Deletes a batch of each kind, and stops at one that has more. */
async function deleteExpired({ store, settings }: Context): Promise<boolean> {
  const cutoff = Date.now() - settings.retentionDays * DAY;
  for (const kind of [...TIERS.flat(), CHANGES]) {
    const rows = await oldestRows(store.db, kind, cutoff);
    if (rows.length === 0) continue;
    await deleteBatch(store, kind, rows);
    if ((await oldestRows(store.db, kind, cutoff, 1)).length > 0) return true;
  }
  return false;
}

async function deleteExcess(context: Context): Promise<boolean> {
  const { store, settings, log } = context;
  let wanted = Math.min(await measureExcess(context), settings.maxSize * MOST_AT_ONCE);
  if (wanted <= 0) return false;

  for (let batches = 0; batches < BATCHES_AT_ONCE && wanted > 0; batches++) {
    const next = await nextToGo(store.db);
    if (!next) return false;
    wanted -= await deleteBatch(store, next.kind, next.rows, wanted);
    await setImmediate();
  }
  if (!(await nextToGo(store.db)))
    log.warn('Issues, source maps and the outbox fill --max-size, so no events are kept. Raise it.');
  return true;
}

/** Envelopes that wait have a limit of their own, so that a burst does not wipe out the past. */
async function measureExcess({ store: { db, engine }, settings }: Context): Promise<number> {
  const tables = (await releaseSchema()).tables.map(({ name }) => name);
  const waiting = async (): Promise<number> => {
    const { bytes } = await db
      .selectFrom('inbox')
      .select(sql<number | null>`sum(size)`.as('bytes'))
      .where('due_at', 'is not', null)
      .executeTakeFirstOrThrow();
    return bytes ?? 0;
  };
  const before = await waiting();
  const over = await engine.bytesOver(db, tables, settings.maxSize + before);
  // The inbox may have grown while the rest was measured.
  return over > 0 ? over - Math.max(0, (await waiting()) - before) : 0;
}

/** In the first tier that has any rows, those of the kind with the oldest one. */
async function nextToGo(db: Db): Promise<{ kind: Kind; rows: Aged[] } | undefined> {
  for (const tier of TIERS) {
    const heads: { kind: Kind; at: number }[] = [];
    for (const kind of tier)
      for (const { at } of await oldestRows(db, kind, ANY_TIME, 1)) heads.push({ kind, at });
    const [first] = heads.sort((a, b) => a.at - b.at);
    if (first) return { kind: first.kind, rows: await oldestRows(db, first.kind, ANY_TIME) };
  }
  return undefined;
}
