// While a database server writes one batch, the worker can read the next. Batches are still written in order.
import type { Context } from '../context.ts';
import { BATCH_ROWS } from '../ingest/inbox.ts';
import { processBatch } from './process.ts';

export interface Pipeline {
  /** Processes a batch of a project's envelopes, and gives how many. A large one may still be being written. */
  process(projectId: number): Promise<number>;
  /** Waits for a batch that is being written, and says whether there was one. */
  flush(): Promise<boolean>;
}

export function createPipeline(context: Context): Pipeline {
  let writing: Promise<unknown> | undefined;

  async function flush(): Promise<boolean> {
    const earlier = writing;
    writing = undefined;
    await earlier;
    return earlier !== undefined;
  }

  return {
    flush,
    process: (projectId) =>
      new Promise((resolve, reject) => {
        const batch: Promise<number> = processBatch(context, projectId, async (envelopes) => {
          // A failure of the batch before has put its rows back in line, and is no fault of these.
          await flush().catch(() => {});
          if (!context.store.engine.isServer || envelopes < BATCH_ROWS / 4) return;
          writing = batch;
          resolve(envelopes);
        });
        batch.then(resolve, reject);
      }),
  };
}
