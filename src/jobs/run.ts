// Takes one step of one job: leases it, calls its function, and saves how far it came.

import { sql } from 'kysely';
import type { Context } from '../context.ts';
import type { Db } from '../store/dialect.ts';
import type { Row } from '../store/schema.ts';
import type { Progress, Step } from './job.ts';
import type { JobKind } from './kinds.ts';
import { JOB_KINDS, kindsWith } from './kinds.ts';
import { failLease, holdLease, takeLease, updateLeased, WORKER_STOPPED } from './lease.ts';
import { diskOf } from './queue.ts';

export type Steps = Record<JobKind, Step<never>>;

const MOST_ATTEMPTS = 5;

/** Steps the first of a project's jobs of this kind that was due by `dueBy`. Says whether there was one. */
export async function stepJob(
  context: Context,
  steps: Steps,
  projectId: number,
  kind: JobKind,
  dueBy: number,
): Promise<boolean> {
  const { store } = context;
  const row = await leaseJob(context, projectId, kind, dueBy);
  if (!row) return false;

  const leased = row.kind as JobKind;
  const mostAttempts = JOB_KINDS[leased].routine ? Infinity : MOST_ATTEMPTS;
  await holdLease(store, 'jobs', [row], async () => {
    try {
      if (row.attempts > mostAttempts) throw new Error(WORKER_STOPPED);
      const cursor = JSON.parse(row.cursor ?? 'null') as never;
      const outcome = await steps[leased](context, {
        projectId,
        key: row.key,
        cursor,
        attempts: row.attempts,
      });
      const writes = typeof outcome === 'function';
      await store.write(writes ? [projectId] : [], async (trx) => {
        // Writing the row also locks it, so the lease cannot pass to another relay before the commit.
        const ours = await updateLeased(trx, 'jobs', [row])
          .set({ lease: null })
          .returning('id')
          .executeTakeFirst();
        if (ours) await saveProgress(trx, row, writes ? await outcome(trx) : outcome);
      });
    } catch (error) {
      if (store.engine.isOutage(error)) throw error;
      await failLease(context, 'jobs', row, error, mostAttempts);
    }
  });
  return true;
}

async function leaseJob(
  { store, settings }: Context,
  projectId: number,
  kind: JobKind,
  dueBy: number,
): Promise<Row<'jobs'> | undefined> {
  const id = await (JOB_KINDS[kind].inOrder
    ? oldestInOrder(store.db, projectId)
    : longestDue(store.db, projectId, kind, dueBy, JOB_KINDS[kind].local && diskOf(settings)));
  if (id === undefined) return undefined;
  return store.write([], async (trx) => {
    const free = await trx
      .selectFrom('jobs')
      .select('id')
      .where('id', '=', id)
      .where('due_at', '<=', Date.now())
      .modifyEnd(store.skipLocked)
      .execute();
    return (
      await takeLease(
        store,
        trx,
        'jobs',
        free.map(({ id }) => id),
      )
    )[0];
  });
}

async function longestDue(
  db: Db,
  project_id: number,
  kind: JobKind,
  dueBy: number,
  key: string | undefined,
): Promise<number | undefined> {
  const due = db
    .selectFrom('jobs')
    .select('id')
    .where((job) => job.and({ project_id, kind }))
    .$if(key !== undefined, (query) => query.where('key', '=', key ?? ''))
    .where('due_at', '<=', dueBy);
  return (await due.orderBy('due_at').orderBy('id').limit(1).executeTakeFirst())?.id;
}

/** Even if another relay has it, since nothing may pass it. */
async function oldestInOrder(db: Db, projectId: number): Promise<number | undefined> {
  const firsts = kindsWith('inOrder').map(
    (kind) =>
      sql`select (select id from jobs where project_id = ${projectId} and kind = ${kind} and due_at + 0 is not null order by id limit 1) as id`,
  );
  const { rows } = await sql<{
    id: number | null;
  }>`select min(id) as id from (${sql.join(firsts, sql` union all `)}) as firsts`.execute(db);
  return rows[0]?.id ?? undefined;
}

async function saveProgress(trx: Db, { id, attempts }: Row<'jobs'>, progress: Progress): Promise<void> {
  const job = trx.updateTable('jobs').where('id', '=', id);
  if (progress && !('result' in progress)) {
    const { cursor, at = Date.now(), trouble = null } = progress;
    await job
      .set({
        cursor: cursor === undefined ? undefined : JSON.stringify(cursor),
        due_at: at,
        error: trouble,
        attempts: trouble === null ? 0 : attempts,
      })
      .execute();
    return;
  }
  if (!progress) {
    const gone = await trx
      .deleteFrom('jobs')
      .where('id', '=', id)
      .where('again_at', 'is', null)
      .returning('id')
      .executeTakeFirst();
    if (gone) return;
  }
  const result = progress ? JSON.stringify(progress.result) : null;
  await job
    .set({
      due_at: sql`again_at`,
      cursor: sql`case when again_at is null then ${result} end`,
      again_at: null,
      attempts: 0,
      error: null,
    })
    .execute();
}
