// Reads a queued envelope and writes it out again, without holding a large one whole.
import { pipeline, Readable } from 'node:stream';
import { promisify } from 'node:util';
import { createGzip, gzip } from 'node:zlib';
import {
  decompressSmall,
  inflate,
  type JsonObject,
  parseEnvelope,
  serializeEnvelope,
  streamEnvelope,
} from '../../envelope/index.ts';
import { MiB } from '../settings.ts';
import type { Queued } from '../store/queued.ts';

export interface Outline {
  headers: JsonObject;
  /** The type of each item, as rate limits see it. */
  types: string[];
  /** The envelope under new headers, gzipped, with the items that `keep` takes by their position. */
  write(headers: JsonObject, keep: (position: number) => boolean): Promise<Buffer | Readable>;
}

const HELD_WHOLE_BYTES = MiB;
const NEWLINE = 0x0a;

/** Sentry has one quota for the profiles of these platforms, and another for those of servers. */
const UI_PLATFORMS: unknown[] = ['android', 'cocoa', 'javascript'];

function typeOf({ type, platform }: JsonObject & { type: string }): string {
  return type === 'profile_chunk' && UI_PLATFORMS.includes(platform) ? 'profile_chunk_ui' : type;
}

/** Its size and framing were checked when it was accepted. */
export async function outlineOf({ body, encoding }: Queued): Promise<Outline> {
  const sent = Buffer.from(body.buffer, body.byteOffset, body.length);
  const small = decompressSmall(sent, encoding, HELD_WHOLE_BYTES);
  if (small) {
    const { headers, items } = parseEnvelope(small);
    return {
      headers,
      types: items.map(({ headers }) => typeOf(headers)),
      write: (headers, keep) =>
        promisify(gzip)(serializeEnvelope({ headers, items: items.filter((_, position) => keep(position)) })),
    };
  }

  const chunks = () => inflate(sent, encoding, Infinity);
  const { headers, items } = await streamEnvelope(chunks(), () => null);
  const types: string[] = [];
  const lengths: Length[] = [];
  for await (const { headers } of items) {
    types.push(typeOf(headers));
    lengths.push(typeof headers.length === 'number' ? headers.length : null);
  }
  return {
    headers,
    types,
    // A failure destroys the stream, which its reader reports.
    write: async (headers, keep) =>
      pipeline(
        Readable.from(copy(chunks(), headers, lengths, keep), { objectMode: false }),
        createGzip(),
        () => {},
      ),
  };
}

/** Of a payload. Null for one that runs to the end of its line. */
type Length = number | null;

async function* copy(
  chunks: AsyncIterator<Uint8Array>,
  headers: JsonObject,
  lengths: Length[],
  keep: (position: number) => boolean,
): AsyncGenerator<Uint8Array> {
  let rest: Uint8Array = new Uint8Array();

  /** Reads a header or a payload with the newline after it, and passes it on if it is `wanted`. */
  async function* pass(length: Length, wanted: boolean): AsyncGenerator<Uint8Array> {
    for (let left = (length ?? Infinity) + 1; left > 0; ) {
      if (rest.length === 0) {
        const next = await chunks.next();
        if (next.done) return;
        rest = next.value;
      }
      if (length === null) left = rest.indexOf(NEWLINE) + 1 || Infinity;
      const part = rest.subarray(0, Math.min(left, rest.length));
      rest = rest.subarray(part.length);
      left -= part.length;
      if (wanted) yield part;
    }
  }

  try {
    yield* pass(null, false);
    yield Buffer.from(`${JSON.stringify(headers)}\n`);
    for (const [position, length] of lengths.entries()) {
      yield* pass(null, keep(position));
      yield* pass(length, keep(position));
    }
  } finally {
    await chunks.return?.();
  }
}
