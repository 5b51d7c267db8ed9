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

const events = Array.from({ length: ISSUES * 20 }, (_, n) => eventFor(n % ISSUES, n));
const payloads = events.map((event) => gzipSync(JSON.stringify(event)));

/** Each event cut in two inside a line of its stack's source, which grouping does not read. */
const halves = events.map((event) => {
  const varied = structuredClone(event);
  varied.exception.values[0].stacktrace.frames.at(-1).post_context.splice(-1, 1, '// VARIED');
  return JSON.stringify(varied)
    .split('VARIED')
    .map((half) => gzipSync(half));
});

/** Gives a function that makes a gzip member of any text as long as `sample`, so that the sender never compresses. */
function storing(sample) {
  const member = gzipSync(sample, { level: 0 });
  return (text) => {
    member.write(text, member.length - 8 - text.length);
    member.writeUInt32LE(crc32(text), member.length - 8);
    return member;
  };
}

const headerOf = (id) => `{"event_id":"${id}"}\n{"type":"event"}\n`;
const [storeHeader, storeId] = [storing(headerOf(randomUUID())), storing(randomUUID())];

function nextEnvelope(n, distinctStacks) {
  const id = randomUUID();
  const [before, after] = halves[n % halves.length];
  const payload = distinctStacks ? [before, storeId(id), after] : [payloads[n % payloads.length]];
  return Buffer.concat([storeHeader(headerOf(id)), ...payload]);
}

/**
 * Sends for `seconds`, flat out or at `rate` a second, and gives each acknowledgement's time in milliseconds.
 * At a rate, that time counts from when the request was due, so a stall is not hidden by the requests that it held up.
 */
export async function send(url, publicKey, { seconds, rate, distinctStacks }) {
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
      const { statusCode, body } = await pool.request({ ...request, body: nextEnvelope(n, distinctStacks) });
      await body.dump();
      if (statusCode !== 200) throw new Error(`An envelope was answered with ${statusCode}`);
      times.push(performance.now() - due);
    }
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  await pool.close();
  return times;
}
