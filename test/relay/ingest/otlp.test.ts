import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { SDKS } from '../../../src/web/snippets.ts';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent, newId } from '../../support/events.ts';
import { createRepository } from '../../support/git.ts';
import { serve } from '../../support/http.ts';
import { otelPython } from '../../support/optional.ts';
import { log, logs, STACK, span, thrown, traces } from '../../support/otlp.ts';
import { ROOT } from '../../support/paths.ts';
import { run, useRelay } from '../../support/relay.ts';

const PROTOBUF = 'application/x-protobuf';

/** A project with ways to send OTLP to it. */
async function createService(relay, settings) {
  const project = await relay.createProject(settings);
  const post = (signal, body, headers) =>
    fetch(`${relay.url}/api/${project.id}/integration/otlp/v1/${signal}`, {
      method: 'POST',
      body,
      headers: {
        'x-sentry-auth': `sentry sentry_key=${project.publicKey}`,
        'content-type': 'application/json',
        ...headers,
      },
    });
  /** Sends each request, or a Sentry SDK's event, once the one before it has been recorded. */
  async function report(...requests) {
    for (const request of requests) {
      if (request.event_id) await project.send(request);
      else
        expect((await post(request.resourceLogs ? 'logs' : 'traces', JSON.stringify(request))).status).toBe(
          200,
        );
      await relay.settled();
    }
  }
  const counts = async () => (await project.issues()).map(({ events }) => events);
  const part = async (name) =>
    relay.get(`/v1/issues/${(await project.issues())[0].issueId}/${name}?format=text`);
  return { ...project, post, report, counts, part };
}

describe("a service with OpenTelemetry's own SDK and the set-up page's two variables", () => {
  // Long enough for the spans of a service that sends its logs first.
  const relay = useRelay('sqlite', { flags: ['--timings', 'otlpWait=1s'] });

  it.for([
    [
      'JavaScript, in batches of protobuf',
      process.execPath,
      'otel-shop.mjs',
      'protobuf',
      'return cart.lines.length;',
    ],
    [
      'JavaScript, span by span as JSON',
      process.execPath,
      'otel-shop.mjs',
      'json',
      'return cart.lines.length;',
    ],
    ['Python', otelPython, 'otel-shop.py', 'protobuf', 'raise EmptyCart('],
  ])('gets one issue from %s', async ([, program, file, format, failingLine], { skip }) => {
    skip(!program);
    const repository = createRepository({
      [`src/${file}`]: readFileSync(join(ROOT, 'test/fixtures/apps', file), 'utf8'),
    });
    symlinkSync(join(ROOT, 'node_modules'), join(repository.path, 'node_modules'));
    const app = join(repository.path, 'src', file);
    const service = await createService(relay, { repo: repository.path });
    const variables = SDKS.find(({ name }) => name === 'OpenTelemetry').write(service.dsn);
    const { status, stderr } = await run(
      'sh',
      ['-c', `${variables}\nexec "$@"`, 'sh', program, app, format],
      {
        env: { OTEL_EXPORTER_OTLP_COMPRESSION: format === 'json' ? 'none' : 'gzip' },
      },
    );
    expect(status, stderr).toBe(0);
    await relay.settled();

    expect((await service.essence()).blastRadius).toMatchObject({ events: 3, usersAffected: 2 });
    const essence = await service.essence('format=text');
    expect(essence).toContain(failingLine);
    expect(
      await service.issues(
        'query=release:2.1.0 environment:eu service:cart user:bob transaction:"POST /cart/:id"',
      ),
    ).toHaveLength(1);
    expect(await service.part('trace')).toMatch(/depth 0.*http\.server POST.*depth 1.*price the cart/s);
    expect(await service.part('logs')).toContain('loading the cart');

    const { token } = await relay.ok('POST', '/v1/tokens', { scopes: ['read'], strict: true });
    const [{ issueId }] = await service.issues();
    expect((await relay.api('GET', `/v1/issues/${issueId}/essence?format=text`, { token })).text).toContain(
      failingLine,
    );
  });
});

onBothDatabases('one failure counts once', (kind) => {
  const relay = useRelay(kind, { flags: ['--timings', 'otlpWait=1ms'] });
  const exceptions = [thrown()];
  const inSdk = ({ traceId, spanId }) =>
    errorEvent({ contexts: { trace: { trace_id: traceId, span_id: spanId } } });

  it('whichever of its reports arrives first, and when each is sent again', async () => {
    const service = await createService(relay);
    for (let first = 0; first < 4; first++) {
      const root = span({ exceptions });
      const between = span({ parent: root });
      const inner = span({ parent: between, exceptions });
      const reports = [
        traces([inner, between]),
        logs([between, root].map((span) => log({ span, attributes: thrown() }))),
        traces([root]),
        inSdk(root),
      ];
      await service.report(traces([between]), ...reports.slice(first), ...reports);
      expect((await service.counts()).reduce((sum, count) => sum + count)).toBe(first + 1);
    }
  });

  it('where a log has no trace, and an SDK keeps traces of its own', async () => {
    const service = await createService(relay);
    const at = Date.now();
    const twice = (make) => [make(), make()];
    await service.report(
      ...twice(() => ({ ...inSdk(span()), timestamp: at / 1000 })),
      logs(twice(() => log({ at, attributes: thrown() }))),
      traces(twice(() => span({ at, exceptions }))),
    );
    expect(await service.counts()).toEqual([2]);
    await service.report(logs([log({ at: at - 10_000, attributes: thrown() })]));
    expect((await service.counts()).reduce((sum, count) => sum + count)).toBe(3);
  });

  it.each(['together', 'outer first', 'inner first'])(
    'and two attempts count twice, with their spans sent %s',
    async (order) => {
      const service = await createService(relay);
      const root = span({ exceptions });
      const spans = [root, span({ parent: root, exceptions }), span({ parent: root, exceptions })];
      if (order === 'inner first') spans.reverse();
      await service.report(...(order === 'together' ? [traces(spans)] : spans.map((one) => traces([one]))));
      expect(await service.counts()).toEqual([2]);
    },
  );
});

describe('OTLP', () => {
  const relay = useRelay('sqlite', { flags: ['--timings', 'otlpWait=1ms'] });

  it('counts a wrapper with its cause, and keeps apart what only shares a message', async () => {
    const service = await createService(relay);
    const stack = `Error: checkout failed\n    at pay (/srv/shop/src/pay.js:5:3)\ncaused by: ${STACK}`;
    const wrapping = span({ exceptions: [thrown({ type: 'Error', message: 'checkout failed', stack })] });
    await service.report(traces([span({ parent: wrapping, exceptions: [thrown()] }), wrapping]));
    expect(await service.counts()).toEqual([1]);

    const elsewhere = span({
      exceptions: [thrown({ stack: STACK.replace('total', 'tax').replace(':31', ':7') })],
    });
    await service.report(traces([span({ parent: elsewhere, exceptions: [thrown()] }), elsewhere]));
    expect(await service.counts()).toEqual([1, 1, 1]);
  });

  it("shows a back end's spans and logs in the trace of a browser's error, scrubbed, and makes no issue of them", async () => {
    const service = await createService(relay);
    const page = span();
    const server = span({
      parent: page,
      kind: 2,
      name: 'GET /rates',
      status: { code: 2 },
      attributes: { 'http.method': 'GET', password: 'hunter2' },
    });
    const query = span({
      parent: server,
      kind: 3,
      attributes: { 'db.system': 'postgresql', 'db.statement': 'select * from rates' },
    });
    await service.report(traces([server, query]), logs([log({ span: server })]));
    expect(await service.counts()).toEqual([]);

    await service.report(
      errorEvent({
        platform: 'javascript',
        contexts: { trace: { trace_id: page.traceId, span_id: page.spanId } },
      }),
    );
    const trace = await service.part('trace');
    expect(trace).toMatch(/http\.server GET \/rates.*password.*db select \* from rates/s);
    expect(trace).not.toContain('hunter2');
    expect(await service.part('logs')).toContain('request failed');
  });

  it('names a JavaScript error for its class, where the type that was sent is its code', async () => {
    const service = await createService(relay);
    await service.report(traces([span({ exceptions: [thrown({ type: 'ENOENT' })] })]));
    expect(await service.issues('query=error.code:ENOENT')).toMatchObject([
      { title: expect.stringMatching(/^TypeError/) },
    ]);
  });

  it('makes an issue of an exception whose stack cannot be parsed, which says so', async () => {
    const service = await createService(relay);
    await service.report(traces([span({ exceptions: [thrown({ stack: '0: cart::total\n1: main' })] })]));
    expect(await service.issues('query=stack:unparsed')).toMatchObject([
      { title: expect.stringMatching(/^TypeError/) },
    ]);
    expect(await service.part('event')).toMatch(/could not be parsed/);
    expect(await service.essence('format=text')).toContain("unparsed_stack='0: cart::total");
  });

  it('keeps every exception of a batch that is larger than one envelope', async () => {
    const service = await createService(relay);
    await service.report(
      traces(Array.from({ length: 1100 }, (_, n) => span({ exceptions: n % 10 === 9 ? [thrown()] : [] }))),
    );
    expect(await service.counts()).toEqual([110]);
  });

  it('forwards a body byte for byte, and reports one that it cannot decode', async () => {
    const seen = [];
    const { url } = await serve(({ url, headers }, response, body) => {
      seen.push({ url, type: headers['content-type'], encoding: headers['content-encoding'], body });
      response.end();
    });
    const service = await createService(relay, { upstreamDsn: `${url.replace('//', `//${newId()}@`)}/4242` });
    const [good, bad] = [JSON.stringify(traces([span({ exceptions: [thrown()] })])), 'not protobuf'].map(
      (text) => gzipSync(text),
    );
    await service.post('traces', good, { 'content-encoding': 'gzip' });
    await service.post('logs/', bad, { 'content-encoding': 'gzip', 'content-type': PROTOBUF });
    await relay.settled();

    await expect
      .poll(() => seen.toSorted((a, b) => a.type.localeCompare(b.type)))
      .toEqual([
        {
          url: '/api/4242/integration/otlp/v1/traces',
          type: 'application/json',
          encoding: 'gzip',
          body: good,
        },
        { url: '/api/4242/integration/otlp/v1/logs', type: PROTOBUF, encoding: 'gzip', body: bad },
      ]);
    expect(await service.counts()).toEqual([1]);
    const { checks } = await relay.get(`/v1/projects/${service.slug}/health`);
    expect(checks.find(({ name }) => name === 'opentelemetry')).toMatchObject({
      ok: false,
      message: expect.stringContaining('1 of 2'),
    });
  });

  it.each([
    [200, {}, undefined, ''],
    [400, { 'content-encoding': 'gzip' }, 3, 'not gzip'],
    [401, { 'x-sentry-auth': '' }, 16, ''],
    [403, { 'x-sentry-auth': 'sentry sentry_key=0' }, 7, ''],
    [413, { 'content-encoding': 'gzip' }, 8, gzipSync(Buffer.alloc(17 * 2 ** 20))],
  ])('answers %i in the form of the request', async (status, headers, code, body) => {
    const service = await createService(relay);
    const json = await service.post('traces', body, headers);
    const { code: stated, message = '' } = await json.json();
    expect([json.status, stated]).toEqual([status, code]);

    const binary = await service.post('traces', body, { ...headers, 'content-type': PROTOBUF });
    const bytes = Buffer.from(await binary.arrayBuffer());
    expect([binary.status, binary.headers.get('content-type')]).toEqual([status, PROTOBUF]);
    expect([...bytes.subarray(0, 3)]).toEqual(code ? [8, code, 18] : []);
    expect(bytes.toString().endsWith(message)).toBe(true);
  });

  it('refuses another content type', async () => {
    const service = await createService(relay);
    const answer = await service.post('traces', '{}', { 'content-type': 'text/plain' });
    expect([answer.status, (await answer.json()).message]).toEqual([415, expect.stringContaining(PROTOBUF)]);
  });
});

describe('a project that is over its limit', () => {
  const relay = useRelay('sqlite', { flags: ['--rate-limit', '1'] });

  it('tells an exporter when to try again', async () => {
    const service = await createService(relay);
    await service.post('logs', '{}');
    const answer = await service.post('logs', '{}');
    expect([answer.status, (await answer.json()).code]).toEqual([429, 8]);
    expect(Number(answer.headers.get('retry-after'))).toBeGreaterThan(0);
  });
});
