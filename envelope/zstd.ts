import { Decompress } from 'fzstd';
import { EnvelopeError, tooLarge } from './error.ts';

const MAGIC = 0xfd2fb528;
const RLE = 1;
/** The most that a sender over HTTP may ask for (RFC 9659). */
const MAX_WINDOW_BYTES = 8 * 1024 * 1024;
/** Each costs a copy of the window, however little it holds. Full ones would make a gigabyte. */
const MAX_BLOCKS = 8192;

/** Decompresses zstd frames a block at a time, so that little input never becomes much output at once. */
export function* unzstd(body: Buffer): Generator<Uint8Array> {
  const output: Uint8Array[] = [];
  const decoder = new Decompress((chunk) => void output.push(chunk));
  let start = 0;
  let blocks = 0;
  for (const end of blockEnds(body)) {
    if (++blocks > MAX_BLOCKS)
      throw new EnvelopeError(413, 'request too large', `the body has over ${MAX_BLOCKS} zstd blocks`);
    decoder.push(body.subarray(start, end), end >= body.length);
    yield* output.splice(0);
    start = end;
  }
}

/** Walks the frame and block headers (RFC 8878, section 3.1). Throws on what is not zstd. */
function* blockEnds(body: Buffer): Generator<number> {
  for (let position = 0; position < body.length; ) {
    if (body.readUInt32LE(position) !== MAGIC) throw new Error('not a zstd frame');
    const descriptor = body.readUInt8(position + 4);
    const singleSegment = (descriptor >> 5) & 1;
    const dictionaryBytes = (1 << (descriptor & 3)) >> 1;
    const sizeBytes = descriptor >> 6 ? 1 << (descriptor >> 6) : singleSegment;
    const sizeAt = position + 6 - singleSegment + dictionaryBytes;
    const window = singleSegment
      ? body.readUIntLE(sizeAt, Math.min(sizeBytes, 6))
      : windowSize(body.readUInt8(position + 5));
    if (window > MAX_WINDOW_BYTES) throw tooLarge('the zstd window', MAX_WINDOW_BYTES);
    position = sizeAt + sizeBytes;

    for (let last = 0; !last; ) {
      const header = body.readUIntLE(position, 3);
      last = header & 1;
      position += 3 + (((header >> 1) & 3) === RLE ? 1 : header >> 3);
      if (last && descriptor & 4) position += 4;
      if (position > body.length) throw new Error('the frame is cut off');
      yield position;
    }
  }
}

function windowSize(descriptor: number): number {
  return 2 ** (10 + (descriptor >> 3)) * (1 + (descriptor & 7) / 8);
}
