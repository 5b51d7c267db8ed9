// The events that the ingest benchmarks send. No two are alike, as in production.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Pool } from 'undici';
import { captureNames, envelopesOf, eventsIn } from './recorded.mjs';

export const ISSUES = 50;
export const CONNECTIONS = 32;
const USERS = 997;
const FRAMES = 14;
const BREADCRUMBS = 12;

const newId = () => randomUUID().replaceAll('-', '');
const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const [express] = eventsIn(await envelopesOf('node11-express-typeerror'));
const recorded = eventsIn((await Promise.all(captureNames.map(envelopesOf))).flat());

function frameOf(bug, depth) {
  const line = (offset) => `  const step${offset} = await load${depth}(cart);`;
  return {
    filename: `/srv/shop/src/area${bug}/layer${depth}.js`,
    module: `area${bug}:layer${depth}`,
    function: `handle${bug}Step${depth}`,
    lineno: 20 + depth,
    colno: 11,
    in_app: depth >= FRAMES - 6,
    pre_context: times(3, line),
    context_line: `  return next${depth}(cart.lines[index].price, options);`,
    post_context: times(3, (offset) => line(offset + 3)),
  };
}

/** The `n`th event of a bug: about 10 KB, with its own number in the message and URLs that never repeat. */
export function eventFor(bug, n) {
  const url = () => `https://api.example.com/v1/carts/${randomUUID()}`;
  return {
    ...express,
    event_id: newId(),
    timestamp: Date.now() / 1000,
    user: { id: `user-${n % USERS}` },
    contexts: { ...express.contexts, trace: { ...express.contexts.trace, trace_id: newId() } },
    exception: {
      values: [
        {
          ...express.exception.values[0],
          value: `Order ${100_000 + n} has no price`,
          stacktrace: { frames: times(FRAMES, (depth) => frameOf(bug, depth)) },
        },
      ],
    },
    breadcrumbs: times(BREADCRUMBS, () => ({
      timestamp: Date.now() / 1000,
      type: 'http',
      category: 'http',
      data: { url: url(), 'http.request.method': 'GET', status_code: 200 },
    })),
  };
}

/** One of the events that real SDKs sent, with another user, trace and number in its message. */
function recordedEvent(n) {
  const event = structuredClone(recorded[n % recorded.length]);
  for (const exception of Array.isArray(event.exception) ? event.exception : (event.exception?.values ?? []))
    exception.value &&= `${exception.value} (${100_000 + n})`;
  const trace = { span_id: newId().slice(16), ...event.contexts?.trace, trace_id: newId() };
  return {
    ...event,
    event_id: newId(),
    timestamp: Date.now() / 1000,
    user: { id: `user-${n % USERS}` },
    contexts: { ...event.contexts, trace },
  };
}

/** With a line of source that grouping does not read, so that no work on its frames can be used again. */
function withOwnStack(n) {
  const event = eventFor(n % ISSUES, n);
  event.exception.values[0].stacktrace.frames.at(-1).post_context.splice(-1, 1, `// ${newId()}`);
  return event;
}

export const LOADS = {
  '50 bugs': (n) => eventFor(n % ISSUES, n),
  captures: recordedEvent,
  'every stack different': withOwnStack,
};

/** Gzipped envelopes. They are made before the clock starts, so that the sender takes little of the machine. */
export function envelopesFor(load, count) {
  return times(count, (n) => {
    const event = load(n);
    return gzipSync(`{"event_id":"${event.event_id}"}\n{"type":"event"}\n${JSON.stringify(event)}`);
  });
}

/**
 * Sends flat out or at `rate` a second, and gives each acknowledgement's time in milliseconds.
 * At a rate, that time counts from when the request was due, so a stall is not hidden by the requests that it held up.
 */
export async function send(url, publicKey, envelopes, rate) {
  const pool = new Pool(url, { connections: CONNECTIONS });
  const request = {
    path: `/api/1/envelope/?sentry_key=${publicKey}`,
    method: 'POST',
    headers: { 'content-encoding': 'gzip' },
  };
  const started = performance.now();
  const taken = [];
  let sent = 0;

  async function connection() {
    for (let n = sent++; n < envelopes.length; n = sent++) {
      const due = rate ? started + (n * 1000) / rate : performance.now();
      if (due > performance.now()) await sleep(due - performance.now());
      const { statusCode, body } = await pool.request({ ...request, body: envelopes[n] });
      await body.dump();
      if (statusCode !== 200) throw new Error(`An envelope was answered with ${statusCode}`);
      taken.push(performance.now() - due);
    }
  }
  await Promise.all(times(CONNECTIONS, connection));
  await pool.close();
  return taken;
}
