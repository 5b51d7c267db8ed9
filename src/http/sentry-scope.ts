// What all routes that SDKs call have in common: they find the key before they read a body, and answer as Sentry does.
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { Readable } from 'node:stream';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { EnvelopeError, type KeyCarriers } from '../../envelope/index.ts';
import { readMarks, VIA_HEADER } from '../forward/loops.ts';
import { type Outcome, unknownKey } from '../ingest/accept.ts';
import { countRefusal } from '../metrics.ts';
import { isProxied } from '../projects/first-try.ts';
import type { Project } from '../projects/projects.ts';
import type { Client } from '../store/queued.ts';
import { SECOND } from '../time.ts';
import { faultOf } from './errors.ts';
import type { App, Services } from './services.ts';

export type Query = Record<string, string | undefined>;
export type SentryRequest = FastifyRequest<{ Querystring: Query }>;

const CORS = {
  'access-control-allow-origin': '*',
  'access-control-expose-headers': 'x-sentry-error, x-sentry-rate-limits, retry-after',
  'cross-origin-resource-policy': 'cross-origin',
};
export const PREFLIGHT = {
  'access-control-allow-methods': 'POST',
  'access-control-allow-headers':
    'x-sentry-auth, x-requested-with, x-forwarded-for, origin, referer, accept, content-type, authentication, authorization, content-encoding, transfer-encoding, sentry-trace, baggage, traceparent',
  'access-control-max-age': '3600',
};

const REFUSALS: Record<number, string> = {
  400: 'malformed',
  401: 'no_key',
  403: 'unknown_key',
  408: 'too_slow',
  413: 'too_large',
  415: 'encoding',
  429: 'busy',
  503: 'unavailable',
};

/** How long a refused sender may go on sending before its connection is closed. */
const DISCARD_FOR = 10 * SECOND;

const contentTypes = new WeakMap<IncomingMessage, string | undefined>();

/** Sets up a scope of routes. Their bodies are left unread, for `services.bodies`. */
export function answerAsSentry(app: App, services: Services): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_, __, done) => done(null));

  app.addHook('onRequest', (request, reply, done) => {
    reply.headers(CORS);
    // SDKs send any content type or none, to spare a preflight, and Fastify would refuse some.
    contentTypes.set(request.raw, request.headers['content-type']);
    request.headers['content-type'] = 'application/octet-stream';
    done();
  });

  app.addHook('onSend', (request, reply, payload, done) => {
    const isWhole = typeof payload === 'string' || payload instanceof Buffer;
    if (request.raw.complete || !isWhole) return done(null, payload);
    reply.header('content-length', Buffer.byteLength(payload));
    done(null, Readable.from(whileDiscarding(request.raw, payload)));
  });

  app.setErrorHandler((error, _, reply) => {
    if (error instanceof EnvelopeError) {
      // Without it, an SDK that gets 429 goes silent for a minute.
      if (error.status === 429) reply.header('retry-after', 1);
      return refuse(services, reply, error.status, error.message, error.reason);
    }
    const { status, message } = faultOf(error, services);
    return refuse(services, reply, status, message);
  });
}

/** The `Content-Type` that the request was sent with. */
export function contentTypeOf({ raw }: FastifyRequest): string | undefined {
  return contentTypes.get(raw);
}

export async function projectOf({ directory }: Services, key: string): Promise<Project> {
  const project = await directory.byKey(key);
  if (!project) throw unknownKey();
  return project;
}

/**
 * Sends the whole answer at once, but ends it only when the sender has finished. A connection that is closed with bytes
 * unread is reset, and the sender would see that instead of the answer.
 */
async function* whileDiscarding(
  request: IncomingMessage,
  payload: string | Buffer,
): AsyncGenerator<string | Buffer> {
  yield payload;
  if (request.complete || request.destroyed) return;
  await once(request.resume(), 'end', { signal: AbortSignal.timeout(DISCARD_FOR) }).catch(() =>
    request.destroy(),
  );
}

export function answer(services: Services, reply: FastifyReply, outcome: Outcome): FastifyReply {
  const { metrics } = services;
  switch (outcome.kind) {
    case 'stored':
      metrics.accepted++;
      return reply.send(outcome.eventId ? { id: outcome.eventId } : {});
    case 'passed': {
      metrics.passedThrough++;
      const { status, headers, body } = outcome.answer;
      for (const name of ['retry-after', 'x-sentry-rate-limits', 'x-sentry-error'])
        if (headers[name]) reply.header(name, headers[name]);
      return reply.code(status).type('application/json').send(body);
    }
    case 'limited': {
      const { reason, retryAfterSeconds: seconds } = outcome.refusal;
      reply.headers({ 'retry-after': seconds, 'x-sentry-rate-limits': `${seconds}::project:${reason}` });
      return refuse(services, reply, 429, 'event submission rejected: too many requests', reason, reason);
    }
    // No Retry-After: an SDK would go silent for that long, and we may be back sooner.
    case 'unavailable':
      return refuse(services, reply, 503, 'the relay cannot store events right now');
  }
}

export function refuse(
  { metrics }: Services,
  reply: FastifyReply,
  status: number,
  detail: string,
  cause?: string,
  reason = REFUSALS[status] ?? 'internal',
): FastifyReply {
  countRefusal(metrics, reason);
  return reply
    .code(status)
    .header('x-sentry-error', detail)
    .send({ detail, causes: cause && [cause] });
}

export function carriersOf({ headers, query }: SentryRequest): KeyCarriers {
  return {
    sentryAuth: headers['x-sentry-auth'] as string | undefined,
    authorization: headers.authorization,
    query: query.sentry_key,
  };
}

export function clientOf({ headers, socket }: SentryRequest): Client {
  const forwarded =
    headers['x-vercel-forwarded-for'] ?? headers['x-sentry-forwarded-for'] ?? headers['x-forwarded-for'];
  // Some proxies add the port.
  const first =
    String(forwarded)
      .split(',')[0]
      ?.trim()
      .replace(/^([\d.]+):\d+$|^\[(.+)\](?::\d+)?$/, '$1$2') ?? '';
  return {
    address: isIP(first) ? first : socket.remoteAddress?.replace(/^::ffff:/, ''),
    proxied: isProxied(headers) || undefined,
    via: readMarks(headers[VIA_HEADER]),
    userAgent: headers['user-agent'],
    origin: headers.origin ?? (headers.referer && URL.parse(headers.referer)?.origin),
  };
}
