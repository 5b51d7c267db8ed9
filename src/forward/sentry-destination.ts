import type { Dsn } from '../../envelope/index.ts';
import type { Project } from '../projects/projects.ts';
import type { Timings } from '../settings.ts';
import type { Client } from '../store/queued.ts';
import { SECOND } from '../time.ts';
import { type Destination, refused, singly, type Verdict } from './destination.ts';
import { LOOP } from './loops.ts';
import type { Message, UpstreamLane } from './outbox.ts';
import { createLimits } from './rate-limits.ts';
import { outlineOf } from './rewrite.ts';
import { type PassedRequest, passRequest, postEnvelope, type UpstreamAnswer } from './upstream.ts';

/** Items that make no sense without the event or replay that they came with. */
const DEPENDENT = ['attachment', 'profile', 'replay_recording'];

const STALE: Verdict = { is: 'dropped', why: 'A check-in was too late to send', reason: 'stale_check_in' };

/** Delivers to a Sentry, and keeps to its rate limits by category. */
export function sentryDestination(
  upstream: Dsn,
  lane: UpstreamLane,
  discardLimited: boolean,
  timings: Timings,
): Destination {
  const limits = createLimits();

  function limited(types: string[], sent?: number[]): Verdict {
    const why = 'The upstream is rate limiting';
    if (discardLimited) return { is: 'dropped', why, reason: 'rate_limited_upstream' };
    const until = types.reduce((latest, type) => Math.max(latest, limits.on(type)), Date.now() + SECOND);
    return { is: 'limited', why, until, sent };
  }

  async function deliverEnvelope(message: Message, projects: Project[]): Promise<Verdict> {
    const outline = await outlineOf(message);
    const sent = JSON.parse(message.sent ?? '[]') as number[];
    const done = new Set(sent);
    // Sentry times a check-in by its arrival, so a late one would be taken for the next run's.
    const late = message.received_at < Date.now() - timings.checkIn;
    const items = [...outline.types.entries()].filter(
      ([position, type]) => !done.has(position) && !(late && type === 'check_in'),
    );
    if (items.length === 0) return STALE;

    const isLimited = (type: string): boolean => limits.on(type) > Date.now();
    const withEvent = items.some(
      ([, type]) => (type === 'event' || type === 'transaction') && isLimited(type),
    );
    const free = new Map(
      items.filter(([, type]) => !isLimited(type) && !(withEvent && DEPENDENT.includes(type))),
    );
    const held = items.filter(([position]) => !free.has(position)).map(([, type]) => type);
    if (free.size === 0) return limited(held);

    const answer = await postEnvelope(upstream, message, outline, projects, (position) => free.has(position));
    limits.learn(answer, [...free.values()]);
    // A 429 may have taken some of the items. Sending one twice is better than losing one.
    if (answer.status === 429) return limited([...free.values()]);
    if (answer.status >= 300 || held.length === 0) return judge(answer);
    return limited(held, [...sent, ...free.keys()]);
  }

  async function deliverRequest(
    { client, body, received_at }: Message,
    request: PassedRequest,
  ): Promise<Verdict> {
    const { type } = request;
    if (type === 'check_in' && received_at < Date.now() - timings.checkIn) return STALE;
    if (limits.on(type) > Date.now()) return limited([type]);

    const answer = await passRequest(upstream, request, JSON.parse(client) as Client, body);
    limits.learn(answer, [type]);
    if (answer.status === 429) return limited([type]);
    // Not every Sentry has every route, and one that is missing must not hold up the others.
    return [404, 405, 501].includes(answer.status)
      ? refused(`The upstream answered ${answer.status}`)
      : judge(answer);
  }

  return {
    ...(lane === 'check-ins'
      ? { order: 'strict', most: 1, backoff: 1 }
      : { order: 'newest', most: 64, backoff: 60 }),
    // What would be discarded has no reason to wait.
    silentUntil: () => (discardLimited ? 0 : limits.onAll()),
    deliver: singly((message, projects) =>
      message.route
        ? deliverRequest(message, JSON.parse(message.route) as PassedRequest)
        : deliverEnvelope(message, projects),
    ),
  };
}

function judge({ status, body }: UpstreamAnswer): Verdict {
  const why = `The upstream answered ${status}`;
  if (status < 300) return { is: 'delivered' };
  if (status >= 500 || status === 408) return { is: 'failed', why };

  if (status === 400 && body.includes(LOOP)) return refused('The upstream DSN leads back to this relay');
  const wait = 'Envelopes wait for a corrected upstream DSN';
  const [cause] = /bad sentry DSN public key|bad project (?:id|path parameter)/i.exec(body) ?? [];
  if (status === 400 && cause) return { is: 'rejected', why: `${why}, "${cause}". ${wait}` };
  // A 403 can also be about this one envelope's origin, or a feature that is off, which no DSN will mend.
  const aboutTheKey =
    status < 400 ||
    [401, 404, 405, 407].includes(status) ||
    (status === 403 && !/cors|origin|FeatureDisabled/i.test(body));
  return aboutTheKey ? { is: 'rejected', why: `${why}. ${wait}` } : refused(why);
}
