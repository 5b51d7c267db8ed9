import { setImmediate } from 'node:timers/promises';
import { queueEnvelopes } from '../forward/outbox.ts';
import { MiB } from '../settings.ts';
import type { Queued } from '../store/queued.ts';
import type { Db, Store } from '../store/store.ts';

export interface Submission {
  envelope: Queued;
  /** Null when the project has no upstream. */
  forward: { urgent: boolean } | null;
}

interface Waiter extends Submission {
  resolve(): void;
  reject(error: unknown): void;
}

const COMMIT_ROWS = 500;
const COMMIT_BYTES = 16 * MiB;

/** Gives a function that resolves once an envelope is durable. Those that arrive together share one commit. */
export function createIntake(store: Store, onCommit: () => void): (submission: Submission) => Promise<void> {
  const waiting = new Set<Waiter>();
  let draining = false;

  function takeGroup(): Waiter[] {
    const group: Waiter[] = [];
    let bytes = 0;
    for (const waiter of waiting) {
      if (group.length === COMMIT_ROWS || bytes > COMMIT_BYTES) break;
      waiting.delete(waiter);
      group.push(waiter);
      bytes += waiter.envelope.size;
    }
    return group;
  }

  async function drain(): Promise<void> {
    draining = true;
    // Lets the requests of this turn of the event loop join in.
    for (await setImmediate(); waiting.size > 0; await setImmediate()) {
      const group = takeGroup();
      try {
        await commit(store, group);
        for (const { resolve } of group) resolve();
        onCommit();
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    draining = false;
  }

  return (submission) => {
    let timer: NodeJS.Timeout;
    return new Promise<void>((resolve, reject) => {
      const waiter = { ...submission, resolve, reject };
      timer = setTimeout(() => {
        waiting.delete(waiter);
        reject(new Error('The database did not answer in time'));
      }, store.timings.commit);
      waiting.add(waiter);
      if (!draining) void drain();
    }).finally(() => clearTimeout(timer));
  };
}

async function commit(store: Store, group: Submission[]): Promise<void> {
  const toInbox = (db: Db) =>
    db
      .insertInto('inbox')
      .values(group.map(({ envelope }) => envelope))
      .execute();
  const forwarded = group.flatMap(({ envelope, forward }) => (forward ? { envelope, ...forward } : []));
  // A lone statement is its own transaction, in one round trip instead of three.
  if (forwarded.length === 0) return void (await toInbox(store.db));

  await store.write([], async (trx) => {
    await toInbox(trx);
    await queueEnvelopes(trx, forwarded);
  });
}
