// The stale essences, as a queue for each project.

import { sql } from 'kysely';
import type { Db, Store } from '../../store/store.ts';
import { SECOND } from '../../time.ts';

export interface Stale {
  issue_id: number;
  attempts: number;
}

const ESSENCES_PER_PASS = 50;
/** The project of an essence that has not been claimed since a release without that column stored it. */
export const UNKNOWN_PROJECT = 0;

/** A project whose envelopes have waited this long is in a storm, and its counts are out of date whatever is built. */
const STORM_AFTER = SECOND;
/** In a storm, an essence that exists and has no news is left stale for this long. */
const STALE_IN_STORM = 15 * SECOND;

/** Some of a project's, stale longest first. */
export async function dueEssences(db: Db, projectId: number): Promise<Stale[]> {
  const now = Date.now();
  const inStorm = sql`exists (select 1 from inbox where project_id = ${projectId} and due_at <= ${now - STORM_AFTER})`;
  return db
    .selectFrom('essences')
    .select(['issue_id', 'attempts'])
    .where('project_id', '=', projectId)
    .where('due_at', '<=', now)
    .where(
      sql<boolean>`(builder = 0 or announce is not null or due_at <= ${now - STALE_IN_STORM} or not ${inStorm})`,
    )
    .orderBy('due_at')
    .limit(ESSENCES_PER_PASS)
    .execute();
}

/** Gives those of the ids that no other relay took first, in the same order. */
export async function claimEssences(store: Store, ids: number[]): Promise<number[]> {
  if (ids.length === 0) return [];
  const free = store.db
    .selectFrom('essences')
    .select('issue_id')
    .where('issue_id', 'in', ids)
    .where('due_at', '<=', Date.now())
    .modifyEnd(store.skipLocked);
  const claimed = await store.write([], (trx) =>
    trx
      .updateTable('essences')
      .set({
        due_at: Date.now() + store.timings.lease,
        attempts: sql`attempts + 1`,
        project_id: sql`(select project_id from issues where id = issue_id)`,
      })
      .where('issue_id', 'in', free)
      .returning('issue_id')
      .execute(),
  );
  return ids.filter((id) => claimed.some(({ issue_id }) => issue_id === id));
}

/** Puts claimed essences back at the front of their line, untried. */
export async function releaseEssences({ db }: Store, ids: number[]): Promise<void> {
  if (ids.length === 0) return;
  await db
    .updateTable('essences')
    .set({ due_at: 0, attempts: sql`attempts - 1` })
    .where('issue_id', 'in', ids)
    .where('attempts', '>', 0)
    .execute();
}
