// A ProGuard mapping may be hundreds of megabytes, and an event needs a few of its classes. So it is stored as small
// blocks of whole classes, with an index from each class's two names to its block.
import { crc32 } from 'node:zlib';
import { MiB } from '../../settings.ts';
import { refuse } from '../archive.ts';

export interface ClassNames {
  original: string;
  obfuscated: string;
}

/** A block ends with the class that takes it past this size. */
const BLOCK_BYTES = 3 * 1024;
const MAX_CLASS_BYTES = 16 * MiB;
const MAX_CLASSES = 2_000_000;
/** An entry of the index is the CRC-32 of a name and the number of a block, and the entries are sorted. */
const ENTRY_BYTES = 8;
const [NEWLINE, SPACE, COLON] = [0x0a, 0x20, 0x3a];

/** The names in a class's line, `original -> obfuscated:`. */
export function readClassLine(line: string): ClassNames | undefined {
  const [, original, obfuscated] = /^\s*([^\s#]\S*)\s+->\s+(\S+):\s*$/.exec(line) ?? [];
  return original && obfuscated ? { original, obfuscated } : undefined;
}

/** The key that a class is found by. The two kinds of name are kept apart, since a class may have either of another. */
const keyOf = (kind: keyof ClassNames, name: string): number => crc32(name, kind === 'original' ? 1 : 0);

/** Cuts a mapping into blocks. Once they have all been read, `index` gives the index. */
export function splitMapping(content: AsyncIterable<Uint8Array>) {
  let entries = new BigUint64Array(1024);
  let [count, block] = [0, 0];

  function note(names: ClassNames): void {
    if (count === 2 * MAX_CLASSES) throw refuse(`The mapping has over ${MAX_CLASSES} classes.`);
    if (count === entries.length) {
      const full = entries;
      entries = new BigUint64Array(2 * count);
      entries.set(full);
    }
    for (const kind of ['original', 'obfuscated'] as const)
      entries[count++] = (BigInt(keyOf(kind, names[kind])) << 32n) | BigInt(block);
  }

  async function* blocks(): AsyncGenerator<Buffer> {
    let held: Buffer[] = [];
    let [heldBytes, classBytes] = [0, 0];
    for await (const lines of wholeLines(content)) {
      let from = 0;
      for (let start = 0, end = 0; start < lines.length; start = end) {
        end = lines.indexOf(NEWLINE, start) + 1;
        const names = endsInColon(lines, start, end) && readClassLine(lines.toString('utf8', start, end));
        if (names) {
          if (heldBytes + start - from >= BLOCK_BYTES) {
            yield Buffer.concat([...held, lines.subarray(from, start)]);
            [held, heldBytes, from] = [[], 0, start];
            block++;
          }
          note(names);
          classBytes = 0;
        }
        classBytes += end - start;
        if (classBytes > MAX_CLASS_BYTES) throw tooLong();
      }
      held.push(Buffer.from(lines.subarray(from)));
      heldBytes += lines.length - from;
    }
    if (count === 0)
      throw refuse(
        'The mapping has no line like "com.shop.Cart -> a.b:". Upload the mapping.txt of ProGuard or R8.',
      );
    yield Buffer.concat(held);
  }

  function index(): Buffer {
    const bytes = Buffer.alloc(count * ENTRY_BYTES);
    for (const [place, entry] of entries.subarray(0, count).sort().entries())
      bytes.writeBigUInt64BE(entry, place * ENTRY_BYTES);
    return bytes;
  }

  return { blocks: blocks(), index };
}

/** The blocks that may hold a class. Nearly always there is one, or none. */
export function blocksWith(index: Buffer, kind: keyof ClassNames, name: string): number[] {
  const key = keyOf(kind, name);
  let low = 0;
  for (let high = index.length / ENTRY_BYTES; low < high; ) {
    const middle = (low + high) >> 1;
    if (index.readUInt32BE(middle * ENTRY_BYTES) < key) low = middle + 1;
    else high = middle;
  }
  const blocks = new Set<number>();
  for (let at = low * ENTRY_BYTES; at < index.length && index.readUInt32BE(at) === key; at += ENTRY_BYTES)
    blocks.add(index.readUInt32BE(at + 4));
  return [...blocks];
}

/** The same bytes in pieces that each end with a line break. */
async function* wholeLines(content: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let rest: Buffer[] = [];
  let restBytes = 0;
  for await (const bytes of content) {
    const chunk = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    if (chunk.includes(0))
      throw refuse('The mapping is not UTF-8 text. Upload the mapping.txt of ProGuard or R8.');
    const [first, last] = [chunk.indexOf(NEWLINE) + 1, chunk.lastIndexOf(NEWLINE) + 1];
    if (first > 0) {
      yield Buffer.concat([...rest, chunk.subarray(0, first)]);
      yield chunk.subarray(first, last);
      [rest, restBytes] = [[], 0];
    }
    rest.push(chunk.subarray(last));
    restBytes += chunk.length - last;
    if (restBytes > MAX_CLASS_BYTES) throw tooLong();
  }
  yield Buffer.concat([...rest, Buffer.of(NEWLINE)]);
}

function endsInColon(lines: Buffer, start: number, end: number): boolean {
  let last = end - 1;
  while (last > start && (lines[last] ?? 0) <= SPACE) last--;
  return lines[last] === COLON;
}

function tooLong(): Error {
  return refuse(
    `The mapping has over ${MAX_CLASS_BYTES / MiB} MiB for one class. Upload the mapping.txt of ProGuard or R8.`,
  );
}
