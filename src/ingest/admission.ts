import { EventEmitter, once } from 'node:events';
import { MiB, type Settings } from '../settings.ts';
import { MINUTE, SECOND } from '../time.ts';

export interface Refusal {
  reason: 'rate_limited' | 'inbox_full';
  retryAfterSeconds: number;
}

/** Decides, from memory alone, whether a project may add to the inbox. */
export interface Admission {
  admit(projectId: number, bytes: number): Promise<Refusal | null>;
  /** Takes the worker's latest measure of the bytes that wait, by project. */
  measured(backlog: Map<number, number>): void;
}

const INBOX_RETRY_SECONDS = 10;
/** The inbox may add this part to `--max-size`, but at least so many bytes. */
const OF_MAX_SIZE = { part: 1 / 8, least: MiB };

/** `patience` is how long a sender may be kept waiting for room, in milliseconds. */
export function createAdmission({ rateLimit, maxInbox, maxSize }: Settings, patience: number): Admission {
  const windows = new Map<number, { ends: number; envelopes: number }>();
  let backlog = new Map<number, number>();
  let total = 0;
  /** Admitted since the last measure came. The next one may have been taken before these were stored. */
  const unmeasured = new Map<number, number>();
  const measures = new EventEmitter().setMaxListeners(0);
  const room = Math.max(maxSize * OF_MAX_SIZE.part, OF_MAX_SIZE.least);

  /** A full inbox holds up those with more than their share of it, and still accepts from the others. */
  const isOver = (projectId: number, limit: number): boolean =>
    total >= limit && (backlog.get(projectId) ?? 0) >= limit / backlog.size;

  return {
    measured(latest) {
      backlog = latest;
      for (const [projectId, bytes] of unmeasured) add(backlog, projectId, bytes);
      unmeasured.clear();
      total = [...backlog.values()].reduce((sum, bytes) => sum + bytes, 0);
      measures.emit('measured');
    },

    async admit(projectId, bytes) {
      // A small database fills its part in a moment, and the worker empties it as fast. So the sender is kept waiting.
      let signal: AbortSignal | undefined;
      while (isOver(projectId, room) && !isOver(projectId, maxInbox) && !signal?.aborted) {
        signal ??= AbortSignal.timeout(patience);
        await once(measures, 'measured', { signal }).catch(() => {});
      }

      const now = Date.now();
      let window = windows.get(projectId);
      if (!window || window.ends <= now) {
        window = { ends: now + MINUTE, envelopes: 0 };
        windows.set(projectId, window);
      }
      if (window.envelopes >= rateLimit) {
        return { reason: 'rate_limited', retryAfterSeconds: Math.ceil((window.ends - now) / SECOND) };
      }

      if (isOver(projectId, Math.min(room, maxInbox))) {
        return { reason: 'inbox_full', retryAfterSeconds: INBOX_RETRY_SECONDS };
      }

      window.envelopes++;
      add(backlog, projectId, bytes);
      add(unmeasured, projectId, bytes);
      total += bytes;
      return null;
    },
  };
}

function add(byProject: Map<number, number>, projectId: number, bytes: number): void {
  byProject.set(projectId, (byProject.get(projectId) ?? 0) + bytes);
}
