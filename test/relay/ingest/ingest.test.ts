import { once } from 'node:events';
import { request } from 'node:http';
import zlib from 'node:zlib';
import zstd from '@foxglove/wasm-zstd';
import { describe, expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { envelopeOf, errorEvent, newId } from '../../support/events.ts';
import { useRelay } from '../../support/relay.ts';

const MiB = 1024 * 1024;
const anError = (headers = {}) => envelopeOf(headers, ['event', errorEvent()]);

describe("Sentry's routes", () => {
  const relay = useRelay();
  const post = (path, body, headers) => fetch(relay.url + path, { method: 'POST', body, headers });

  async function eventsIn(project) {
    await relay.settled();
    return (await project.issues()).reduce((sum, { events }) => sum + events, 0);
  }

  it('take the key from every place that an SDK puts it', async () => {
    const project = await relay.createProject();
    const { id, publicKey, dsn } = project;
    const auth = `sentry sentry_version=7,sentry_key=${publicKey}, sentry_secret=x`;
    const answers = [
      await post(`/api/${id}/envelope/`, anError(), { 'x-sentry-auth': auth }),
      await post(`/api/${id}/envelope`, anError(), { authorization: auth }),
      await post(`//api/${id}/envelope/`, anError(), { authorization: `Basic ${btoa(`${publicKey}:`)}` }),
      await post(`/api/${id}/envelope/?sentry_key=${publicKey}`, anError({ dsn }), { 'x-sentry-auth': auth }),
      await post(`/api/${id}/envelope/`, anError({ dsn })),
      await post('/tunnel', anError({ dsn }), { authorization: `Basic ${btoa('app-user:app-password')}` }),
    ];
    expect(answers.map(({ status }) => status)).toEqual(answers.map(() => 200));
    expect(await eventsIn(project)).toBe(answers.length);
  });

  it('take every encoding and content type, and a chunked body', async () => {
    const project = await relay.createProject();
    await zstd.isLoaded;
    const encodings = {
      gzip: zlib.gzipSync,
      deflate: zlib.deflateSync,
      br: zlib.brotliCompressSync,
      zstd: zstd.compress,
      'UTF-8': Buffer.from,
    };
    for (const [name, encode] of Object.entries(encodings))
      await project.post(encode(anError()), { headers: { 'content-encoding': name } });
    for (const type of ['text/plain', 'application/json', 'multipart/form-data', '', 'not a type'])
      await project.post(anError(), { headers: { 'content-type': type } });

    const chunked = request(`${relay.url}/api/1/envelope/?sentry_key=${project.publicKey}`, {
      method: 'POST',
    });
    for (const byte of anError()) chunked.write(Buffer.of(byte));
    (await once(chunked.end(), 'response'))[0].resume();
    expect(await eventsIn(project)).toBe(11);
  });

  it('answer with the id that the event is stored under', async () => {
    const project = await relay.createProject();
    const [inHeader, inPayload] = [newId(), newId()];
    const ids = [];
    for (const [body, path] of [
      [envelopeOf({ event_id: inHeader }, ['event', errorEvent()])],
      [envelopeOf({}, ['event', errorEvent({ event_id: inPayload })])],
      ['{"message":"no id"}', 'store'],
      [zlib.deflateSync('{"message":"raven"}').toString('base64'), 'store'],
    ]) {
      ids.push((await (await project.post(body, { path })).json()).id);
    }
    await relay.settled();
    expect(ids.slice(0, 2)).toEqual([inHeader, inPayload]);
    for (const id of ids) expect(await project.issues(`query=${id}`)).toHaveLength(1);
  });

  it('read the items after a binary one, and count those that the relay has no use for', async () => {
    const project = await relay.createProject();
    const token = await relay.createToken(['read'], project.slug);
    await project.sendItems(
      ['attachment', Buffer.of(0xff, 10, 0, 10, 0xfe)],
      ['hologram', {}],
      ['event', Buffer.from('{oops')],
      ['event', errorEvent()],
    );
    expect((await project.post('{}\n{"type":"hologram"}\n{}')).status).toBe(200);
    expect(await eventsIn(project)).toBe(1);
    expect((await relay.api('GET', '/v1/stats', { token })).json).toMatchObject({
      items: { attachment: 1, unknown: 2, event: 2 },
      dropped: { invalid: 1 },
      failed: 0,
    });
  });

  it('make issues of security reports, in both formats', async () => {
    const project = await relay.createProject();
    const old = {
      'csp-report': {
        'violated-directive': "script-src 'self'",
        'blocked-uri': 'https://ads.example.com/a.js',
      },
    };
    const modern = [
      {
        type: 'csp-violation',
        body: { effectiveDirective: 'script-src', blockedURL: 'https://ads.example.com/b.js' },
      },
    ];
    for (const report of [old, modern])
      await project.post(JSON.stringify(report), {
        path: 'security',
        headers: { 'content-type': 'application/csp-report' },
      });
    await relay.settled();
    expect(await project.issues()).toMatchObject([
      { events: 2, exceptionValue: { value: 'Blocked script-src from ads.example.com' } },
    ]);
  });

  it('let any page send, and read a refusal', async () => {
    const preflight = await fetch(`${relay.url}/api/1/envelope/`, { method: 'OPTIONS' });
    expect(preflight.headers.get('access-control-allow-headers')).toContain('x-sentry-auth');
    for (const { headers } of [preflight, await post('/tunnel', '')]) {
      expect(headers.get('access-control-allow-origin')).toBe('*');
      expect(headers.get('access-control-expose-headers')).toContain('x-sentry-rate-limits');
    }
  });

  it("refuse with Sentry's status and a reason", async () => {
    const project = await relay.createProject();
    const other = await relay.createProject();
    const mebibyte = zlib.gzipSync(Buffer.alloc(MiB));
    const bomb = Buffer.concat(
      ['{}\n{"type":"attachment"}\n', ...Array(201).fill(null)].map((text) =>
        text ? zlib.gzipSync(text) : mebibyte,
      ),
    );
    const cases = [
      [401, /X-Sentry-Auth/, () => post('/api/1/envelope/', anError())],
      [
        401,
        /different keys/,
        () =>
          project.post(anError(), { headers: { 'x-sentry-auth': `Sentry sentry_key=${other.publicKey}` } }),
      ],
      [
        403,
        /no project has this public key/,
        () => post(`/api/1/envelope/?sentry_key=${newId()}`, anError()),
      ],
      [400, /another key/, () => project.post(anError({ dsn: other.dsn }))],
      [400, /empty request body/, () => project.post('')],
      [400, /not a JSON object/, () => project.post('hello')],
      [400, /not one JSON object/, () => project.post('{"message":', { path: 'store' })],
      [400, /not valid gzip/, () => project.post(anError(), { headers: { 'content-encoding': 'gzip' } })],
      [415, /use gzip/, () => project.post(anError(), { headers: { 'content-encoding': 'lzma' } })],
      [
        413,
        /type event is over/,
        () => project.post(envelopeOf({}, ['event', { message: 'x'.repeat(5 * MiB) }])),
      ],
      [
        413,
        /decompressed body is over/,
        () => project.post(bomb, { headers: { 'content-encoding': 'gzip' } }),
      ],
      [413, /the body is over/, () => project.post(Buffer.alloc(41 * MiB))],
    ];
    for (const [status, reason, send] of cases) {
      const answer = await send();
      expect([answer.status, await answer.text()]).toEqual([status, expect.stringMatching(reason)]);
    }
    expect(await eventsIn(project)).toBe(0);
  });

  it("correct a sender's clock, and keep the distance to its breadcrumbs", async () => {
    const project = await relay.createProject();
    const theirNow = Date.now() - 3 * 3_600_000;
    const event = errorEvent({
      timestamp: theirNow / 1000 - 600,
      breadcrumbs: [{ timestamp: theirNow / 1000 - 602, message: 'x' }],
    });
    await project.post(envelopeOf({ sent_at: new Date(theirNow).toISOString() }, ['event', event]));
    await relay.settled();
    const { blastRadius, breadcrumbs } = await project.essence();
    expect(Math.round((Date.now() - Date.parse(blastRadius.firstSeen)) / 600_000)).toBe(1);
    expect(breadcrumbs[0].relativeMs).toBe(-2000);
  });
});

onBothDatabases('storing', (database) => {
  const relay = useRelay(database);

  it('keeps the text around a NUL, wherever it is', async () => {
    const project = await relay.createProject();
    const text = 'before\0after\ud800';
    await project.sendItems(
      [
        'event',
        errorEvent({
          value: text,
          release: text,
          environment: text,
          tags: { [text]: text },
          user: { id: text },
        }),
      ],
      ['session', { sid: text, attrs: { release: text } }],
    );
    const [{ issueId, exceptionValue }] = await project.issues('query=after');
    expect(exceptionValue.value).toMatch(/^before.after.$/);
    expect(JSON.stringify(await relay.get(`/v1/issues/${issueId}/event`))).toMatch(
      /before.after.: before.after./,
    );
  });

  it.each([{ platform: 'zig' }, { platform: undefined }, { exception: undefined }])(
    'makes an ordinary issue of %j',
    async (fields) => {
      const project = await relay.createProject();
      await project.send(errorEvent(fields));
      expect((await project.essence()).blastRadius.events).toBe(1);
    },
  );

  it('counts a resent event once, and many at once exactly', async () => {
    const project = await relay.createProject();
    const bodies = Array.from({ length: 150 }, (_, n) =>
      envelopeOf({}, ['event', errorEvent({ user: { id: n % 40 } })]),
    );
    await Promise.all([...bodies, ...bodies].map((body) => project.post(body)));
    await relay.settled();
    expect((await project.essence()).blastRadius).toMatchObject({ events: 150, usersAffected: 40 });
  });
});

describe('past its limits', () => {
  const relay = useRelay('sqlite', { flags: ['--rate-limit', '3'] });
  const cramped = useRelay('sqlite', { flags: ['--max-inbox', '1'] });
  const small = useRelay('sqlite', { flags: ['--max-size', '8MiB'] });

  it('a burst waits for room, and is all taken, where it would make the inbox outgrow --max-size', async () => {
    const project = await small.createProject();
    const large = () => errorEvent({ extra: { rows: Array(25).fill('x'.repeat(8000)) } });
    let most = 0;
    for (let round = 0; round < 20; round++) {
      const answers = await Promise.all([1, 2].map(() => project.post(envelopeOf({}, ['event', large()]))));
      expect(answers.map(({ status }) => status)).toEqual([200, 200]);
      most = Math.max(most, (await small.get('/v1/stats')).inbox.bytes);
    }
    // The limit is 1 MiB, to which the envelopes in flight can add. All of them together are 8 MB.
    expect(most).toBeLessThan(2 * 2 ** 20);
  });

  it("a project gets Sentry's rate-limit headers, and the others go on", async () => {
    const [noisy, quiet] = [await relay.createProject(), await relay.createProject()];
    await noisy.send(errorEvent(), errorEvent(), errorEvent());
    const { status, headers } = await noisy.post(anError());
    expect([status, headers.get('x-sentry-rate-limits')]).toEqual([
      429,
      `${headers.get('retry-after')}::project:rate_limited`,
    ]);
    expect((await quiet.post(anError())).status).toBe(200);
  });

  it('a full inbox refuses the project that filled it, until it has drained', async () => {
    const project = await cramped.createProject();
    const answers = await Promise.all(Array.from({ length: 20 }, () => project.post(anError())));
    expect(answers.map(({ headers }) => headers.get('x-sentry-rate-limits'))).toContain(
      '10::project:inbox_full',
    );
    await expect.poll(async () => (await project.post(anError())).status).toBe(200);
  });
});
