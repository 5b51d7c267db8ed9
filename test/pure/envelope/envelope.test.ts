import zlib from 'node:zlib';
import zstd from '@foxglove/wasm-zstd';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  decompress,
  EnvelopeError,
  formatDsn,
  parseDsn,
  parseEnvelope,
  readJson,
  serializeEnvelope,
} from '../../../envelope/index.ts';

const parse = (text) =>
  parseEnvelope(Buffer.from(text)).items.map(({ headers, payload }) => [
    headers.type,
    Buffer.from(payload).toString(),
  ]);

function refusalOf(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
}

describe('parsing an envelope', () => {
  it.each([
    ['a header alone', '{}', []],
    ['an item with no length or last newline', '{}\n{"type":"a"}\nxy', [['a', 'xy']]],
    [
      'a sized item that holds newlines',
      '{}\n{"type":"a","length":3}\nx\ny\n{"type":"b"}\nz\n',
      [
        ['a', 'x\ny'],
        ['b', 'z'],
      ],
    ],
    [
      'a length of 0',
      '{}\n{"type":"a","length":0}\n\n{"type":"b"}\nz',
      [
        ['a', ''],
        ['b', 'z'],
      ],
    ],
    ['an item header at the very end', '{}\n{"type":"a"}', [['a', '']]],
    ['a carriage return as data', '{}\n{"type":"a"}\nx\r\n', [['a', 'x\r']]],
    ['whitespace after the last newline', '{}\n{"type":"a"}\nx\n \n\n', [['a', 'x']]],
  ])('reads %s', (_, text, items) => {
    expect(parse(text)).toEqual(items);
  });

  it.each([
    ['', /empty request body/],
    ['[]', /envelope header is not a JSON object/],
    ['{}\n{"length":1}\nx', /item 1 has no type/],
    ['{}\n{"type":"a","length":9}\nx', /shorter than its length of 9/],
    ['{}\n{"type":"a","length":1}\nxy', /not followed by a newline/],
    ['{}\n{"type":"a","length":-1}\nx', /not a whole number/],
    [`{"a":${'['.repeat(5000)}${']'.repeat(5000)}}`, /nested too deeply/],
    [`{}${'\n{"type":"a"}\nx'.repeat(10_001)}`, /over 10000 items/],
  ])('says what is wrong with malformed input %#', (text, reason) => {
    const error = refusalOf(() => parse(text));
    expect(`${error.message}: ${error.reason}`).toMatch(reason);
  });

  it('undoes serializing', () => {
    const headers = fc.dictionary(fc.string(), fc.oneof(fc.string({ unit: 'binary' }), fc.nat()), {
      noNullPrototype: true,
    });
    const item = fc.record({
      headers: fc.tuple(headers, fc.string()).map(([rest, type]) => ({ ...rest, type })),
      payload: fc.uint8Array(),
    });
    fc.assert(
      fc.property(headers, fc.array(item), (headers, items) => {
        const parsed = parseEnvelope(serializeEnvelope({ headers, items }));
        expect(parsed.headers).toEqual(headers);
        expect(parsed.items).toEqual(
          items.map(({ headers, payload }) => ({
            headers: { ...headers, length: payload.length },
            payload: Buffer.from(payload),
          })),
        );
      }),
    );
  });

  it('answers any bytes with an envelope or a refusal', () => {
    const pieces = fc.constantFrom(
      '{}',
      '\n',
      '\r',
      '{"type":"a"}',
      '{"type":"a","length":2}',
      '{"type":1}',
      '{"length":1e99,"type":""}',
      'null',
    );
    const bytes = fc
      .array(fc.oneof(pieces, pieces, fc.uint8Array()))
      .map((parts) => Buffer.concat(parts.map((part) => Buffer.from(part))));
    fc.assert(
      fc.property(bytes, (body) => {
        const error = refusalOf(() => parseEnvelope(body));
        return error === undefined || error instanceof EnvelopeError;
      }),
      { numRuns: 2000 },
    );
  });
});

describe('decompressing', async () => {
  await zstd.isLoaded;
  const codecs = [
    ['gzip', zlib.gzipSync],
    ['deflate', zlib.deflateSync],
    ['deflate', zlib.deflateRawSync],
    [
      'br',
      (bytes) => zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } }),
    ],
    ['zstd', (bytes) => zstd.compress(bytes)],
  ];
  const large = Buffer.from('an envelope, '.repeat(200_000));

  it.each(codecs)('reads %s up to its limit and not a byte more', async (encoding, compress) => {
    for (const bytes of [large.subarray(0, 100), large]) {
      expect((await decompress(compress(bytes), encoding, bytes.length)).equals(bytes)).toBe(true);
      await expect(decompress(compress(bytes), encoding, bytes.length - 1)).rejects.toMatchObject({
        status: 413,
      });
    }
  });

  it.each(codecs)('tells cut-off %s from too much of it', async (encoding, compress) => {
    const cut = compress(large).subarray(0, 20);
    await expect(decompress(cut, encoding, 2 ** 27)).rejects.toMatchObject({ status: 400 });
  });
});

it("reads Python's bare NaN as null, and leaves the word alone in a string", () => {
  expect(readJson(Buffer.from('{"a":NaN,"b":[-Infinity],"c":"NaN \\" NaN"}'))).toEqual({
    a: null,
    b: [null],
    c: 'NaN " NaN',
  });
});

it('reads a DSN with a secret and a path prefix, and nothing that is not a DSN', () => {
  expect(formatDsn(parseDsn('https://abc:secret@sentry.example.com:9000/a/b/42'))).toBe(
    'https://abc@sentry.example.com:9000/a/b/42',
  );
  for (const text of [
    '',
    'abc',
    'https://sentry.example.com/42',
    'ftp://abc@example.com/1',
    'https://abc@example.com/shop',
  ]) {
    expect(parseDsn(text)).toBeNull();
  }
});
