import zlib from 'node:zlib';
import zstd from '@foxglove/wasm-zstd';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  cutJson,
  decompress,
  inflate,
  parseEnvelope,
  skimJson,
  streamEnvelope,
} from '../../../envelope/index.ts';

const bytesOf = (value) => Buffer.from(JSON.stringify(value));

async function streamed(bytes, step, keepBytes = () => Infinity) {
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += step) yield bytes.subarray(at, at + step);
  }
  const { headers, items } = await streamEnvelope(chunks(), keepBytes);
  const read = [];
  for await (const item of items) read.push(item);
  return { headers, items: read };
}

describe('an envelope in chunks', () => {
  it('gives the same items or the same refusal as the whole, wherever the chunks end', async () => {
    const part = fc.constantFrom(
      '{"type":"a"}\n',
      '{"type":"a","length":2}\n',
      '{"type":"a","length":0}',
      'ab',
      '\n',
      ' ',
      '{}',
    );
    const outcome = (read) =>
      Promise.resolve()
        .then(read)
        .catch(({ reason }) => reason);
    await fc.assert(
      fc.asyncProperty(fc.array(part), fc.integer({ min: 1, max: 30 }), async (parts, step) => {
        const bytes = Buffer.from(`{}\n${parts.join('')}`);
        expect(await outcome(() => streamed(bytes, step))).toEqual(await outcome(() => parseEnvelope(bytes)));
      }),
      { numRuns: 1000 },
    );
  });

  it('passes over a payload that is not wanted, and refuses one over its limit', async () => {
    const bytes = Buffer.from('{}\n{"type":"attachment"}\n0123456789\n{"type":"event"}\n{"a":1}');
    const { items } = await streamed(bytes, 4, (type) => (type === 'event' ? 7 : null));
    expect(items.map(({ payload }) => String(payload))).toEqual(['', '{"a":1}']);
    await expect(streamed(bytes, 4, () => 7)).rejects.toMatchObject({ status: 413 });
  });

  it.each([
    ['gzip', zlib.gzipSync],
    ['zstd', (bytes) => zstd.compress(bytes)],
  ])('comes out of %s a little at a time', async (encoding, compress) => {
    await zstd.isLoaded;
    const sizes = [];
    for await (const chunk of inflate(compress(Buffer.alloc(3 << 20)), encoding, Infinity))
      sizes.push(chunk.length);
    expect([Math.max(...sizes), sizes.reduce((a, b) => a + b)]).toEqual([128 << 10, 3 << 20]);
  });

  it('is refused where a zstd frame asks for a window of a gigabyte', async () => {
    const frame = Buffer.from('28b52ffd00a0010000', 'hex');
    await expect(decompress(frame, 'zstd', 100)).rejects.toMatchObject({ status: 413 });
  });
});

describe('skimming JSON', () => {
  const object = fc.dictionary(fc.string(), fc.jsonValue());

  it('finds a top-level field, and never one of the same name further in', () => {
    fc.assert(
      fc.property(object, fc.string({ maxLength: 30 }), fc.constantFrom(0, 2), (rest, id, indent) => {
        const text = JSON.stringify(
          { before: { id: 'no' }, ...rest, id, after: ['id', { id: 'no' }] },
          null,
          indent,
        );
        expect(skimJson(Buffer.from(text), 'id')).toEqual({ kind: 'object', field: id });
      }),
    );
  });

  it('takes the structures that JSON.parse takes, and no others', () => {
    const token = fc.constantFrom('{', '}', '[', ']', ',', ':', '"a"', '"a":', '1 ', 'null ');
    const parses = (text) =>
      Promise.resolve(text)
        .then(JSON.parse)
        .then(
          (value) => value instanceof Object,
          () => false,
        );
    return fc.assert(
      fc.asyncProperty(fc.array(token, { maxLength: 6, size: 'max' }), async (tokens) => {
        for (const text of [`{${tokens.join('')}}`, `[${tokens.join('')}]`, tokens.join('')])
          expect(skimJson(Buffer.from(text)) !== null, text).toBe(await parses(text));
      }),
      { numRuns: 3000 },
    );
  });

  it('cuts any document to one that still parses, within twice its budget', () => {
    const count = (value) =>
      value instanceof Object ? Object.values(value).reduce((sum, entry) => sum + count(entry), 1) : 1;
    fc.assert(
      fc.property(
        fc.oneof(object, fc.array(fc.jsonValue())),
        fc.integer({ min: 1, max: 12 }),
        (value, most) => {
          expect(count(JSON.parse(Buffer.from(cutJson(bytesOf(value), most))))).toBeLessThanOrEqual(
            2 * most + 3,
          );
        },
      ),
      { numRuns: 1000 },
    );
  });

  it('leaves the fields after a huge one whole, and a document within the budget untouched', () => {
    const bytes = bytesOf({
      extra: { list: Array(5000).fill({}) },
      exception: { values: [{ type: 'a,[' }] },
    });
    const cut = JSON.parse(Buffer.from(cutJson(bytes, 1000)));
    expect([cut.extra.list.length < 1000, cut.exception]).toEqual([true, { values: [{ type: 'a,[' }] }]);
    expect(cutJson(bytes, 11_000)).toBe(bytes);
  });
});
