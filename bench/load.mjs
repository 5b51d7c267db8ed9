import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32, gzipSync } from 'node:zlib';
import { Pool } from 'undici';
import { envelopesOf, eventsIn } from './recorded.mjs';

export const ISSUES = 50;
export const CONNECTIONS = 32;
const ENVELOPE_BYTES = 10_000;

const [recorded] = eventsIn(await envelopesOf('node11-express-typeerror'));

/** A real Express error, moved to another function and filled up to size with breadcrumbs. */
export function eventFor(issue, user, bytes = ENVELOPE_BYTES) {
  const event = {
    ...structuredClone(recorded),
    event_id: undefined,
    timestamp: undefined,
    user: { id: user },
  };
  event.contexts.trace.trace_id = randomUUID().replaceAll('-', '');
  event.exception.values[0].stacktrace.frames.at(-1).function = `applyCoupon${issue}`;
  while (JSON.stringify(event).length < bytes) {
    const data = {
      url: `https://api.example.com/v1/carts/${randomUUID()}`,
      'http.request.method': 'GET',
      status_code: 200,
    };
    event.breadcrumbs.push({ timestamp: Date.now() / 1000, type: 'http', category: 'http', data });
  }
  return event;
}

const payloads = Array.from({ length: ISSUES * 20 }, (_, n) =>
  gzipSync(JSON.stringify(eventFor(n % ISSUES, n))),
);

/** A gzip member that stores a header as it is. Its id and checksum are filled in for each envelope. */
const HEADER = `{"event_id":"${randomUUID()}"}\n{"type":"event"}\n`;
const member = gzipSync(HEADER, { level: 0 });

/** The header is a gzip member of its own, so that the sender spends no time compressing. */
function nextEnvelope(n) {
  const header = HEADER.replace(/[\w-]{36}/, randomUUID());
  member.write(header, member.length - 8 - header.length);
  member.writeUInt32LE(crc32(header), member.length - 8);
  return Buffer.concat([member, payloads[n % payloads.length]]);
}

/**
 * Sends for `seconds`, flat out or at `rate` a second, and gives each acknowledgement's time in milliseconds.
 * At a rate, that time counts from when the request was due, so a stall is not hidden by the requests that it held up.
 */
export async function send(url, publicKey, { seconds, rate }) {
  const pool = new Pool(url, { connections: CONNECTIONS });
  const request = {
    path: `/api/1/envelope/?sentry_key=${publicKey}`,
    method: 'POST',
    headers: { 'content-encoding': 'gzip' },
  };
  const started = performance.now();
  const times = [];
  let sent = 0;

  async function connection() {
    for (;;) {
      const n = sent++;
      const due = rate ? started + (n * 1000) / rate : performance.now();
      if (due - started > seconds * 1000) return;
      if (due > performance.now()) await sleep(due - performance.now());
      const { statusCode, body } = await pool.request({ ...request, body: nextEnvelope(n) });
      await body.dump();
      if (statusCode !== 200) throw new Error(`An envelope was answered with ${statusCode}`);
      times.push(performance.now() - due);
    }
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  await pool.close();
  return times;
}
