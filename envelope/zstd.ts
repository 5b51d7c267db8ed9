import { createRequire } from 'node:module';

interface Zstd {
  isLoaded: Promise<void>;
  decompress(source: Uint8Array, capacity: number): Buffer;
}

const MAGIC = 0xfd2fb528;
const MAX_BLOCK_BYTES = 128 * 1024;
const RLE = 1;
const COMPRESSED = 2;

/** Decompresses zstd frames, or gives null when they hold more than `limit` bytes. Throws on corrupt input. */
export async function unzstd(body: Buffer, limit: number): Promise<Buffer | null> {
  const { least, most } = measure(body);
  if (least > limit) return null;

  const zstd = createRequire(import.meta.url)('@foxglove/wasm-zstd') as Zstd;
  await zstd.isLoaded;
  try {
    return zstd.decompress(body, Math.min(most, limit));
  } catch (error) {
    if (most > limit) return null;
    throw error;
  }
}

/**
 * Bounds the output from the block headers (RFC 8878, section 3.1). The decoder wants its output allocated
 * up front and fails alike on "corrupt" and "too large", so this both sizes the buffer and tells the two apart.
 */
function measure(body: Buffer): { least: number; most: number } {
  let least = 0;
  let most = 0;
  let position = 0;
  while (position < body.length) {
    if (body.readUInt32LE(position) !== MAGIC) throw new Error('not a zstd frame');
    const descriptor = body.readUInt8(position + 4);
    const singleSegment = (descriptor >> 5) & 1;
    const dictionaryBytes = (1 << (descriptor & 3)) >> 1;
    const sizeBytes = descriptor >> 6 ? 1 << (descriptor >> 6) : singleSegment;
    position += 6 - singleSegment + dictionaryBytes + sizeBytes;

    for (let last = 0; !last; ) {
      const header = body.readUIntLE(position, 3);
      const type = (header >> 1) & 3;
      const size = header >> 3;
      last = header & 1;
      least += type === COMPRESSED ? 0 : size;
      most += type === COMPRESSED ? MAX_BLOCK_BYTES : size;
      position += 3 + (type === RLE ? 1 : size);
    }
    if (descriptor & 4) position += 4;
  }
  return { least, most };
}
