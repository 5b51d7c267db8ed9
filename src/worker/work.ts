// Everything that happens after a 200, on a connection of its own.

import type { Context } from '../context.ts';
import { backlog } from '../ingest/inbox.ts';
import { startRunner } from '../jobs/runner.ts';
import type { Log } from '../log.ts';
import type { Settings } from '../settings.ts';
import { openStore } from '../store/store.ts';
import { createLines } from './lines.ts';
import { createSteps, enqueueAtStart } from './steps.ts';

/** What the worker says to the thread that serves requests. */
export type FromWorker = 'ready' | { backlog: Map<number, number> };
export type ToWorker = 'wake' | 'stop' | { publicUrl: string };

/** Starts the work, and gives the function that hears the other thread. After `stop`, that resolves when all has ended. */
export async function startWork(
  settings: Settings,
  log: Log,
  tell: (message: FromWorker) => void,
): Promise<(message: ToWorker) => Promise<void>> {
  const store = await openStore(settings, false);
  const context: Context = { settings, store, log, wake: () => runner.wake() };
  const stopping = new AbortController();
  let publicUrl: string | undefined;
  const findLines = createLines(context, createSteps(stopping.signal), () => publicUrl);

  // A database that is down must not keep the worker from starting, so the runner's first look tries this again.
  let enqueued = await enqueueAtStart(context).then(
    () => true,
    () => false,
  );
  let measureAt = 0;

  const runner = startRunner(log, async (isStopping) => {
    if (!enqueued) await enqueueAtStart(context);
    enqueued = true;
    // Senders may be waiting for room, so a small inbox is measured after every turn. A large one takes longer to add up.
    const started = performance.now();
    if (started >= measureAt) {
      tell({ backlog: await backlog(store.db) });
      measureAt = started + 50 * (performance.now() - started);
    }
    return findLines(isStopping);
  });
  tell('ready');

  return async (message) => {
    if (typeof message === 'object') publicUrl = message.publicUrl;
    if (message !== 'stop') return runner.wake();
    stopping.abort();
    await runner.stop(store.timings.drain);
    await store.close();
  };
}
