import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { type Forward, queueEnvelopes } from '../forward/outbox.ts';
import { MiB } from '../settings.ts';
import type { Queued } from '../store/queued.ts';
import type { Db, Store } from '../store/store.ts';

export interface Submission {
  /** For the inbox. They are stored all or none. */
  pieces: Queued[];
  /** Null when the project has no upstream. */
  forward: Forward | null;
}

interface Waiter extends Submission {
  bytes: number;
  resolve(): void;
  reject(error: unknown): void;
}

const COMMIT_ROWS = 500;
const COMMIT_BYTES = 8 * MiB;
/** In milliseconds. A commit costs as much as several envelopes, so while they arrive together more are left to gather. */
const COMMIT_EVERY = 8;

const isLarge = ({ bytes, pieces }: Waiter): number => Number(bytes > MiB || pieces.length > 1);

/** Gives a function that resolves once an envelope is durable. Those that arrive together share one commit. */
export function createIntake(store: Store, onCommit: () => void): (submission: Submission) => Promise<void> {
  const waiting = new Set<Waiter>();
  let draining = false;

  /** Large ones go last, so that ordinary errors do not wait for a line of uploads. */
  function takeGroup(): Waiter[] {
    const group: Waiter[] = [];
    let [rows, bytes] = [0, 0];
    for (const waiter of [...waiting].sort((a, b) => isLarge(a) - isLarge(b))) {
      rows += waiter.pieces.length;
      bytes += waiter.bytes;
      if (group.length > 0 && (rows > COMMIT_ROWS || bytes > COMMIT_BYTES)) break;
      waiting.delete(waiter);
      group.push(waiter);
    }
    return group;
  }

  async function drain(): Promise<void> {
    draining = true;
    // Lets the requests of this turn of the event loop join in.
    for (await setImmediate(); waiting.size > 0; await setImmediate()) {
      const group = takeGroup();
      const next = performance.now() + COMMIT_EVERY;
      try {
        await commit(store, group);
        for (const { resolve } of group) resolve();
        onCommit();
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
      if (group.length > 1 && performance.now() < next) await sleep(next - performance.now());
    }
    draining = false;
  }

  return (submission) => {
    let timer: NodeJS.Timeout;
    return new Promise<void>((resolve, reject) => {
      const bytes = sizeOf(submission.pieces) + (submission.forward?.envelope.size ?? 0);
      const waiter = { ...submission, bytes, resolve, reject };
      timer = setTimeout(() => {
        waiting.delete(waiter);
        reject(new Error('The database did not answer in time'));
      }, store.timings.commit);
      waiting.add(waiter);
      if (!draining) void drain();
    }).finally(() => clearTimeout(timer));
  };
}

export function sizeOf(pieces: Queued[]): number {
  return pieces.reduce((sum, { size }) => sum + size, 0);
}

async function commit(store: Store, group: Submission[]): Promise<void> {
  const toInbox = (db: Db) =>
    db
      .insertInto('inbox')
      .values(group.flatMap(({ pieces }) => pieces))
      .execute();
  const forwarded = group.flatMap(({ forward }) => forward ?? []);
  // A lone statement is its own transaction, in one round trip instead of three.
  if (forwarded.length === 0) return void (await toInbox(store.db));

  await store.write([], async (trx) => {
    if (group.some(({ pieces }) => pieces.length > 0)) await toInbox(trx);
    await queueEnvelopes(trx, forwarded);
  });
}
