import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Context } from '../context.ts';
import { Problem } from '../problem.ts';
import type { FromWorker, ToWorker } from './work.ts';

export interface WorkerHandle {
  tell(message: Exclude<ToWorker, 'stop'>): void;
  isRunning(): boolean;
  /** Resolves when it first runs. */
  started: Promise<void>;
  /** Resolves, with the reason, if it cannot be started. The relay is then of no use. */
  failed: Promise<Problem>;
  stop(): Promise<void>;
}

export type StartWorker = (
  context: Omit<Context, 'wake'>,
  onBacklog: (backlog: Map<number, number>) => void,
) => WorkerHandle;

/** In a row. What ends a thread before it has taken any work is a fault of the installation, and will end the next too. */
const MOST_FAILED_STARTS = 3;

/** Runs the worker on a thread of its own, and starts it again should it die. */
export const startWorkerThread: StartWorker = ({ settings, store, log }, onBacklog) => {
  let worker: Worker | undefined;
  /** A thread that is started again has to be told it too. */
  let address: ToWorker | undefined;
  let [running, stopping, failedStarts] = [false, false, 0];
  let onStarted = (): void => {};
  let onFailed = (_: Problem): void => {};

  function spawn(): void {
    if (stopping) return;
    let cause = 'it exited';
    worker = new Worker(new URL('./worker-thread.js', import.meta.url), { workerData: settings });
    worker.on('message', (message: FromWorker) => {
      if (message !== 'ready') return onBacklog(message.backlog);
      [running, failedStarts] = [true, 0];
      if (address) worker?.postMessage(address);
      onStarted();
    });
    worker.on('error', (error) => {
      cause = error.message;
      log.error({ err: error }, 'The worker thread died.');
    });
    worker.on('exit', () => {
      if (!running) failedStarts++;
      [worker, running] = [undefined, false];
      if (failedStarts < MOST_FAILED_STARTS) setTimeout(spawn, store.timings.retry);
      else onFailed(new Problem('unavailable', `The worker thread cannot start: ${cause}.`));
    });
  }

  spawn();
  return {
    tell(message) {
      if (message !== 'wake') address = message;
      worker?.postMessage(message);
    },
    isRunning: () => running,
    started: new Promise((resolve) => {
      onStarted = resolve;
    }),
    failed: new Promise((resolve) => {
      onFailed = resolve;
    }),
    async stop() {
      stopping = true;
      if (!worker) return;
      worker.postMessage('stop' satisfies ToWorker);
      // A worker that is stuck on a dead database is ended. Its leases run out, and nothing is lost.
      await once(worker, 'exit', { signal: AbortSignal.timeout(3 * store.timings.drain) }).catch(() =>
        worker?.terminate(),
      );
    },
  };
};
