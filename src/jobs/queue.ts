// Asking for jobs, and waiting for them.

import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type RawBuilder, sql } from 'kysely';
import { command } from '../command.ts';
import type { Context } from '../context.ts';
import { Problem } from '../problem.ts';
import type { StoreSettings } from '../settings.ts';
import type { Db } from '../store/dialect.ts';
import { columnList, rowList } from '../store/rows.ts';
import type { Row } from '../store/schema.ts';
import { chunksOf } from '../store/store.ts';
import type { JobKind } from './kinds.ts';

/** A time at which a job goes before all others of its kind, even while its project's inbox is behind. */
export const URGENT = 0;
/** Sooner still, for a job that a request waits for. */
export const AWAITED = -1;
const POLL = 10;

/** Asks for a job for each key. One that waits already is not added twice, and one that has begun starts over after it ends. */
export async function enqueue(
  trx: Db,
  kind: JobKind,
  projectId: number,
  keys: (string | number)[] = [''],
  at = Date.now(),
): Promise<void> {
  const rows = [...new Set(keys)].map((key) => ({
    project_id: projectId,
    kind,
    key: String(key),
    due_at: at,
  }));
  for (const chunk of chunksOf(rows)) await insert(trx, sql`${rowList(chunk, COLUMNS)}`);
}

/** Asks for a job for each issue that meets a condition, in any project. */
export function enqueueIssues(trx: Db, kind: JobKind, condition: RawBuilder<unknown>): Promise<void> {
  return insert(
    trx,
    sql`select project_id, ${sql.lit(kind)}, cast(id as text), ${sql.lit(Date.now())} from issues where ${condition} order by id`,
  );
}

const COLUMNS = ['project_id', 'kind', 'key', 'due_at'];
const FINISHED = sql`(jobs.due_at is null and jobs.error is null)`;
const BEGUN = sql`(jobs.attempts > 0 or jobs.cursor is not null)`;

async function insert(trx: Db, rows: RawBuilder<unknown>): Promise<void> {
  await sql`insert into jobs (${columnList(COLUMNS)}) ${rows} on conflict (project_id, kind, key) do update set
    due_at = case when ${FINISHED} or not ${BEGUN} then excluded.due_at else jobs.due_at end,
    again_at = case when ${BEGUN} and not ${FINISHED} then excluded.due_at end,
    cursor = case when not ${FINISHED} then jobs.cursor end
    where ${FINISHED} or excluded.due_at < case when ${BEGUN} then coalesce(jobs.again_at, excluded.due_at + 1) else jobs.due_at end`.execute(
    trx,
  );
}

/** The key of this relay's `local` jobs. It is the same after a restart, and for relays that share a data folder. */
export function diskOf({ data }: StoreSettings): string {
  return `${hostname()}:${resolve(data)}`;
}

export function isJob(kind: JobKind, projectId: number, key: string | number = ''): RawBuilder<boolean> {
  return sql`project_id = ${projectId} and kind = ${kind} and key = ${String(key)}`;
}

/** Waits until a job has ended or is parked, or `patience` milliseconds have passed. Gives its row, unless that is gone. */
export async function awaitJob(
  { store, wake }: Context,
  job: RawBuilder<boolean>,
  patience = Infinity,
): Promise<Row<'jobs'> | undefined> {
  wake();
  for (const deadline = Date.now() + patience; ; await sleep(POLL)) {
    const row = await store.db.selectFrom('jobs').selectAll().where(job).executeTakeFirst();
    if (!row || row.due_at === null || Date.now() >= deadline) return row;
  }
}

/** Asks for a job and waits for its result, if it leaves one. Should the caller go away, the job is finished all the same. */
export async function runJob<Result>(
  context: Context,
  kind: JobKind,
  projectId: number,
  key: string | number,
): Promise<Result | undefined> {
  const { store, settings } = context;
  const job = isJob(kind, projectId, key);
  await store.write([], (trx) => enqueue(trx, kind, projectId, [key]));
  const row = await awaitJob(context, job);
  if (!row) return undefined;
  if (row.error !== null)
    throw new Problem(
      'unavailable',
      `This kept failing, and was parked. See \`${command('parked list', settings.data)}\`.`,
    );
  await store.db.deleteFrom('jobs').where(job).where('due_at', 'is', null).execute();
  return JSON.parse(row.cursor ?? 'null') as Result;
}
