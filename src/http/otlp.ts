// OpenTelemetry's protocol over HTTP, on Sentry's two routes for it. A body is only unpacked here: the worker decodes it.
import type { FastifyReply } from 'fastify';
import { EnvelopeError, parseEncoding, resolveKey, serializeEnvelope } from '../../envelope/index.ts';
import { MAX_CONTAINER_BYTES } from '../ingest/limits.ts';
import { describeRequest, type PassThroughRequest } from './pass-through.ts';
import {
  answer,
  answerAsSentry,
  carriersOf,
  clientOf,
  contentTypeOf,
  PREFLIGHT,
  projectOf,
  refuse,
} from './sentry-scope.ts';
import type { Routes } from './services.ts';

const [PROTOBUF, JSON_TYPE] = ['application/x-protobuf', 'application/json'];

/** `type` is the item whose rate limits apply upstream, and `item` the one that the inbox keeps a body as. */
const ROUTES = [
  { path: ':id/integration/otlp/v1/traces', type: 'span', item: 'otlp_traces' },
  { path: ':id/integration/otlp/v1/logs', type: 'log', item: 'otlp_logs' },
];

/** The gRPC code that a refusal's body gives for its status. */
const CODES: Record<number, number> = { 400: 3, 401: 16, 403: 7, 413: 8, 415: 3, 429: 8, 503: 14 };

const mediaTypeOf = (request: PassThroughRequest): string | undefined =>
  contentTypeOf(request)?.split(';')[0]?.trim().toLowerCase();

export const otlpRoutes: Routes = (app, services) => {
  async function receive(route: (typeof ROUTES)[number], request: PassThroughRequest, reply: FastifyReply) {
    const project = await projectOf(services, resolveKey(carriersOf(request), { headers: {}, items: [] }));
    const content_type = mediaTypeOf(request);
    if (content_type !== PROTOBUF && content_type !== JSON_TYPE)
      throw new EnvelopeError(415, 'unsupported content type', `use ${PROTOBUF} or ${JSON_TYPE}`);
    const encoding = parseEncoding(request.headers['content-encoding']);

    const outcome = await services.bodies.read(request.raw, project.id, (body) =>
      services.accept(project, {
        body,
        encoding,
        client: clientOf(request),
        checkHeaders() {},
        toEnvelope: async (payload) =>
          serializeEnvelope({
            headers: {},
            items: [{ headers: { type: route.item, content_type }, payload }],
          }),
        maxBytes: MAX_CONTAINER_BYTES,
        forwardAs: describeRequest(route, request),
      }),
    );
    if (outcome.kind === 'passed' && outcome.answer.status >= 300)
      return refuse(services, reply, 503, 'neither the relay nor its upstream can take this right now');
    return answer(services, reply, outcome);
  }

  // Puts each answer in the protocol's form. It comes before the scope's own hooks, so that they see what is sent.
  app.addHook('onSend', async (request, reply, payload) => {
    if (request.method !== 'POST') return payload;
    const isProtobuf = mediaTypeOf(request as PassThroughRequest) === PROTOBUF;
    reply.header('content-type', isProtobuf ? PROTOBUF : JSON_TYPE);
    if (reply.statusCode < 300) {
      reply.code(200);
      return isProtobuf ? '' : '{}';
    }
    // An exporter tries again after a 503, and drops its batch after a 408 or a 500.
    if (reply.statusCode === 408 || reply.statusCode >= 500) reply.code(503);
    const { detail, causes = [] } = JSON.parse(payload as string) as { detail: string; causes?: string[] };
    const [code, message] = [CODES[reply.statusCode] ?? 2, [detail, ...causes].join(': ')];
    if (!isProtobuf) return JSON.stringify({ code, message });
    const { default: protobuf } = await import('protobufjs/minimal.js');
    // The tags of field 1, a number, and of field 2, a string.
    return protobuf.Writer.create().uint32(8).int32(code).uint32(18).string(message).finish();
  });
  answerAsSentry(app, services);

  for (const route of ROUTES) {
    const [url, options] = [`/api/${route.path}`, { schema: { hide: true } }];
    app.post(url, options, (request, reply) => receive(route, request as PassThroughRequest, reply));
    app.options(url, options, (_, reply) => reply.code(204).headers(PREFLIGHT).send());
  }
};
