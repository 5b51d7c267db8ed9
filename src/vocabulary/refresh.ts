// Keeps each project's vocabulary in step with its source. Most checks find that nothing has changed.

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Context } from '../context.ts';
import type { Db } from '../store/store.ts';
import { markVocabularies } from '../store/vocabularies.ts';
import { MINUTE } from '../time.ts';
import { editionOf, type Sources, sourcesOf } from './sources.ts';

export const INDEX_LIMITS = { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: 192 };

/** Editions that could not be built. Every rebuilt essence would set off another try. */
const failed = new LRUCache<string, true>({ max: 1000, ttl: 5 * MINUTE });

/** A vocabulary is kept while its repository cannot be read. */
function isOutdated(stored: string, sources: Sources): boolean {
  const edition = editionOf(sources);
  return edition !== stored && !failed.has(edition) && !(sources.unreadable && stored !== '');
}

/** Nothing tells the relay of a pull, or that an upload has expired. */
export async function findOutdatedVocabularies(db: Db): Promise<void> {
  const projects = await db
    .selectFrom('projects')
    .leftJoin('vocabularies', 'project_id', 'projects.id')
    .select(['projects.id', 'edition'])
    .execute();
  for (const { id, edition } of projects)
    if (isOutdated(edition ?? '', await sourcesOf(db, id))) await markVocabularies(db, [id]);
}

/** Checks the vocabulary that has waited longest, and gives whether there was one. `stopping` ends a build early. */
export async function refreshVocabulary(context: Context, stopping: AbortSignal): Promise<boolean> {
  const { db, timings } = context.store;
  const due = await db
    .selectFrom('vocabularies')
    .select('project_id')
    .where('due_at', '<=', Date.now())
    .orderBy('due_at')
    .limit(1)
    .executeTakeFirst();
  if (!due || stopping.aborted) return false;

  const row = db.updateTable('vocabularies').where('project_id', '=', due.project_id);
  const lease = () => row.set({ due_at: Date.now() + timings.lease });
  const claimed = await lease()
    .where('due_at', '<=', Date.now())
    .returning(['wanted', 'edition'])
    .executeTakeFirst();
  if (!claimed) return true;

  // A lease that could not be renewed runs out, and at worst two relays build the same table.
  const renewal = setInterval(
    () =>
      lease()
        .where('due_at', 'is not', null)
        .execute()
        .catch(() => {}),
    timings.lease / 3,
  );
  let edition = claimed.edition;
  try {
    const sources = await sourcesOf(db, due.project_id);
    edition = editionOf(sources);
    if (isOutdated(claimed.edition, sources)) await build(context, sources, stopping);
  } catch (error) {
    if (stopping.aborted) return false;
    if (context.store.engine.isOutage(error)) throw error;
    failed.set(edition, true);
    context.log.warn(
      { err: error, projectId: due.project_id },
      "A project's source could not be indexed, so the strict view shows less. It will be tried again.",
    );
  } finally {
    clearInterval(renewal);
  }
  await row
    .set({ due_at: sql`case when wanted > ${claimed.wanted} then cast(${Date.now()} as bigint) end` })
    .execute();
  return true;
}

async function build({ settings }: Context, sources: Sources, signal: AbortSignal): Promise<void> {
  const thread = new Worker(new URL('./index-thread.js', import.meta.url), {
    workerData: { settings, sources },
    resourceLimits: INDEX_LIMITS,
  });
  try {
    await once(thread, 'exit', { signal });
  } finally {
    await thread.terminate();
  }
}
