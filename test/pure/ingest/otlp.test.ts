import { gunzipSync } from 'node:zlib';
import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { BasicTracerProvider } from '@opentelemetry/sdk-trace-base';
import fc from 'fast-check';
import protobuf from 'protobufjs/minimal.js';
import { expect, it } from 'vitest';
import { parseEnvelope } from '../../../envelope/index.ts';
import { translateOtlp } from '../../../src/ingest/otlp/index.ts';
import { log, logs, span, thrown, traces } from '../../support/otlp.ts';

/** The items that a body becomes, or null. */
async function translate(body, signal = 'traces') {
  const isBytes = body instanceof Uint8Array;
  const headers = { content_type: isBytes ? 'application/x-protobuf' : 'application/json' };
  const result = await translateOtlp(signal, {
    headers,
    payload: isBytes ? body : Buffer.from(JSON.stringify(body)),
  });
  if (!result) return null;
  const items = result.envelopes.flatMap(({ body }) => parseEnvelope(gunzipSync(body)).items);
  const of = (type) =>
    items.filter(({ headers }) => headers.type === type).map(({ payload }) => JSON.parse(payload));
  return { cut: result.cut, events: of('event'), spans: of('span').flatMap(({ items }) => items) };
}

function sdkSpan(attributes) {
  const made = new BasicTracerProvider().getTracer('shop').startSpan('POST /cart', { attributes });
  made.recordException(new TypeError('cart has no lines'));
  made.end();
  return made;
}

const field = (number, bytes) =>
  protobuf.Writer.create()
    .uint32(number * 8 + 2)
    .bytes(bytes)
    .finish();
const inRequest = (spans) => field(1, field(2, spans));

it("reads the SDK's protobuf and its JSON alike", async () => {
  const value = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.boolean(),
    fc.integer(),
    fc.constant(0.25),
    fc.array(fc.integer()),
  );
  await fc.assert(
    fc.asyncProperty(fc.dictionary(fc.stringMatching(/^app\.\w{1,8}$/), value), async (attributes) => {
      const spans = [sdkSpan(attributes)];
      const read = await translate(ProtobufTraceSerializer.serializeRequest(spans));
      expect(read.events).toMatchObject([
        { extra: attributes, exception: { values: [{ type: 'TypeError' }] } },
      ]);
      expect(read).toEqual(
        await translate(JSON.parse(Buffer.from(JsonTraceSerializer.serializeRequest(spans)))),
      );
    }),
    { numRuns: 30 },
  );
});

it('refuses protobuf that is cut anywhere, and survives any that is damaged', async () => {
  const whole = ProtobufTraceSerializer.serializeRequest([sdkSpan({ list: [1, 2] })]);
  const position = fc.integer({ min: 1, max: whole.length - 1 });
  await fc.assert(
    fc.asyncProperty(position, fc.nat(255), async (at, byte) => {
      expect(await translate(whole.subarray(0, at))).toBeNull();
      expect((await translate(whole.with(at, byte)))?.events.length ?? 0).toBeLessThanOrEqual(1);
    }),
    { numRuns: 300 },
  );
});

it('survives JSON with any value in the place of any field', async () => {
  const attributes = { 'http.method': 'GET', 'url.full': '/', 'user.id': '7', ...thrown() };
  const requests = {
    traces: traces([span({ attributes, exceptions: [thrown()], flags: 1, status: { code: 2 } })]),
    logs: logs([log({ span: span(), attributes })]),
  };
  const odd = fc.oneof(fc.jsonValue(), fc.constantFrom({ toString: 1, valueOf: 1 }, [null], '1e999'));
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom('traces', 'logs'),
      fc.integer({ min: 1, max: 80 }),
      odd,
      async (signal, position, value) => {
        let seen = 0;
        const body = JSON.stringify(requests[signal], (_, own) => (seen++ === position ? value : own));
        expect((await translate(JSON.parse(body), signal)).events.length).toBeLessThanOrEqual(1);
      },
    ),
    { numRuns: 400 },
  );
});

it('keeps a span whose attribute is nested very deeply', async () => {
  let value = Buffer.alloc(0);
  for (let depth = 0; depth < 3000; depth++) value = field(5, field(1, value));
  const attribute = field(9, Buffer.concat([field(1, Buffer.from('deep')), field(2, value)]));
  const { spans } = await translate(
    inRequest(field(2, Buffer.concat([attribute, field(5, Buffer.from('kept'))]))),
  );
  expect(spans).toMatchObject([{ name: 'kept' }]);
  expect(JSON.stringify(spans)).toContain('[too deep]');
});

it('ends at its limits, and says so', async () => {
  const emptySpans = await translate(inRequest(Buffer.alloc(2_000_000, Buffer.of(18, 0))));
  expect([emptySpans.spans.length, emptySpans.cut]).toEqual([10_000, true]);

  const exceptions = Array.from({ length: 40 }, (_, n) => thrown({ message: `${n}`, stack: '' }));
  const repeated = await translate(
    traces([span({ attributes: { large: 'x'.repeat(2 ** 20) }, exceptions })]),
  );
  expect([repeated.events.length, repeated.cut]).toEqual([31, true]);
});

it('ends where spans are their own ancestors', async () => {
  const [first, second] = [span({ kind: 1 }), span({ kind: 1 })];
  const ring = [
    { ...first, parentSpanId: second.spanId },
    {
      ...second,
      traceId: first.traceId,
      parentSpanId: first.spanId,
      events: span({ exceptions: [thrown()] }).events,
    },
  ];
  expect((await translate(traces(ring))).events).toHaveLength(1);
});

it("takes Go's wrapped error for the one inside it, and an exception that is recorded twice at once for one", async () => {
  const outer = span({ exceptions: [thrown({ message: 'checkout: no lines', stack: '' })] });
  const inner = span({ parent: outer, exceptions: [thrown({ message: 'no lines', stack: '' })] });
  const { events } = await translate(traces([outer, inner], { 'telemetry.sdk.language': 'go' }));
  expect(events).toMatchObject([{ exception: { values: [{ value: 'no lines' }] } }]);
  expect((await translate(traces([span({ exceptions: [thrown(), thrown()] })]))).events).toHaveLength(1);
});
