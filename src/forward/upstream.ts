import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import {
  type Dsn,
  type Envelope,
  formatDsn,
  type JsonObject,
  serializeEnvelope,
} from '../../envelope/index.ts';
import { object, time } from '../event/loose.ts';
import type { Project } from '../projects/projects.ts';
import type { Client, Queued } from '../store/queued.ts';
import { iso } from '../time.ts';
import { type HttpAnswer, post } from './http.ts';

export type UpstreamAnswer = HttpAnswer;

/** Sentry's own relays set these, and they would override what the request says. */
const RELAY_HEADERS = ['origin', 'remote_addr', 'forwarded_for', 'user_agent'];

/** Sends an envelope as its SDK would have. Payloads are untouched, and none of the app's own headers go along. */
export async function postEnvelope(
  upstream: Dsn,
  envelope: Envelope,
  queued: Queued,
  client: Client,
  projects: Project[],
): Promise<UpstreamAnswer> {
  const body = serializeEnvelope({
    headers: rewrite(envelope.headers, upstream, queued, projects),
    items: envelope.items,
  });
  const headers = {
    'content-type': 'application/x-sentry-envelope',
    'content-encoding': 'gzip',
    'x-sentry-auth': `Sentry sentry_key=${upstream.publicKey}, sentry_version=7, sentry_client=essence-relay`,
    'x-forwarded-for': client.address,
    'user-agent': client.userAgent,
    origin: client.origin,
  };
  return post(
    `${upstream.baseUrl}/api/${upstream.projectId}/envelope/`,
    headers,
    await promisify(gzip)(body),
  );
}

function rewrite(original: JsonObject, upstream: Dsn, queued: Queued, projects: Project[]): JsonObject {
  const headers = { ...original };
  for (const name of RELAY_HEADERS) delete headers[name];
  if ('dsn' in headers) headers.dsn = formatDsn(upstream);
  if (queued.event_id) headers.event_id ??= queued.event_id;

  // Sentry reads the gap between `sent_at` and arrival as the sender's clock error, so our wait is added to it.
  const sentAt = time(headers.sent_at);
  if (sentAt !== null) headers.sent_at = iso(sentAt + Date.now() - queued.received_at);

  // Sentry samples by the key of the project that started the trace.
  const trace = object(headers.trace);
  const starter = projects.find(({ keys }) => keys.some(({ publicKey }) => publicKey === trace?.public_key));
  if (starter?.upstream) headers.trace = { ...trace, public_key: starter.upstream.publicKey };
  return headers;
}
