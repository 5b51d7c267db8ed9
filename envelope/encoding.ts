import type { Transform } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import zlib from 'node:zlib';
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
const INLINE_BLOCKS = 16;
/** How much is handed on at once. */
const CHUNK_BYTES = 128 * 1024;

interface Codec {
  inline(body: Buffer, options: { maxOutputLength: number }): Buffer;
  stream(options: { chunkSize: number }): Transform;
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
  const small = decompressSmall(body, encoding, Math.min(limit, INLINE_BYTES));
  if (small) return small;

  let size = 0;
  for await (const chunk of inflate(body, encoding, limit)) size += chunk.length;
  if (encoding === 'identity') return body;
  const output = Buffer.allocUnsafe(size);
  let filled = 0;
  for await (const chunk of inflate(body, encoding, limit)) {
    output.set(chunk, filled);
    filled += chunk.length;
  }
  return output;
}

/** Decompresses at once, or gives null where that would make more than `most` bytes. */
export function decompressSmall(body: Buffer, encoding: Encoding, most: number): Buffer | null {
  if (body.length === 0) return body;
  if (encoding === 'identity') return body.length > most ? null : body;
  if (body.length > most) return null;
  try {
    if (encoding !== 'zstd') return codecOf(body, encoding).inline(body, { maxOutputLength: most });
    const blocks: Uint8Array[] = [];
    let size = 0;
    for (const block of unzstd(body)) {
      size += block.length;
      if (blocks.push(block) > INLINE_BLOCKS || size > most) return null;
    }
    return Buffer.concat(blocks);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return null;
    throw unreadable(error, encoding);
  }
}

/** Decompresses a little at a time, letting other work run in between. Throws once past `limit` bytes. */
export async function* inflate(body: Buffer, encoding: Encoding, limit: number): AsyncGenerator<Uint8Array> {
  let size = 0;
  try {
    for await (const chunk of expand(body, encoding)) {
      size += chunk.length;
      if (size > limit) throw tooLarge('the decompressed body', limit);
      yield chunk;
      await setImmediate();
    }
  } catch (error) {
    throw unreadable(error, encoding);
  }
}

function expand(body: Buffer, encoding: Encoding): Iterable<Uint8Array> | AsyncIterable<Uint8Array> {
  if (encoding === 'zstd') return unzstd(body);
  if (encoding !== 'identity') return codecOf(body, encoding).stream({ chunkSize: CHUNK_BYTES }).end(body);
  return Array.from({ length: Math.ceil(body.length / CHUNK_BYTES) }, (_, index) =>
    body.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES),
  );
}

function codecOf(body: Buffer, encoding: 'gzip' | 'deflate' | 'br'): Codec {
  return CODECS[encoding === 'deflate' && !hasZlibHeader(body) ? 'rawDeflate' : encoding];
}

function unreadable(error: unknown, encoding: Encoding): EnvelopeError {
  return error instanceof EnvelopeError
    ? error
    : new EnvelopeError(400, 'failed to read request body', `it is not valid ${encoding} data`);
}

function hasZlibHeader(body: Buffer): boolean {
  return body.length > 1 && (body.readUInt8(0) & 0x0f) === 8 && body.readUInt16BE(0) % 31 === 0;
}
