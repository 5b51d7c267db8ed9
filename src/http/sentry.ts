// The routes that Sentry's SDKs call. They answer as Sentry does.
import { isIP } from 'node:net';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  decompress,
  type Envelope,
  EnvelopeError,
  envelopeFromSecurityReport,
  envelopeFromStore,
  type KeyCarriers,
  keyFromRequest,
  parseEncoding,
  parseEnvelope,
  resolveKey,
  serializeEnvelope,
  tooLarge,
} from '../../envelope/index.ts';
import { type Outcome, unknownKey } from '../ingest/accept.ts';
import { MAX_BODY_BYTES, MAX_ENVELOPE_BYTES } from '../ingest/limits.ts';
import { countRefusal } from '../metrics.ts';
import type { Project } from '../projects/projects.ts';
import type { Client } from '../store/queued.ts';
import { faultOf } from './errors.ts';
import type { Routes } from './services.ts';

type Query = Record<string, string | undefined>;
type Request = FastifyRequest<{ Querystring: Query; Body: Buffer | undefined }>;

/** Wraps a route's body in an envelope. A route without one takes envelopes as they are. */
type Wrap = (bytes: Buffer, query: Query) => Envelope | Promise<Envelope>;

const fromStore: Wrap = (bytes) => envelopeFromStore(bytes, MAX_ENVELOPE_BYTES);
const fromReport: Wrap = (bytes, { sentry_release, sentry_environment }) =>
  envelopeFromSecurityReport(bytes, { sentry_release, sentry_environment });

/** The public key finds the project, so the id in a path is only there because SDKs put it there. */
const ENDPOINTS: [path: string, wrap?: Wrap][] = [
  ['/api/:id/envelope/'],
  ['/tunnel'],
  ['/api/:id/store/', fromStore],
  ['/api/store/', fromStore],
  ['/api/:id/security/', fromReport],
  ['/api/:id/csp-report/', fromReport],
];

const CORS = {
  'access-control-allow-origin': '*',
  'access-control-expose-headers': 'x-sentry-error, x-sentry-rate-limits, retry-after',
  'cross-origin-resource-policy': 'cross-origin',
};
const PREFLIGHT = {
  'access-control-allow-methods': 'POST',
  'access-control-allow-headers':
    'x-sentry-auth, x-requested-with, x-forwarded-for, origin, referer, accept, content-type, authentication, authorization, content-encoding, transfer-encoding, sentry-trace, baggage, traceparent',
  'access-control-max-age': '3600',
};

const REFUSALS: Record<number, string> = {
  400: 'malformed',
  401: 'no_key',
  403: 'unknown_key',
  413: 'too_large',
  415: 'encoding',
  503: 'unavailable',
};
const ENVELOPE_TYPE = 'application/x-sentry-envelope';

export const sentryRoutes: Routes = (app, services) => {
  const { directory, accept, metrics } = services;

  async function projectOf(key: string): Promise<Project> {
    const project = await directory.byKey(key);
    if (!project) throw unknownKey();
    return project;
  }

  async function receive(
    request: Request,
    reply: FastifyReply,
    wrap: Wrap | undefined,
  ): Promise<FastifyReply> {
    const sent = request.body ?? Buffer.alloc(0);
    const encoding = parseEncoding(request.headers['content-encoding']);
    const bytes = await decompress(sent, encoding, MAX_ENVELOPE_BYTES);

    const legacy = wrap && request.headers['content-type'] !== ENVELOPE_TYPE;
    const envelope = legacy ? await wrap(bytes, request.query) : parseEnvelope(bytes);
    const kept = legacy
      ? { body: serializeEnvelope(envelope), encoding: 'identity' as const }
      : { body: sent, encoding };
    const project = await projectOf(resolveKey(carriersOf(request), envelope));
    return answer(reply, await accept(project, { envelope, ...kept, client: clientOf(request) }));
  }

  function answer(reply: FastifyReply, outcome: Outcome): FastifyReply {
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
        return refuse(reply, 429, 'event submission rejected: too many requests', reason, reason);
      }
      // No Retry-After: an SDK would go silent for that long, and we may be back sooner.
      case 'unavailable':
        return refuse(reply, 503, 'the relay cannot store events right now');
    }
  }

  function refuse(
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

  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer', bodyLimit: MAX_BODY_BYTES }, (_, body, done) =>
    done(null, body),
  );

  app.addHook('onRequest', async (request, reply) => {
    reply.headers(CORS);
    // SDKs send any content type or none, to spare a preflight. Only the envelope's own means something.
    const isEnvelope = request.headers['content-type']?.startsWith(ENVELOPE_TYPE);
    request.headers['content-type'] = isEnvelope ? ENVELOPE_TYPE : 'application/octet-stream';
    // A wrong key is refused before its body is read.
    const key = request.method === 'POST' && keyFromRequest(carriersOf(request as Request));
    if (key) await projectOf(key);
  });

  app.setErrorHandler((thrown: Error & { code?: string }, _, reply) => {
    const error =
      thrown.code === 'FST_ERR_CTP_BODY_TOO_LARGE' ? tooLarge('the body', MAX_BODY_BYTES) : thrown;
    if (error instanceof EnvelopeError) return refuse(reply, error.status, error.message, error.reason);
    const { status, message } = faultOf(error, services);
    return refuse(reply, status, message);
  });

  for (const [path, wrap] of ENDPOINTS) {
    app.post(path, { schema: { hide: true } }, (request, reply) => receive(request as Request, reply, wrap));
    app.options(path, { schema: { hide: true } }, (_, reply) => reply.code(204).headers(PREFLIGHT).send());
  }
};

function carriersOf({ headers, query }: Request): KeyCarriers {
  return {
    sentryAuth: headers['x-sentry-auth'] as string | undefined,
    authorization: headers.authorization,
    query: query.sentry_key,
  };
}

function clientOf({ headers, socket }: Request): Client {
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
    userAgent: headers['user-agent'],
    origin: headers.origin ?? (headers.referer && URL.parse(headers.referer)?.origin),
  };
}
