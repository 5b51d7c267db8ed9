import { hash } from 'node:crypto';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

/** As small as deflate's fastest level makes an event, in half the time. */
const FAST = { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 16 };

/** A document as stored: compressed JSON. */
export function pack(document: unknown): Buffer {
  return packJson(JSON.stringify(document));
}

export function packJson(json: string): Buffer {
  // The result is a view of the chunk that it was written to, so a chunk of the usual size would be mostly waste.
  return brotliCompressSync(json, {
    params: FAST,
    chunkSize: constants.Z_MIN_CHUNK + Math.ceil(json.length * 0.6),
  });
}

export function unpack<T>(blob: Uint8Array): T {
  return JSON.parse(brotliDecompressSync(blob).toString()) as T;
}

/** A short key for content. At 132 bits, a sender cannot make two collide. */
export function digest(content: string | Uint8Array): string {
  return hash('sha256', content, 'base64url').slice(0, 22);
}

/** Like `unpack`, with the size of the JSON. Nothing where that is over `most` bytes. */
export function unpackWithin<T>(blob: Uint8Array, most: number): { document: T; bytes: number } | undefined {
  try {
    const json = brotliDecompressSync(blob, { maxOutputLength: most });
    return { document: JSON.parse(json.toString()) as T, bytes: json.length };
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
