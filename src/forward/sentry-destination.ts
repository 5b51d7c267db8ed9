import {
  type EnvelopeItemType,
  envelopeItemTypeToDataCategory,
  type RateLimits,
  updateRateLimits,
} from '@sentry/core';
import { type Dsn, type Item, serializeEnvelope } from '../../envelope/index.ts';
import { openQueued } from '../store/queued.ts';
import { SECOND } from '../time.ts';
import type { Destination, Verdict } from './destination.ts';
import { postEnvelope, type UpstreamAnswer } from './upstream.ts';

/** Items that make no sense without the event or replay that they came with. */
const DEPENDENT = ['attachment', 'profile', 'replay_recording'];

/** Delivers envelopes to a Sentry, and keeps to its rate limits by category. */
export function sentryDestination(upstream: Dsn): Destination {
  let limits: RateLimits = {};

  function limitOn({ headers }: Item): number {
    const category = envelopeItemTypeToDataCategory(headers.type as EnvelopeItemType);
    return Math.max(limits[category] ?? 0, limits.all ?? 0);
  }

  return {
    silentUntil: () => limits.all ?? 0,

    async deliver(message, projects) {
      const { envelope, client } = await openQueued(message);
      const limited = envelope.items.filter((item) => limitOn(item) > Date.now());
      const withEvent = limited.some(
        ({ headers }) => headers.type === 'event' || headers.type === 'transaction',
      );
      const held = envelope.items.filter(
        (item) => limited.includes(item) || (withEvent && DEPENDENT.includes(item.headers.type)),
      );
      const free = envelope.items.filter((item) => !held.includes(item));
      const waiting = (items: Item[]): Verdict & { is: 'limited' } => ({
        is: 'limited',
        why: 'The upstream is rate limiting',
        until: items.reduce((latest, item) => Math.max(latest, limitOn(item)), Date.now() + SECOND),
      });
      if (free.length === 0) return waiting(held);

      const answer = await postEnvelope(upstream, { ...envelope, items: free }, message, client, projects);
      const { status, headers } = answer;
      limits = updateRateLimits(limits, {
        statusCode: status,
        headers: {
          'x-sentry-rate-limits': headers['x-sentry-rate-limits'] ?? null,
          'retry-after': status === 429 ? (headers['retry-after'] ?? null) : null,
        },
      });
      // A 429 may have taken some of the items. Sending one twice is better than losing one.
      if (status === 429) return waiting(envelope.items);
      if (status >= 300 || held.length === 0) return judge(answer);
      return { ...waiting(held), rest: serializeEnvelope({ ...envelope, items: held }) };
    },
  };
}

function judge({ status, body }: UpstreamAnswer): Verdict {
  const why = `The upstream answered ${status}`;
  if (status < 300) return { is: 'delivered' };
  if (status >= 500 || status === 408) return { is: 'failed', why };
  // A 403 can also be about this one envelope's origin, which no DSN will mend.
  const aboutTheKey =
    status < 400 || [401, 404, 405, 407].includes(status) || (status === 403 && !/cors|origin/i.test(body));
  return aboutTheKey
    ? { is: 'rejected', why: `${why}. Envelopes wait for a corrected upstream DSN` }
    : { is: 'refused', why };
}
