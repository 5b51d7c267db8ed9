import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parseEnvelope } from '../../../envelope/index.ts';
import { onBothDatabases } from '../../support/database.ts';
import { envelopeOf, errorEvent, newId } from '../../support/events.ts';
import { serve } from '../../support/http.ts';
import { useRelay } from '../../support/relay.ts';

const MiB = 1024 * 1024;
const GZIP = { headers: { 'content-encoding': 'gzip' } };
const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=256' };

describe('bodies', () => {
  const relay = useRelay('sqlite', { env: SMALL_HEAP, flags: ['--timings', 'stall=2s'] });

  /** Sends `bytes` of a body that is said to be longer, and gives the answer's status. */
  async function stall(path, bytes, headers = {}) {
    const upload = request(relay.url + path, {
      method: 'POST',
      agent: false,
      headers: { 'content-length': 20 * MiB, ...headers },
    });
    onTestFinished(() => void upload.destroy());
    upload.on('error', () => {}).write(bytes);
    return (await once(upload, 'response'))[0].statusCode;
  }

  it('are refused for their key before they have arrived, with no more than their first line unpacked', async () => {
    const noise = randomBytes(MiB);
    const stranger = `{"dsn":"http://${newId()}@localhost/1"}\n`;
    expect([
      await stall('/api/1/store/', '[{},'),
      await stall('/api/1/security/', '[{},'),
      await stall('/tunnel', Buffer.concat([Buffer.from('{}\n'), noise])),
      await stall('/tunnel', gzipSync(Buffer.concat([Buffer.from(stranger), noise])), GZIP.headers),
      await stall('/tunnel', Buffer.alloc(MiB, ' ')),
    ]).toEqual([401, 401, 401, 403, 413]);
  });

  it('may be large, compressed and tunnelled at once', async () => {
    const project = await relay.createProject();
    const body = gzipSync(
      envelopeOf({ dsn: project.dsn }, ['attachment', randomBytes(MiB)], ['event', errorEvent()]),
    );
    expect((await fetch(`${relay.url}/tunnel`, { method: 'POST', body, ...GZIP })).status).toBe(200);
    await relay.settled();
    expect(await project.issues()).toMatchObject([{ events: 1 }]);
  });

  it('that stall are refused, while others of the same project and of another get through', async () => {
    const [project, other] = [await relay.createProject(), await relay.createProject()];
    const bytes = Buffer.alloc(19 * MiB);
    const stalled = times(3, () => stall(`/api/1/envelope/?sentry_key=${project.publicKey}`, bytes));
    await project.send(errorEvent());
    await other.sendItems(['event', errorEvent()], ['attachment', bytes]);
    for (const status of await Promise.all(stalled)) expect(status).toBeOneOf([408, 429]);
  });

  it('wait their turn when several large ones come together', async () => {
    const project = await relay.createProject();
    const send = () =>
      project.post(envelopeOf({}, ['event', errorEvent()], ['attachment', Buffer.alloc(20 * MiB)]));
    expect((await Promise.all(times(4, send))).map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  });

  it('get their refusal even where the sender reads only after it has sent all, and asks to close', async () => {
    const { publicKey } = await relay.createProject();
    const socket = connect(Number(new URL(relay.url).port), '127.0.0.1').pause();
    const head = `POST /api/1/envelope/?sentry_key=${publicKey} HTTP/1.1\r\nhost: relay\r\nconnection: close`;
    socket.write(`${head}\r\ncontent-length: ${41 * MiB}\r\n\r\n`);
    await new Promise((resolve, reject) => socket.on('error', reject).write(Buffer.alloc(41 * MiB), resolve));
    expect(await text(socket)).toMatch(/^HTTP\/1.1 413 .*the body is over/s);
  });

  it('may unpack to 200 MiB', async () => {
    const project = await relay.createProject();
    const start = gzipSync(`${envelopeOf({}, ['event', errorEvent()])}\n{"type":"attachment"}\n`);
    const body = Buffer.concat([start, ...Array(199).fill(gzipSync(Buffer.alloc(MiB)))]);
    expect((await project.post(body, GZIP)).status).toBe(200);
    await relay.settled();
    expect(await project.issues()).toMatchObject([{ events: 1 }]);
  });
});

onBothDatabases('large envelopes', (kind) => {
  const relay = useRelay(kind, { env: SMALL_HEAP });
  const statsOf = async ({ slug }) =>
    (await relay.api('GET', '/v1/stats', { token: await relay.createToken(['read'], slug) })).json;

  it('an error with a 25 MB attachment is stored, and forwarded whole', async () => {
    const received = [];
    const upstream = await serve((_, response, body) => {
      received.push(parseEnvelope(gunzipSync(body)).items[1].payload);
      response.end('{}');
    });
    const project = await relay.createProject({
      upstreamDsn: `${upstream.url.replace('://', `://${newId()}@`)}/7`,
    });
    const attachment = randomBytes(25_000_000);
    await project.sendItems(['event', errorEvent()], ['attachment', attachment]);
    expect(await project.issues()).toMatchObject([{ events: 1 }]);
    await expect.poll(() => received.length).toBe(1);
    expect(attachment.equals(received[0])).toBe(true);
  });

  it('each of many events is counted once, and the first has the id of the answer', async () => {
    const project = await relay.createProject();
    const sessions = times(60, () => ['session', { sid: newId(), attrs: { release: '1' } }]);
    const id = newId();
    const body = envelopeOf({ event_id: id }, ...sessions, ...times(520, () => ['event', errorEvent()]));
    for (const _ of [1, 2]) expect(await (await project.post(body)).json()).toEqual({ id });
    await relay.settled();
    expect(await project.issues(`query=${id}`)).toMatchObject([{ events: 520 }]);
    expect(await statsOf(project)).toMatchObject({
      items: { event: 1040, session: 120 },
      dropped: { duplicate: 520 },
    });
  });

  it('an event of a million values keeps its exception, and says that it was cut', async () => {
    const project = await relay.createProject();
    await project.send({ modules: Array(1_000_000).fill({}), ...errorEvent() });
    const [{ issueId, exceptionValue }] = await project.issues();
    expect(exceptionValue.value).toBe('cart has no lines');
    expect(JSON.stringify(await relay.get(`/v1/issues/${issueId}/event`))).toContain(
      'cut after 200000 values',
    );
    expect((await statsOf(project)).dropped).toEqual({ over_limit: 1 });
  });

  it('log lines are kept for the first thousand traces of an item', async () => {
    const project = await relay.createProject();
    const traces = times(1001, newId);
    const errorOn = (trace_id) => [
      'event',
      errorEvent({ fingerprint: [trace_id], contexts: { trace: { trace_id } } }),
    ];
    await project.sendItems(
      ['log', { items: traces.map((trace_id) => ({ trace_id, body: 'hello' })) }],
      ...traces.slice(-2).map(errorOn),
    );
    const ids = (await project.issues()).map(({ issueId }) => issueId).sort((a, b) => a - b);
    const pages = await Promise.all(ids.map((id) => relay.get(`/v1/issues/${id}/logs`)));
    expect(pages.map(({ available }) => available !== false)).toEqual([true, false]);
    expect((await statsOf(project)).dropped).toEqual({ over_limit: 1 });
  });

  it('a trace is read only up to its limit in bytes', async () => {
    const project = await relay.createProject();
    const trace_id = newId();
    const lines = () => ['log', { items: times(100, () => ({ trace_id, body: newId().padEnd(8000, 'x') })) }];
    await project.sendItems(...times(8, lines), ['event', errorEvent({ contexts: { trace: { trace_id } } })]);
    const { hydration } = await project.essence();
    expect(hydration.find(({ tool }) => tool === 'hydrate_logs').reason).toBe('500 lines');
  });
});
