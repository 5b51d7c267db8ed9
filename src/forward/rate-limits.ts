import { type RateLimits, updateRateLimits } from '@sentry/core';
import { LRUCache } from 'lru-cache';
import { SECOND } from '../time.ts';
import { type HttpAnswer, retryAt } from './http.ts';

/** The categories that limit each type of item, beside the one of its own name. */
const CATEGORIES = new Map([
  ['event', ['error', 'default']],
  ['span', ['span_indexed']],
  ['transaction', ['transaction_indexed']],
  ['log', ['log_item', 'log_byte']],
  ['trace_metric', ['trace_metric_byte']],
  ['sessions', ['session']],
  ['attachment', ['attachment_item']],
  ['user_report', ['feedback', 'user_report_v2']],
  ['feedback', ['user_report_v2']],
  ['check_in', ['monitor']],
  ['replay_event', ['replay']],
  ['replay_recording', ['replay']],
  ['replay_video', ['replay']],
  ['profile', ['profile_indexed']],
  ['raw_security', ['security']],
  ['statsd', ['metric_bucket']],
  ['metric_buckets', ['metric_bucket']],
]);

/** A sender can make up any number of types. */
const MOST_TYPES = 100;

/** What one upstream has asked us not to send, and until when. */
export interface Limits {
  /** Until when items of this type have to wait. */
  on(type: string): number;
  onAll(): number;
  /** Takes note of the answer to a request with items of these types. */
  learn(answer: HttpAnswer, types: string[]): void;
}

export function createLimits(): Limits {
  const byCategory: RateLimits = {};
  const byType = new LRUCache<string, number>({ max: MOST_TYPES });

  const onAll = (): number => byCategory.all ?? 0;
  function on(type: string): number {
    const categories = Object.entries(byCategory).filter(
      ([category]) => category === type || CATEGORIES.get(type)?.includes(category),
    );
    return Math.max(onAll(), byType.get(type) ?? 0, ...categories.map(([, until]) => until));
  }

  return {
    on,
    onAll,
    learn({ status, headers }, types) {
      const stated = updateRateLimits(
        {},
        {
          statusCode: status,
          headers: {
            'x-sentry-rate-limits': headers['x-sentry-rate-limits'] ?? null,
            'retry-after': status === 429 ? (headers['retry-after'] ?? null) : null,
          },
        },
      );
      for (const [category, until] of Object.entries(stated))
        byCategory[category] = Math.max(until, byCategory[category] ?? 0);
      if (status !== 429 || types.some((type) => on(type) > Date.now())) return;

      // The limit is on a category that we do not know, so it is taken to be about all that was sent.
      const until = retryAt(headers) ?? Math.max(Date.now() + SECOND, ...Object.values(stated));
      for (const type of types) byType.set(type, until);
    },
  };
}
