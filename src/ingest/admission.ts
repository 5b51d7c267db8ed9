import type { Settings } from '../settings.ts';
import { MINUTE, SECOND } from '../time.ts';

export interface Refusal {
  reason: 'rate_limited' | 'inbox_full';
  retryAfterSeconds: number;
}

/** Decides, from memory alone, whether a project may add to the inbox. */
export interface Admission {
  admit(projectId: number, bytes: number): Refusal | null;
  /** Takes the worker's latest measure of the bytes that wait, by project. */
  measured(backlog: Map<number, number>): void;
}

const INBOX_RETRY_SECONDS = 10;

export function createAdmission({ rateLimit, maxInbox }: Settings): Admission {
  const windows = new Map<number, { ends: number; envelopes: number }>();
  let backlog = new Map<number, number>();
  let total = 0;

  return {
    measured(latest) {
      backlog = latest;
      total = [...latest.values()].reduce((sum, bytes) => sum + bytes, 0);
    },

    admit(projectId, bytes) {
      const now = Date.now();
      let window = windows.get(projectId);
      if (!window || window.ends <= now) {
        window = { ends: now + MINUTE, envelopes: 0 };
        windows.set(projectId, window);
      }
      if (window.envelopes >= rateLimit) {
        return { reason: 'rate_limited', retryAfterSeconds: Math.ceil((window.ends - now) / SECOND) };
      }

      // A full inbox refuses those with more than their share of it, and still accepts from the others.
      const own = backlog.get(projectId) ?? 0;
      if (total >= maxInbox && own >= maxInbox / backlog.size) {
        return { reason: 'inbox_full', retryAfterSeconds: INBOX_RETRY_SECONDS };
      }

      window.envelopes++;
      backlog.set(projectId, own + bytes);
      total += bytes;
      return null;
    },
  };
}
