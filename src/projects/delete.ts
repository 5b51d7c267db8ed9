// A project is gone for senders and readers at once. A job then deletes its rows, a bounded number at a time.

import { sql } from 'kysely';
import type { Step } from '../jobs/job.ts';
import { enqueue, enqueueIssues } from '../jobs/queue.ts';
import { retireCounters } from '../store/counters.ts';
import { deleteSome, OWNERS, purge } from '../store/purge.ts';
import type { Store } from '../store/store.ts';
import type { Project } from './projects.ts';
import { unbindTokens } from './tokens.ts';

const OWNERS_PER_STEP = 50;

export function deleteProject(store: Store, { id }: Project): Promise<void> {
  return store.write([id], async (trx) => {
    await unbindTokens(trx, id);
    await retireCounters(trx, id);
    await sql`insert into revoked_keys select public_key, 0 from project_keys where project_id = ${id} on conflict do nothing`.execute(
      trx,
    );
    for (const table of ['project_keys', 'tokens', 'token_projects', 'counters'] as const)
      await trx.deleteFrom(table).where('project_id', '=', id).execute();
    // No slug has a dot, so its own is free again.
    await trx
      .updateTable('projects')
      .set({ deleted: 1, slug: `deleted.${id}`, id_prefix: null })
      .where('id', '=', id)
      .execute();
    await enqueue(trx, 'delete-project', id);
  });
}

export const purgeProject: Step =
  async ({ store }, { projectId }) =>
  async (trx) => {
    const own = sql<boolean>`project_id = ${projectId}`;
    // The inbox and the outbox hold what senders sent unscrubbed, so they go first.
    for (const table of ['inbox', 'outbox']) if (!(await deleteSome(store, trx, table, own))) return {};
    if (!(await deleteSome(store, trx, 'jobs', sql`${own} and kind <> 'delete-project'`))) return {};

    for (const [table, column] of Object.entries(OWNERS) as [keyof typeof OWNERS, string][]) {
      const ids = (await trx.selectFrom(table).select('id').where(own).limit(OWNERS_PER_STEP).execute()).map(
        ({ id }) => id,
      );
      if (ids.length === 0) continue;
      if (!(await purge(store, trx, column, ids))) return {};
      if (table === 'issues')
        await enqueueIssues(
          trx,
          'compare',
          sql`id in (select issue_id from issue_causes where cause_id in (${sql.join(ids)}))`,
        );
      await trx.deleteFrom(table).where('id', 'in', ids).execute();
      return {};
    }
    if (!(await purge(store, trx, 'project_id', [projectId], ['jobs']))) return {};
    await trx.deleteFrom('projects').where('id', '=', projectId).execute();
    return undefined;
  };
