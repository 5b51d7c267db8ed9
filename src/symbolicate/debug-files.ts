import { LRUCache } from 'lru-cache';
import { findDebugFiles } from '../artifacts/debug-files/lookup.ts';
import { type Artifact, USE_PRECISION } from '../artifacts/lookup.ts';
import type { Uploads } from './symbolicator.ts';

/** Each image that is new costs a look-up, and a sender can name any number. */
export const MOST_IMAGES = 64;

// Asking again is what marks a file as still in use.
const known = new LRUCache<string, Artifact[]>({ max: 10_000, ttl: USE_PRECISION });

/** The uploaded files with these debug ids, the newest first for each id. */
export async function debugFiles(
  { context, projectId, revision }: Uploads,
  debugIds: string[],
): Promise<Artifact[]> {
  if (revision === undefined) return [];
  const keyOf = (debugId: string): string => `${context.store.id} ${projectId} ${revision} ${debugId}`;
  const remembered = debugIds.map((debugId) => known.get(keyOf(debugId)));
  const unknown = debugIds.filter((_, index) => !remembered[index]);
  const found = unknown.length > 0 ? await findDebugFiles(context.store.db, projectId, unknown) : [];
  for (const debugId of unknown)
    known.set(
      keyOf(debugId),
      found.filter(({ debug_id }) => debug_id === debugId),
    );
  return [...remembered.flatMap((files) => files ?? []), ...found];
}

/** Names a stored file in a cache, by what it holds. */
export function keyOfFile({ checksum, number }: Artifact): string {
  return `${checksum}.${number}`;
}
