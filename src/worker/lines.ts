import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Context } from '../context.ts';
import { dueLanes } from '../forward/outbox.ts';
import { createSender } from '../forward/sender.ts';
import { processBatch } from '../ingest/batch.ts';
import { BATCH_ROWS } from '../ingest/inbox.ts';
import type { JobKind } from '../jobs/kinds.ts';
import { JOB_KINDS, kindsWith } from '../jobs/kinds.ts';
import { diskOf } from '../jobs/queue.ts';
import type { Steps } from '../jobs/run.ts';
import { stepJob } from '../jobs/run.ts';
import type { Line } from '../jobs/runner.ts';
import { POLL } from '../jobs/runner.ts';
import { deleteExcess } from '../retention/size.ts';
import { MiB } from '../settings.ts';
import type { Db } from '../store/dialect.ts';
import { SECOND } from '../time.ts';

/** A project's first due row of one queue. */
interface Due {
  project_id: number;
  kind: JobKind | 'inbox';
  due_at: number;
}

/** How long a turn goes on taking further jobs. */
const TURN = 300;
/** A batch of three costs nearly what one of thirty does, so after a small one the next is left to gather. */
const LINGER = 25;
/** A project whose envelopes have waited this long is behind, and its `afterInbox` jobs wait up to that long. */
const BEHIND = { after: SECOND / 4, jobsWait: 15 * SECOND };
/** In bytes a millisecond. The size is checked before a tenth of `--max-size` can have been added. */
const FASTEST_GROWTH = (50 * MiB) / SECOND;

/** Alerts hold links, so nothing is sent until `publicUrl` is known. */
export function createLines(
  context: Context,
  steps: Steps,
  publicUrl: () => string | undefined,
): (stopping: boolean) => Promise<Line[]> {
  const { db } = context.store;
  const send = createSender(context);
  const disk = diskOf(context.settings);
  let makeRoomAt = 0;

  async function readInbox(projectId: number, handOn: () => void): Promise<number> {
    const envelopes = await processBatch(context, projectId, handOn);
    // A storm would outrun the `retention` job of a small database, whose file then never shrinks back.
    if (performance.now() > makeRoomAt) {
      for (const end = performance.now() + TURN; performance.now() < end && (await deleteExcess(context)); );
      makeRoomAt = performance.now() + context.settings.maxSize / 10 / FASTEST_GROWTH;
    }
    return envelopes === 1 || envelopes >= BATCH_ROWS / 4 ? 0 : LINGER;
  }

  async function stepJobs(projectId: number, kind: JobKind, delay: number): Promise<number> {
    const end = performance.now() + TURN;
    const step = () => stepJob(context, steps, projectId, kind, Date.now() - delay);
    if (!(await step())) return POLL;
    do await setImmediate();
    while (performance.now() < end && (await step()));
    return 0;
  }

  return async (stopping) => {
    const now = Date.now();
    const due = await findDue(db, now, disk);
    const held = new Set(
      due
        .filter(({ kind }) => kind !== 'inbox' && JOB_KINDS[kind].beforeInbox)
        .map(({ project_id }) => project_id),
    );
    const behind = new Set(
      due
        .filter(({ kind, due_at }) => kind === 'inbox' && due_at < now - BEHIND.after)
        .map(({ project_id }) => project_id),
    );

    const lines = due.flatMap(({ project_id: projectId, kind, due_at }): Line[] => {
      if (kind === 'inbox') {
        // With a backlog, one line reads a batch while the database writes the other's.
        const names = held.has(projectId) ? [] : behind.has(projectId) ? ['', 'second'] : [''];
        return names.map((name) => ({
          projectId,
          kind,
          name,
          take: (handOn) => readInbox(projectId, handOn),
        }));
      }
      const { beside, inOrder, afterInbox, routine } = JOB_KINDS[kind];
      const delay = afterInbox && behind.has(projectId) ? BEHIND.jobsWait : 0;
      if (due_at > now - delay || (stopping && routine)) return [];
      return [
        { projectId, kind: inOrder ? 'moving' : kind, beside, take: () => stepJobs(projectId, kind, delay) },
      ];
    });

    const url = publicUrl();
    if (url === undefined) return lines;
    for (const lane of await dueLanes(db))
      lines.push({
        projectId: lane.project_id,
        kind: lane.kind,
        name: lane.lane,
        beside: Infinity,
        take: () => send(lane, url),
      });
    return lines;
  };
}

/** Jobs that are not yet due are among them too, since one that another relay has may still hold up the inbox. */
async function findDue(db: Db, now: number, disk: string): Promise<Due[]> {
  const { rows } = await sql<Due>`
    select * from (
      select id as project_id, 'inbox' as kind,
        (select due_at from inbox where project_id = projects.id and due_at <= ${now} order by due_at limit 1) as due_at
      from projects where deleted = 0
    ) as inboxes where due_at is not null
    union all select project_id, kind, min(due_at) from jobs
    where due_at is not null and (kind not in (${sql.join(kindsWith('local'))}) or key = ${disk}) group by project_id, kind`.execute(
    db,
  );
  return rows;
}
