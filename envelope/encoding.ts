import type { Transform } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import zlib from 'node:zlib';
import pLimit from 'p-limit';
import { EnvelopeError, tooLarge } from './error.ts';
import { unzstd } from './zstd.ts';

export type Encoding = 'identity' | 'gzip' | 'deflate' | 'br' | 'zstd';

const ENCODINGS = new Map<string, Encoding>([
  ['', 'identity'],
  ['identity', 'identity'],
  // Old Android SDKs put the charset in Content-Encoding.
  ['utf-8', 'identity'],
  ['gzip', 'gzip'],
  ['x-gzip', 'gzip'],
  ['deflate', 'deflate'],
  ['br', 'br'],
  ['zstd', 'zstd'],
]);

/** Up to this size, inflating in place is quicker than a trip to the thread pool. */
const INLINE_BYTES = 1024 * 1024;

/** Keeps memory at one large body, however many arrive together. */
const oneAtATime = pLimit(1);

interface Codec {
  inline(body: Buffer, options: { maxOutputLength: number }): Buffer;
  stream(): Transform;
}

const CODECS = {
  gzip: { inline: zlib.gunzipSync, stream: zlib.createGunzip },
  deflate: { inline: zlib.inflateSync, stream: zlib.createInflate },
  rawDeflate: { inline: zlib.inflateRawSync, stream: zlib.createInflateRaw },
  br: { inline: zlib.brotliDecompressSync, stream: zlib.createBrotliDecompress },
} satisfies Record<string, Codec>;

/** Reads a `Content-Encoding` header. */
export function parseEncoding(header = ''): Encoding {
  const encoding = ENCODINGS.get(header.trim().toLowerCase());
  if (encoding) return encoding;
  throw new EnvelopeError(415, 'unsupported content encoding', 'use gzip, deflate, br, zstd or none');
}

/** Decompresses a body of at most `limit` bytes. A bomb is refused without being held in memory. */
export async function decompress(body: Buffer, encoding: Encoding, limit: number): Promise<Buffer> {
  const output = await expand(body, encoding, limit).catch(() => {
    throw new EnvelopeError(400, 'failed to read request body', `it is not valid ${encoding} data`);
  });
  if (!output || output.length > limit) throw tooLarge('the decompressed body', limit);
  return output;
}

async function expand(body: Buffer, encoding: Encoding, limit: number): Promise<Buffer | null> {
  if (encoding === 'identity' || body.length === 0) return body;
  if (encoding === 'zstd') return unzstd(body, limit);

  const codec: Codec = CODECS[encoding === 'deflate' && !hasZlibHeader(body) ? 'rawDeflate' : encoding];
  try {
    return codec.inline(body, { maxOutputLength: INLINE_BYTES });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return oneAtATime(() => expandLarge(body, codec, limit));
  }
}

/** Measures first, discarding the output, so that only a body within the limit is ever held. */
async function expandLarge(body: Buffer, codec: Codec, limit: number): Promise<Buffer | null> {
  let size = 0;
  for await (const chunk of codec.stream().end(body)) {
    size += (chunk as Buffer).length;
    if (size > limit) return null;
  }
  return buffer(codec.stream().end(body));
}

function hasZlibHeader(body: Buffer): boolean {
  return body.length > 1 && (body.readUInt8(0) & 0x0f) === 8 && body.readUInt16BE(0) % 31 === 0;
}
