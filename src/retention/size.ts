// Holds the database to --max-size. It takes from what fills it: the largest kind of data of the project that uses most.

import { setImmediate } from 'node:timers/promises';
import type { Context } from '../context.ts';
import { MiB } from '../settings.ts';
import { releaseSchema } from '../store/catalog.ts';
import { deleteBatch, oldestRows } from './batch.ts';
import type { Kind } from './kinds.ts';
import { EXPIRING, ISSUES, LASTING, UPLOADS } from './kinds.ts';
import { measureUsage, PASSING, parkedBytes, totalOf, type Usage } from './usage.ts';

/** Other relays may be acting on the same excess, so one measurement takes this part of it, or of `--max-size`. */
const OF_EXCESS = 1 / 3;
const OF_LIMIT = 1 / 50;
const BATCHES_AT_ONCE = 10;
/** The ids of deleted events keep a resent one from counting twice, so they stay while they are at most this part. */
const IDS_SHARE = 1 / 10;
/** Deleting the issues and uploads of a project that uses less would free next to nothing. */
const SMALL_PROJECT = MiB / 4;

/** Deletes a little of what is too much. Says whether there may be more. */
export async function deleteExcess(context: Context): Promise<boolean> {
  const { store, settings, log } = context;
  const excess = await measureExcess(context);
  if (excess <= 0) return false;
  // The rows of a deleted project are about to make room.
  if (await store.db.selectFrom('projects').select('id').where('deleted', '=', 1).executeTakeFirst())
    return false;

  const projects = [...(await measureUsage(store))].map(([id, usage]) => ({
    id,
    usage,
    bytes: totalOf(usage),
  }));
  let wanted = Math.max(excess * OF_EXCESS, Math.min(excess, settings.maxSize * OF_LIMIT));
  for (let batches = 0; batches < BATCHES_AT_ONCE && wanted > 0; ) {
    const [largest, next] = projects.sort((a, b) => b.bytes - a.bytes);
    if (!largest) {
      if (batches === 0)
        log.warn('What cannot be deleted fills --max-size, so no events are kept. Raise it.');
      return batches > 0;
    }
    const lead = Math.max(largest.bytes - (next?.bytes ?? 0), settings.maxSize * OF_LIMIT);
    const freed = await takeFrom(context, largest.id, largest.usage, Math.min(wanted, lead));
    if (freed === 0) projects.shift();
    else batches++;
    largest.bytes -= freed;
    wanted -= freed;
    await setImmediate();
  }
  return true;
}

/** Deletes up to about `wanted` bytes of a project's data, the longest unused first, and gives how much that was. */
async function takeFrom(
  { store, log }: Context,
  projectId: number,
  usage: Usage,
  wanted: number,
): Promise<number> {
  for (const kind of inOrderOfLoss(usage)) {
    const rows = await oldestRows(store.db, kind, projectId);
    if (rows.length === 0) continue;
    const freed = await deleteBatch(store, kind, rows, wanted);
    usage.set(kind.table, Math.max(0, (usage.get(kind.table) ?? 0) - freed));
    if (kind === UPLOADS) log.warn({ projectId }, 'An upload was deleted to keep within --max-size.');
    return freed;
  }
  return 0;
}

/** The largest first, and issues last. Where issues fill the store, deleting the uploads would only spoil the new ones. */
function inOrderOfLoss(usage: Usage): Kind[] {
  const used = ({ table }: Kind): number => usage.get(table) ?? 0;
  const isLarge = totalOf(usage) > SMALL_PROJECT;
  const isWorthIt = (kind: Kind): boolean => {
    if (kind === UPLOADS) return isLarge && used(kind) > used(ISSUES);
    return kind.table !== 'deleted_events' || used(kind) > totalOf(usage) * IDS_SHARE;
  };
  const kinds = [...EXPIRING, ...LASTING].filter(isWorthIt);
  return [...kinds.sort((a, b) => used(b) - used(a)), ...(isLarge ? [ISSUES] : [])];
}

/** What passes through has limits of its own, so that a burst or an upstream's outage does not wipe out the past. */
async function measureExcess({ store: { db, engine }, settings }: Context): Promise<number> {
  const kept = (await releaseSchema()).tables
    .map(({ name }) => name)
    .filter((name) => !PASSING.some(([table]) => table === name));
  const parked = (await parkedBytes(db)).reduce((sum, { bytes }) => sum + bytes, 0);
  return engine.bytesOver(db, { kept, passing: PASSING }, settings.maxSize - parked);
}
