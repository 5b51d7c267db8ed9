// Divides the worker's time between projects. Of those with work, the one that has used least goes next. So a quiet
// project waits for at most one turn of a busy one, however slow that one's events are.
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Context } from '../context.ts';
import { BATCH_ROWS } from '../ingest/inbox.ts';
import { UNKNOWN_PROJECT } from '../issues/materialize/queue.ts';
import { rebuildStale } from '../issues/materialize/rebuild.ts';
import { regroupStep } from '../issues/regroup/index.ts';
import type { Db } from '../store/store.ts';
import { SECOND } from '../time.ts';
import { createPipeline } from './pipeline.ts';

/** A project that has work. Each of its queues is 1 where something in it is due, else null. */
type Waiting = { id: number } & Record<'inbox' | 'replays' | 'essences', 1 | null>;

/** A project's use of the worker. All three are in milliseconds. */
interface Account {
  used: number;
  /** When its envelopes may next be read. */
  batchAt: number;
  /** When its essences next go before its envelopes. */
  rebuildAt: number;
}

/** An essence rebuilt after every batch of a storm would be stale again at once. So it gets one part in this many. */
const INGEST_SHARE = 24;
/** However slow they are to build, essences get a turn this often. */
const REBUILD_AT_LEAST = 2 * SECOND;
/** A batch of three costs nearly what one of thirty does, so after a small one the next is left to gather. */
const LINGER = 40;

/** Gives a function that takes one turn, and says whether there may be more to do. */
export function createSchedule(context: Context, afterBatch: () => Promise<void>): () => Promise<boolean> {
  const pipeline = createPipeline(context);
  const accounts = new Map<number, Account>();
  /** What the project that went last had used by then. One that was idle starts from here, and cannot save up time. */
  let floor = 0;
  /** Of the project that went last, whose batch may still be being written. */
  let last: Account | undefined;

  function accountOf({ id }: Waiting): Account {
    const account = accounts.get(id) ?? { used: 0, batchAt: 0, rebuildAt: 0 };
    accounts.set(id, account);
    account.used = Math.max(account.used, floor);
    return account;
  }

  async function ingest({ id, inbox, replays }: Waiting, account: Account): Promise<void> {
    // Regrouping goes first, so that a known bug's successor is there before a fresh event would announce it as new.
    const regrouped = replays && (await regroupStep(context, id));
    const envelopes = inbox ? await pipeline.process(id) : 0;
    if (envelopes > 0) await afterBatch();
    // A lone event is no storm.
    if (envelopes === 1) account.rebuildAt = 0;
    if (!regrouped && envelopes < BATCH_ROWS / 4) account.batchAt = performance.now() + LINGER;
  }

  async function rebuild({ id }: Waiting, account: Account): Promise<void> {
    await pipeline.flush();
    const started = performance.now();
    await rebuildStale(context, id);
    const now = performance.now();
    account.rebuildAt = now + Math.min(INGEST_SHARE * (now - started), REBUILD_AT_LEAST);
  }

  return async () => {
    const waiting = await findWaiting(context.store.db);
    if (waiting.length === 0) return pipeline.flush();

    const started = performance.now();
    for (const project of waiting.sort((a, b) => accountOf(a).used - accountOf(b).used)) {
      const account = accountOf(project);
      const lingers = started < account.batchAt;
      const isQuiet = !lingers && !project.inbox && !project.replays;
      const rebuilds = project.essences && (isQuiet || started >= account.rebuildAt);
      if (lingers && !rebuilds) continue;

      floor = account.used;
      // The wait for another project's batch to be written is that project's time.
      if (last && last !== account) await charge(last, pipeline.flush);
      last = account;
      await charge(account, () => (rebuilds ? rebuild : ingest)(project, account));
      return true;
    }
    await sleep(Math.min(...waiting.map((project) => accountOf(project).batchAt)) - started);
    return true;
  };
}

async function charge(account: Account, work: () => Promise<unknown>): Promise<void> {
  const started = performance.now();
  try {
    await work();
  } finally {
    account.used += performance.now() - started;
  }
}

async function findWaiting(db: Db): Promise<Waiting[]> {
  const due = (queue: string) =>
    sql`(select 1 from ${sql.table(queue)} where project_id = lanes.id and due_at <= ${Date.now()} order by due_at limit 1) as ${sql.ref(queue)}`;
  const { rows } = await sql<Waiting>`select * from (
      select id, ${due('inbox')}, ${due('replays')}, ${due('essences')}
      from (select id from projects union all select ${sql.lit(UNKNOWN_PROJECT)}) as lanes
    ) as queues where coalesce(inbox, replays, essences) is not null`.execute(db);
  return rows;
}
