import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Context } from '../context.ts';
import { Problem } from '../problem.ts';
import type { StoreSettings } from '../settings.ts';
import type { Row } from '../store/schema.ts';
import { reuseBundles } from './bundles.ts';
import { deleteChunks, missingChunks } from './chunks.ts';
import { LEFTOVER_AGE } from './limits.ts';
import { bundleKey, type Upload } from './unpack.ts';

export interface Job {
  settings: StoreSettings;
  upload: Upload;
}

type Unpacked = { bundles: Row<'bundles'>[] } | { refusal: string };
export type Outcome = Unpacked | { outage: true };

const oneAtATime = pLimit(1);
/** The chunks of uploads that were told to send some. Two files may share one, and a client sends it only once. */
const underWay = new LRUCache<string, string[]>({ max: 1000, ttl: LEFTOVER_AGE });

/**
 * Gives each project's bundle for an upload, or else why not. Uploads take turns, which bounds the memory that they
 * need, and lets a client's retry find the work of its first try.
 */
export function assemble(context: Context, upload: Upload): Promise<Unpacked | { missing: string[] }> {
  return oneAtATime(async () => {
    const key = `${upload.projectIds} ${upload.checksum}`;
    const result = await assembleNow(context, upload);
    underWay.set(key, 'missing' in result ? upload.chunks : undefined);
    if ('bundles' in result) {
      const awaited = new Set([...underWay.values()].flat());
      const spent = upload.chunks.filter((sha1) => !awaited.has(sha1));
      await deleteChunks(context.store.db, upload.uploader, spent);
    }
    return result;
  });
}

async function assembleNow({ store, settings }: Context, upload: Upload): ReturnType<typeof assemble> {
  const held = await reuseBundles(store, upload.projectIds, bundleKey(upload));
  const projectIds = upload.projectIds.filter((id) => !held.some(({ project_id }) => project_id === id));
  if (projectIds.length === 0) return { bundles: held };

  const missing = await missingChunks(
    store.db,
    upload.uploader,
    upload.chunks,
    Date.now() - LEFTOVER_AGE / 2,
  );
  if (missing.length > 0) return { missing };

  // Checking a large map takes long enough that this thread, which answers SDKs, cannot be the one to do it.
  const workerData: Job = { settings, upload: { ...upload, projectIds } };
  const thread = new Worker(new URL('./unpack-thread.js', import.meta.url), { workerData });
  const [outcome] = (await once(thread, 'message')) as [Outcome];
  if ('outage' in outcome)
    throw new Problem('unavailable', 'The database is down or full. Try again shortly.');
  return 'bundles' in outcome ? { bundles: [...held, ...outcome.bundles] } : outcome;
}
