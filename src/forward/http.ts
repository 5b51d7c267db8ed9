import type { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { DAY, MINUTE, SECOND } from '../time.ts';

export type Headers = Record<string, string | undefined>;

export interface HttpRequest {
  method?: string;
  headers: Headers;
  body?: Uint8Array | string | Readable;
  /** For the answer's headers, and for each pause in its body. A slow upload does not count against it. */
  timeout?: number;
}

export interface HttpAnswer<Body = string> {
  status: number;
  headers: Headers;
  body: Body;
}

const TIMEOUT = 10 * SECOND;
const WHOLE_TIMEOUT = 5 * MINUTE;
const MAX_ANSWER_BYTES = 16 * 1024;

let dispatcher: Dispatcher | undefined;

/** Sends a request, and follows no redirect. Throws when there is no answer. The caller must read or destroy the body. */
export async function open(url: string, request: HttpRequest): Promise<HttpAnswer<Readable>> {
  const { method = 'POST', headers, body, timeout = TIMEOUT } = request;
  // Loaded on first use, since a relay that sends nothing has no need of it.
  const undici = (await import('undici')).default;
  dispatcher ??= new undici.EnvHttpProxyAgent({
    // Proxies commonly allow CONNECT only to port 443.
    proxyTunnel: false,
    connectTimeout: TIMEOUT,
  });
  const answer = await undici.request(url, {
    method,
    headers,
    body,
    dispatcher,
    headersTimeout: timeout,
    bodyTimeout: timeout,
    signal: AbortSignal.timeout(WHOLE_TIMEOUT),
  });
  const entries = Object.entries(answer.headers).map(([name, value]) => [name, [value].flat().join(', ')]);
  return { status: answer.statusCode, headers: Object.fromEntries(entries), body: answer.body };
}

export async function send(url: string, request: HttpRequest, most = MAX_ANSWER_BYTES): Promise<HttpAnswer> {
  const answer = await open(url, request);
  return { ...answer, body: await readText(answer.body, most) };
}

/** Stops reading once past `most` bytes. */
export async function readText(body: Readable, most = MAX_ANSWER_BYTES): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > most) break;
  }
  return Buffer.concat(chunks).toString();
}

/** When `Retry-After`, in seconds or as a date, allows the next request: in a second at least and a day at most. */
export function retryAt(headers: Headers): number | null {
  const stated = headers['retry-after'] ?? '';
  const wait = /^[\d.]+$/.test(stated) ? Number(stated) * SECOND : Date.parse(stated) - Date.now();
  return Number.isNaN(wait) ? null : Date.now() + Math.round(Math.min(Math.max(wait, SECOND), DAY));
}
