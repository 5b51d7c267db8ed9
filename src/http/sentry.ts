// The routes that take envelopes, or what becomes one.
import {
  type Encoding,
  type Envelope,
  EnvelopeError,
  envelopeFromSecurityReport,
  envelopeFromStore,
  inflate,
  type JsonObject,
  keyFromRequest,
  MAX_HEADER_BYTES,
  parseEncoding,
  resolveKey,
  serializeEnvelope,
  streamEnvelope,
} from '../../envelope/index.ts';
import type { Outcome } from '../ingest/accept.ts';
import { MAX_ENVELOPE_BYTES, MAX_EVENT_BYTES } from '../ingest/limits.ts';
import {
  answer,
  answerAsSentry,
  carriersOf,
  clientOf,
  contentTypeOf,
  PREFLIGHT,
  projectOf,
  type Query,
  type SentryRequest,
} from './sentry-scope.ts';
import type { Routes } from './services.ts';

/** Wraps a route's body in an envelope. A route without one takes envelopes as they are. */
type Wrap = (bytes: Buffer, query: Query) => Envelope | Promise<Envelope>;

const fromStore: Wrap = (bytes) => envelopeFromStore(bytes, MAX_EVENT_BYTES);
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

const ENVELOPE_TYPE = 'application/x-sentry-envelope';
/** Enough of a body to hold its first line, even where that lies in a zstd block of the largest size. */
const HEAD_BYTES = 2 * MAX_HEADER_BYTES + 1024;

export const sentryRoutes: Routes = (app, services) => {
  const { accept, bodies } = services;

  async function receive(request: SentryRequest, offered: Wrap | undefined): Promise<Outcome> {
    const wrap = contentTypeOf(request)?.startsWith(ENVELOPE_TYPE) ? undefined : offered;
    const encoding = parseEncoding(request.headers['content-encoding']);
    const carriers = carriersOf(request);
    const keyOf = (headers: JsonObject): string => resolveKey(carriers, { headers, items: [] });
    const key =
      keyFromRequest(carriers) ??
      keyOf(wrap ? {} : await headersOf(await bodies.peek(request.raw, HEAD_BYTES), encoding));
    const project = await projectOf(services, key);

    const toEnvelope = wrap && (async (body: Buffer) => serializeEnvelope(await wrap(body, request.query)));
    return bodies.read(request.raw, project.id, (body) =>
      accept(project, { body, encoding, client: clientOf(request), checkHeaders: keyOf, toEnvelope }),
    );
  }

  answerAsSentry(app, services);
  for (const [path, wrap] of ENDPOINTS) {
    app.post(path, { schema: { hide: true } }, async (request, reply) =>
      answer(services, reply, await receive(request as SentryRequest, wrap)),
    );
    app.options(path, { schema: { hide: true } }, (_, reply) => reply.code(204).headers(PREFLIGHT).send());
  }
};

/** An envelope's header, from the start of its body. Nothing past the first line is inflated. */
async function headersOf(head: Buffer, encoding: Encoding): Promise<JsonObject> {
  async function* firstLine(): AsyncGenerator<Uint8Array> {
    if (head.length === 0) throw new EnvelopeError(400, 'empty request body');
    for await (const chunk of inflate(head, encoding, MAX_ENVELOPE_BYTES)) {
      const end = chunk.indexOf(0x0a);
      yield end < 0 ? chunk : chunk.subarray(0, end + 1);
      if (end >= 0) return;
    }
  }
  return (await streamEnvelope(firstLine(), () => null)).headers;
}
