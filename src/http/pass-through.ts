// The ingest routes that the relay does not read. They go on to the project's Sentry, and no other route does.
import type { FastifyReply, FastifyRequest, HTTPMethods } from 'fastify';
import { type Dsn, EnvelopeError, parseDsn, resolveKey } from '../../envelope/index.ts';
import { causeOf } from '../forward/destination.ts';
import type { Headers } from '../forward/http.ts';
import { refuseLoop } from '../forward/loops.ts';
import { type PassedRequest, passRequest } from '../forward/upstream.ts';
import {
  answer,
  answerAsSentry,
  carriersOf,
  clientOf,
  contentTypeOf,
  PREFLIGHT,
  projectOf,
  type Query,
  refuse,
} from './sentry-scope.ts';
import type { Routes } from './services.ts';

export type PassThroughRequest = FastifyRequest<{ Querystring: Query; Params: Record<string, string> }>;

interface PassedRoute {
  /** What follows `/api/`, as Sentry spells it. */
  path: string;
  methods?: HTTPMethods[];
  /** The type of item whose rate limits apply. */
  type: string;
  /** The status that says "received". A route without one needs Sentry's own answer, and does not use the outbox. */
  queued?: number;
}

const DIALOG = 'embed/error-page/';

const ROUTES: PassedRoute[] = [
  { path: ':id/minidump/', type: 'event', queued: 200 },
  { path: ':id/unreal/:key/', type: 'event', queued: 200 },
  { path: ':id/playstation/', type: 'event', queued: 200 },
  { path: ':id/events/:event/attachments/', type: 'attachment', queued: 201 },
  { path: ':id/cron/:monitor/', methods: ['GET', 'POST'], type: 'check_in', queued: 202 },
  { path: ':id/cron/:monitor/:key/', methods: ['GET', 'POST'], type: 'check_in', queued: 202 },
  { path: ':id/nel/', type: 'log', queued: 200 },
  { path: ':id/integration/browser-report/', type: 'log', queued: 200 },
  { path: ':id/integration/vercel/logs', type: 'log', queued: 202 },
  { path: ':id/upload/', type: 'attachment' },
  { path: ':id/upload/:upload/', methods: ['PATCH', 'HEAD'], type: 'attachment' },
  { path: DIALOG, methods: ['GET', 'POST'], type: 'feedback' },
];

/** The headers that describe a body or belong to the upload protocol, in either direction. */
const REQUEST_HEADERS = /^(accept|accept-language|content-encoding|tus-resumable|upload-.+)$/;
const ANSWER_HEADERS = /^(content-type|retry-after|x-sentry-(error|rate-limits|context)|tus-.+|upload-.+)$/;
const CREDENTIALS = /^(dsn|sentry_(key|secret|version|client|timestamp))(=|$)/;
/** Of one project's requests that wait for Sentry's answer. */
const MOST_WAITING = 64;

export const passThroughRoutes: Routes = (app, services) => {
  const waiting = new Map<number, number>();

  async function receive(
    route: PassedRoute,
    request: PassThroughRequest,
    reply: FastifyReply,
  ): Promise<FastifyReply> {
    const project = await projectOf(services, keyOf(route, request));
    const { upstream } = project;
    if (!upstream)
      return refuse(
        services,
        reply,
        404,
        'the relay only forwards this route, and the project has no upstream',
        undefined,
        'malformed',
      );

    const passed = describeRequest(route, request);
    const client = clientOf(request);
    return services.bodies.read(request.raw, project.id, async (body) => {
      if (route.queued) {
        const outcome = await services.accept(project, { body, client, request: passed });
        if (outcome.kind !== 'stored') return answer(services, reply, outcome);
        services.metrics.accepted++;
        return reply.code(route.queued).send('');
      }

      refuseLoop(client, upstream);
      const others = waiting.get(project.id) ?? 0;
      if (others >= MOST_WAITING)
        throw new EnvelopeError(429, 'too many requests', 'the upstream is slow to answer');
      waiting.set(project.id, others + 1);
      try {
        const { status, headers, body: text } = await passRequest(upstream, passed, client, body);
        reply.code(status).headers(answerHeaders(headers, upstream, request.params.id));
        // The script is for the app's page. Opened by itself, it must not act as one of the relay's own.
        return reply
          .headers({ 'content-security-policy': 'sandbox', 'x-content-type-options': 'nosniff' })
          .send(text);
      } catch (error) {
        return refuse(
          services,
          reply,
          502,
          'the upstream could not be reached',
          causeOf(error),
          'unavailable',
        );
      } finally {
        waiting.set(project.id, (waiting.get(project.id) ?? 1) - 1);
      }
    });
  }

  answerAsSentry(app, services);
  for (const route of ROUTES) {
    const { path, methods = ['POST'] } = route;
    const options = { url: `/api/${path}`, schema: { hide: true }, exposeHeadRoute: false };
    app.route({
      ...options,
      method: methods,
      handler: (request, reply) => receive(route, request as PassThroughRequest, reply),
    });
    app.route({
      ...options,
      method: 'OPTIONS',
      handler: (_, reply) =>
        reply
          .code(204)
          .headers({ ...PREFLIGHT, 'access-control-allow-methods': methods.join(', ') })
          .send(),
    });
  }
};

function keyOf({ path }: PassedRoute, request: PassThroughRequest): string {
  const stated = path === DIALOG ? parseDsn(String(request.query.dsn))?.publicKey : request.params.key;
  return stated ?? resolveKey(carriersOf(request), { headers: {}, items: [] });
}

export function describeRequest({ path, type }: PassedRoute, request: PassThroughRequest): PassedRequest {
  const parts = (/\?(.*)/.exec(request.url)?.[1] ?? '')
    .split('&')
    .filter((part) => part && !CREDENTIALS.test(part));
  // Sentry takes any `sentry_` in a query for a key.
  const hasOwn = (part: string): boolean => part.includes('sentry_');
  const inPath = path.includes(':key');
  const keyIn = path === DIALOG ? 'dsn' : inPath ? 'path' : hasOwn(request.url) ? 'query' : 'header';
  return {
    type,
    keyIn,
    method: request.method,
    path: path.replace(/:(event|monitor|upload)/, (_, name: string) => segmentOf(request.params[name])),
    query: inPath ? parts.filter((part) => !hasOwn(part)) : parts,
    headers: { ...pick(request.headers as Headers, REQUEST_HEADERS), 'content-type': contentTypeOf(request) },
  };
}

/** A URL resolves `..` even when it is percent-encoded, which would reach another of Sentry's routes. */
function segmentOf(value = ''): string {
  if (/^\w[\w.-]*$|^-[\w.-]*$/.test(value)) return value;
  throw new EnvelopeError(
    400,
    'invalid path',
    'an id or slug holds only letters, digits, dashes, dots and underscores',
  );
}

/** An upload goes on at the `Location` that Sentry names, which has to lead back here. */
function answerHeaders(headers: Headers, { projectId }: Dsn, id: string | undefined): Headers {
  const [, rest] = headers.location?.split(`/api/${projectId}/upload/`) ?? [];
  const location = rest === undefined ? headers.location : `/api/${id}/upload/${rest}`;
  return { ...pick(headers, ANSWER_HEADERS), ...(location && { location }) };
}

function pick(headers: Headers, names: RegExp): Headers {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.test(name)));
}
