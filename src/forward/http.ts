import { EnvHttpProxyAgent, request } from 'undici';
import { SECOND } from '../time.ts';

export interface HttpAnswer {
  status: number;
  headers: Record<string, string | undefined>;
  body: string;
}

/** For each of connecting, the headers and the body. A slow upload of a large envelope does not count against it. */
const TIMEOUT = 10 * SECOND;
const MAX_ANSWER_BYTES = 16 * 1024;

/** Honours `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
const dispatcher = new EnvHttpProxyAgent({
  connectTimeout: TIMEOUT,
  headersTimeout: TIMEOUT,
  bodyTimeout: TIMEOUT,
});

/** Posts, and follows no redirect. Throws when there is no answer. */
export async function post(
  url: string,
  headers: Record<string, string | undefined>,
  body: Uint8Array,
): Promise<HttpAnswer> {
  const answer = await request(url, {
    method: 'POST',
    headers,
    body,
    dispatcher,
    signal: AbortSignal.timeout(30 * TIMEOUT),
  });
  let received = Buffer.alloc(0);
  for await (const chunk of answer.body) {
    received = Buffer.concat([received, chunk as Buffer]);
    if (received.length > MAX_ANSWER_BYTES) break;
  }
  const entries = Object.entries(answer.headers).map(([name, value]) => [name, [value].flat().join(', ')]);
  return { status: answer.statusCode, headers: Object.fromEntries(entries), body: received.toString() };
}
