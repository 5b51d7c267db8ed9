// A map's `mappings`, decoded into one flat array. As arrays of arrays they take five times the memory, all of it heap.
import type { Point } from './functions.ts';

/** A generated column, and where it came from. `name` is -1 where there is none. */
interface Segment extends Point {
  generatedColumn: number;
  source: number;
  name: number;
}

export interface Mappings {
  bytes: number;
  /** The last segment of the point's line that starts at or before it, unless that one maps to nothing. */
  at(point: Point): Segment | undefined;
}

/** Generated column, source, line, column and name. */
const FIELDS = 5;
const [COMMA, SEMICOLON] = [0x2c, 0x3b];
const DIGITS = new Uint8Array(128);
for (const [value, digit] of [
  ...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/',
].entries())
  DIGITS[digit.charCodeAt(0)] = value;

/** `encoded` is base64 VLQ, as ECMA-426 defines it. */
export function readMappings(encoded: string): Mappings {
  let [lines, most] = [1, 1];
  for (let at = 0; at < encoded.length; at++) {
    const code = encoded.charCodeAt(at);
    if (code === SEMICOLON) lines++;
    if (code === SEMICOLON || code === COMMA) most++;
  }
  const segments = new Int32Array(most * FIELDS);
  /** The number of each line's first segment. */
  const starts = new Uint32Array(lines + 1);
  decode(encoded, segments, starts);
  const columnOf = (index: number): number => segments[index * FIELDS] as number;

  return {
    bytes: segments.byteLength + starts.byteLength,
    at({ line, column }) {
      const first = starts[line] ?? 0;
      let [low, high] = [first, starts[line + 1] ?? 0];
      while (low < high) {
        const middle = (low + high) >>> 1;
        if (columnOf(middle) < column) low = middle + 1;
        else high = middle;
      }
      const index = low < (starts[line + 1] ?? 0) && columnOf(low) === column ? low : low - 1;
      if (index < first) return undefined;
      const [generatedColumn = 0, source = -1, originalLine = 0, originalColumn = 0, name = -1] =
        segments.subarray(index * FIELDS);
      return source < 0
        ? undefined
        : { generatedColumn, source, line: originalLine, column: originalColumn, name };
    },
  };
}

function decode(encoded: string, segments: Int32Array, starts: Uint32Array): void {
  const sums = new Int32Array(FIELDS);
  let [count, line, field, value, shift] = [0, 0, 0, 0, 0];
  let sorted = true;
  for (let at = 0; at <= encoded.length; at++) {
    const code = at < encoded.length ? encoded.charCodeAt(at) : SEMICOLON;
    if (code !== COMMA && code !== SEMICOLON) {
      const digit = DIGITS[code] ?? 0;
      value |= (digit & 31) << shift;
      shift += 5;
      if (digit & 32) continue;
      const change = value & 1 ? -(value >>> 1) : value >>> 1;
      if (field === 0 && change < 0) sorted = false;
      if (field < FIELDS) sums[field] = (sums[field] as number) + change;
      field++;
      value = shift = 0;
      continue;
    }

    if (field > 0) {
      segments.set(sums, count * FIELDS);
      if (field < 4) segments[count * FIELDS + 1] = -1;
      if (field < 5) segments[count * FIELDS + 4] = -1;
      count++;
      field = 0;
    }
    if (code === COMMA) continue;
    if (!sorted) sortByColumn(segments.subarray((starts[line] as number) * FIELDS, count * FIELDS));
    starts[++line] = count;
    sums[0] = 0;
    sorted = true;
  }
}

function sortByColumn(line: Int32Array): void {
  const copy = line.slice();
  const order = Array.from({ length: line.length / FIELDS }, (_, index) => index * FIELDS);
  order.sort((a, b) => (copy[a] as number) - (copy[b] as number));
  for (const [index, from] of order.entries()) line.set(copy.subarray(from, from + FIELDS), index * FIELDS);
}
