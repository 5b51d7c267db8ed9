// Requests to a project's Sentry, as its SDK would have sent them. None of the app's own headers go along.
import { type Dsn, formatDsn, type JsonObject } from '../../envelope/index.ts';
import { object, time } from '../event/loose.ts';
import type { Project } from '../projects/projects.ts';
import { MiB } from '../settings.ts';
import type { Client, Queued } from '../store/queued.ts';
import { iso } from '../time.ts';
import { type Headers, type HttpAnswer, send } from './http.ts';
import { VIA_HEADER, writeMarks } from './loops.ts';
import type { Outline } from './rewrite.ts';

export type UpstreamAnswer = HttpAnswer;

/** A request to an ingest route that the relay does not read. The upstream's id and key are put in when it is sent. */
export interface PassedRequest {
  /** The type of item whose rate limits apply to it. */
  type: string;
  method: string;
  /** What follows `/api/`, with `:id` and `:key` as they stand. */
  path: string;
  /** Its parts, still percent-encoded and without the sender's key. */
  query: string[];
  /** Where this route takes the key. */
  keyIn: 'path' | 'query' | 'header' | 'dsn';
  headers: Headers;
}

/** Sentry's own relays set these, and they would override what the request says. */
const RELAY_HEADERS = ['origin', 'remote_addr', 'forwarded_for', 'user_agent'];
/** Room for the feedback dialog's script. */
const MAX_ANSWER_BYTES = MiB;

/** Sends the items that `keep` takes by their position. Payloads are untouched. */
export async function postEnvelope(
  upstream: Dsn,
  queued: Queued,
  outline: Outline,
  projects: Project[],
  keep: (position: number) => boolean = () => true,
): Promise<UpstreamAnswer> {
  return send(`${upstream.baseUrl}/api/${upstream.projectId}/envelope/`, {
    headers: {
      'content-type': 'application/x-sentry-envelope',
      'content-encoding': 'gzip',
      'x-sentry-auth': authOf(upstream),
      ...identityOf(JSON.parse(queued.client) as Client, upstream),
    },
    body: await outline.write(rewrite(outline.headers, upstream, queued, projects), keep),
  });
}

/** Sends a body byte for byte. Sentry refuses a request that carries its key in two places. */
export function passRequest(
  upstream: Dsn,
  { method, path, query, keyIn, headers }: PassedRequest,
  client: Client,
  body: Uint8Array,
): Promise<UpstreamAnswer> {
  const keyPart = {
    query: `sentry_key=${upstream.publicKey}`,
    dsn: `dsn=${encodeURIComponent(formatDsn(upstream))}`,
    path: '',
    header: '',
  }[keyIn];
  const search = [keyPart, ...query].filter(Boolean).join('&');
  const route = path.replace(':id', upstream.projectId).replace(':key', upstream.publicKey);
  return send(
    `${upstream.baseUrl}/api/${route}${search && `?${search}`}`,
    {
      method,
      headers: {
        ...headers,
        ...identityOf(client, upstream),
        'x-sentry-auth': keyIn === 'header' ? authOf(upstream) : undefined,
      },
      body: body.length > 0 ? body : undefined,
    },
    MAX_ANSWER_BYTES,
  );
}

function authOf({ publicKey }: Dsn): string {
  return `Sentry sentry_key=${publicKey}, sentry_version=7, sentry_client=essence-relay`;
}

/** A load balancer in front of Sentry may replace `X-Forwarded-For`, and leaves Sentry's own header alone. */
function identityOf(client: Client, upstream: Dsn): Headers {
  const { address, userAgent, origin } = client;
  return {
    'x-forwarded-for': address,
    'x-sentry-forwarded-for': address,
    'user-agent': userAgent,
    origin,
    [VIA_HEADER]: writeMarks(client, upstream),
  };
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
