import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Context } from '../context.ts';
import { SECOND } from '../time.ts';

export type ToWorker = 'wake' | 'stop' | { publicUrl: string };
export type FromWorker = 'ready' | { backlog: Map<number, number> };

export interface WorkerHandle {
  /** Says that there is new work, so that it need not wait until it next polls. */
  wake(): void;
  /** For the links in alerts. With port 0 it is known only after the worker has started. */
  setPublicUrl(url: string): void;
  isRunning(): boolean;
  /** Resolves when it first runs. */
  started: Promise<void>;
  stop(): Promise<void>;
}

/** Runs the worker thread, and starts it again should it die. */
export function startWorker(
  { settings, store, log }: Context,
  onBacklog: (backlog: Map<number, number>) => void,
): WorkerHandle {
  let worker: Worker | undefined;
  let publicUrl: string | undefined;
  let running = false;
  let stopping = false;
  let onStarted = (): void => {};

  function spawn(): void {
    if (stopping) return;
    worker = new Worker(new URL('./worker-thread.js', import.meta.url), {
      workerData: settings,
    });
    worker.on('message', (message: FromWorker) => {
      if (message !== 'ready') return onBacklog(message.backlog);
      running = true;
      if (publicUrl) tell({ publicUrl });
      onStarted();
    });
    worker.on('error', (error) =>
      log.error({ err: error }, 'The worker thread died. It will be started again.'),
    );
    worker.on('exit', () => {
      worker = undefined;
      running = false;
      setTimeout(spawn, SECOND).unref();
    });
  }

  const tell = (message: ToWorker): void => worker?.postMessage(message);
  spawn();

  return {
    wake: () => tell('wake'),
    setPublicUrl(url) {
      publicUrl = url;
      tell({ publicUrl });
    },
    isRunning: () => running,
    started: new Promise((resolve) => {
      onStarted = resolve;
    }),
    async stop() {
      stopping = true;
      if (!worker) return;
      tell('stop');
      // A worker that is stuck on a dead database is ended. Its leases run out, and nothing is lost.
      await once(worker, 'exit', { signal: AbortSignal.timeout(3 * store.timings.drain) }).catch(() =>
        worker?.terminate(),
      );
    },
  };
}
