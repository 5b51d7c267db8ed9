// Runs the work of each project that has a Sentry token. One relay does it at a time, and ingest never waits for it.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Context } from '../context.ts';
import { backoff } from '../forward/sender.ts';
import { listProjects } from '../projects/projects.ts';
import { SECOND } from '../time.ts';
import { SentryTrouble } from './api.ts';
import { importPage } from './import.ts';
import { type Bridge, bridgeOf } from './issues.ts';
import { createLinking } from './lookups.ts';
import { pollStatuses } from './poll.ts';
import { pushStatus } from './push.ts';
import { createMapFetching } from './source-maps.ts';

export interface Bridges {
  /** Sets each task that is not resting to work, and waits for none of them. */
  dispatch(): Promise<void>;
  stop(timeout: number): Promise<void>;
}

interface Task {
  name: string;
  /** Says whether there may be more to do. */
  step(): Promise<boolean>;
  failures: number;
  restsUntil: number;
  work?: Promise<void>;
}

/** One project's bridge, for as long as its settings stay the same. */
interface Session {
  settings: string;
  bridge: Bridge;
  heldUntil: number;
  tasks: Task[];
  troubles: Record<string, string>;
}

/** Between one task's steps, which keeps it to five a second. */
const PACE = SECOND / 5;
/** The longest rest after trouble, as a multiple of the first. */
const LONGEST_REST = 60;

export function createBridges(context: Context): Bridges {
  const { store, log } = context;
  const holder = randomUUID();
  const sessions = new Map<number, Session>();

  const isLive = (session: Session): boolean =>
    sessions.get(session.bridge.project.id) === session && session.heldUntil > Date.now();

  function openSession(bridge: Bridge, settings: string): Session {
    // A poll that overlapped a push would read the push as a decision made in Sentry.
    const statuses = pLimit(1);
    const steps = {
      linking: createLinking(bridge),
      'sending statuses': () => statuses(pushStatus, bridge),
      'reading statuses': () => statuses(pollStatuses, bridge),
      'source maps': createMapFetching(bridge),
      import: () => importPage(bridge, () => isLive(session)),
    };
    const tasks = Object.entries(steps).map(([name, step]) => ({ name, step, failures: 0, restsUntil: 0 }));
    const session: Session = { settings, bridge, tasks, heldUntil: 0, troubles: {} };
    return session;
  }

  /** Takes or renews the project's lease. */
  async function hold(session: Session): Promise<void> {
    const now = Date.now();
    if (session.heldUntil - now > store.timings.lease / 2) return;
    const fields = {
      holder,
      held_until: now + store.timings.lease,
      troubles: JSON.stringify(session.troubles),
    };
    const held = await store.db
      .insertInto('sentry_bridges')
      .values({ project_id: session.bridge.project.id, ...fields })
      .onConflict((row) =>
        row
          .column('project_id')
          .doUpdateSet(fields)
          .where(({ eb }) =>
            eb('sentry_bridges.holder', '=', holder).or('sentry_bridges.held_until', '<', now),
          ),
      )
      .returning('held_until')
      .executeTakeFirst();
    session.heldUntil = held?.held_until ?? 0;
  }

  async function run(session: Session, task: Task): Promise<void> {
    try {
      for (let more = true; more && isLive(session); ) {
        more = await task.step();
        task.failures = 0;
        await report(session, task, undefined);
        if (more) await sleep(PACE);
      }
    } catch (error) {
      const trouble = error instanceof SentryTrouble ? error : undefined;
      task.restsUntil =
        trouble?.until ?? Date.now() + backoff(store.timings.retry, ++task.failures, LONGEST_REST);
      if (!trouble && isLive(session))
        log.warn({ err: error, task: task.name }, 'Work for the Sentry bridge failed.');
      await report(
        session,
        task,
        trouble?.message ?? "It failed, and will be tried again. The relay's log says why.",
      );
    }
  }

  async function report(session: Session, { name }: Task, trouble: string | undefined): Promise<void> {
    const { troubles, bridge } = session;
    if (troubles[name] === trouble || !isLive(session)) return;
    if (trouble) {
      troubles[name] = trouble;
      log.warn({ project: bridge.project.slug, task: name }, trouble);
    } else delete troubles[name];
    await store.db
      .updateTable('sentry_bridges')
      .set({ troubles: JSON.stringify(troubles) })
      .where('project_id', '=', bridge.project.id)
      .execute();
  }

  return {
    async dispatch() {
      const bridges = (await listProjects(store.db)).flatMap((project) => bridgeOf(context, project) ?? []);
      for (const id of sessions.keys())
        if (!bridges.some(({ project }) => project.id === id)) sessions.delete(id);

      for (const bridge of bridges) {
        const { id, upstream, scrub } = bridge.project;
        const settings = JSON.stringify([bridge.access, upstream, scrub]);
        const known = sessions.get(id);
        const session = known?.settings === settings ? known : openSession(bridge, settings);
        sessions.set(id, session);
        await hold(session);
        for (const task of session.tasks.filter(
          ({ work, restsUntil }) => !work && restsUntil <= Date.now(),
        )) {
          // What fails here is the report of a failure, and the next lease writes that again.
          task.work = run(session, task)
            .catch(() => {})
            .finally(() => {
              task.work = undefined;
            });
        }
      }
    },
    async stop(timeout) {
      const work = [...sessions.values()].flatMap(({ tasks }) => tasks.map(({ work }) => work));
      sessions.clear();
      await Promise.race([Promise.all(work), sleep(timeout)]);
    },
  };
}
