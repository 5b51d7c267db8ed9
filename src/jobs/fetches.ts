// Asking for a project's repository to be fetched. Each relay has a copy of its own, so each is asked.

import type { Db } from '../store/dialect.ts';
import { MINUTE } from '../time.ts';
import { NO_PROJECT } from './kinds.ts';
import { enqueue } from './queue.ts';

/** A relay whose `watch` job is this late has stopped. */
export const STOPPED_AFTER = MINUTE / 4;

/** A relay that has stopped finds its copy due when it is back. */
export async function askForFetch(trx: Db, projectId: number): Promise<void> {
  const running = await trx
    .selectFrom('jobs')
    .innerJoin('projects', (join) => join.on('projects.id', '=', projectId).on('repo', 'is not', null))
    .select('key')
    .where((job) => job.and({ project_id: NO_PROJECT, kind: 'watch' }))
    .where('due_at', '>', Date.now() - STOPPED_AFTER)
    .execute();
  await trx
    .updateTable('checkouts')
    .set({ due_at: Date.now() })
    .where('project_id', '=', projectId)
    .execute();
  await enqueue(
    trx,
    'fetch',
    projectId,
    running.map(({ key }) => key),
  );
}

/** For an event whose code the repository lacks. Anyone can send one, so they cause one fetch a minute at most. */
export async function askForFetchByEvent(trx: Db, projectId: number): Promise<void> {
  const copies = trx.selectFrom('checkouts').select('disk').where('project_id', '=', projectId);
  if (await copies.where('trouble', '=', 'too-large').executeTakeFirst()) return;

  const now = Date.now();
  const { event_fetch_at: last } = await trx
    .selectFrom('projects')
    .select('event_fetch_at')
    .where('id', '=', projectId)
    .executeTakeFirstOrThrow();
  if (last > now) return;
  const at = Math.max(now, last + MINUTE);
  await trx.updateTable('projects').set({ event_fetch_at: at }).where('id', '=', projectId).execute();
  if (at === now) return askForFetch(trx, projectId);
  await trx
    .updateTable('checkouts')
    .set({ due_at: at })
    .where('project_id', '=', projectId)
    .where('due_at', '>', at)
    .execute();
}
