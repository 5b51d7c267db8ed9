// Looks over JSON without building it. Parsed, a few megabytes of `{},` take seconds and hundreds of megabytes.
import { readJson } from './json.ts';

const [QUOTE, BACKSLASH, COMMA, COLON] = [0x22, 0x5c, 0x2c, 0x3a];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
/** What numbers, `true`, `false`, `null` and Python's `NaN` and `Infinity` are written with. */
const BARE = new Uint8Array(256);
for (const byte of Buffer.from('0123456789+-.EINaefilnrstuy')) BARE[byte] = 1;

const FIELD_BYTES = 256;
/** What each top-level field still gets once the values are used up, so that a huge one does not cost the others. */
const SPARE_VALUES = 5000;

/** In ASCII, a closing bracket comes two after its opening one. */
const closerOf = (opener: number): number => opener + 2;

/**
 * Checks that `bytes` have the structure of one JSON object or array, and reads the short string under its top-level
 * key `name`. Gives null where they do not. The spelling of numbers and escapes is left to whoever parses it.
 */
export function skimJson(
  bytes: Uint8Array,
  name?: string,
): { kind: 'object' | 'array'; field?: unknown } | null {
  const wanted = Buffer.from(`"${name}"`);
  const closers: number[] = [];
  let expected: 'value' | 'key' | 'colon' | 'comma' = 'value';
  let previous = 0;
  let kind: 'object' | 'array' | undefined;
  let isWanted = false;
  let found: Uint8Array | undefined;

  const hasByteOrderMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  for (let at = hasByteOrderMark ? 3 : 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte <= 0x20) continue;
    const closer = closers[closers.length - 1];
    if (closer === undefined && (kind || (byte !== OPEN_OBJECT && byte !== OPEN_LIST))) return null;

    if (byte === closer && (expected === 'comma' || byte === closerOf(previous))) {
      closers.pop();
      expected = 'comma';
    } else if (expected === 'comma') {
      if (byte !== COMMA) return null;
      expected = closer === CLOSE_OBJECT ? 'key' : 'value';
    } else if (expected === 'colon') {
      if (byte !== COLON) return null;
      expected = 'value';
    } else if (byte === QUOTE) {
      const start = at;
      at = endOfString(bytes, at);
      if (closers.length === 1 && expected === 'key')
        isWanted =
          at + 1 - start === wanted.length && wanted.every((part, index) => part === bytes[start + index]);
      else if (closers.length === 1 && isWanted && at - start < FIELD_BYTES)
        found = bytes.subarray(start, at + 1);
      expected = expected === 'key' ? 'colon' : 'comma';
    } else if (expected === 'key') return null;
    else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
      kind ??= byte === OPEN_OBJECT ? 'object' : 'array';
      closers.push(closerOf(byte));
      expected = byte === OPEN_OBJECT ? 'key' : 'value';
    } else {
      if (!BARE[byte]) return null;
      while (BARE[bytes[at + 1] ?? 0]) at++;
      expected = 'comma';
    }
    previous = byte;
  }
  return kind && closers.length === 0 ? { kind, field: found && readJson(found) } : null;
}

/**
 * Cuts a JSON object or array down to `most` values, or twice that. The top-level field in which they run out loses its end, and
 * each later one keeps its start. Gives `bytes` themselves where nothing was cut.
 */
export function cutJson(bytes: Uint8Array, most: number): Uint8Array {
  if (bytes.length <= most) return bytes;
  const kept: Uint8Array[] = [];
  const closers: number[] = [];
  let [left, spare] = [most, most];
  /** Where the part that is being kept began, or null inside one that is being left out. */
  let from: number | null = 0;
  let depth = 0;

  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    const opens = byte === OPEN_OBJECT || byte === OPEN_LIST;
    if (byte === QUOTE) at = endOfString(bytes, at);
    else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
      if (--depth === 1) from ??= at + 1;
    } else if (byte === COMMA && depth === 1 && from !== null) {
      const added = Math.min(spare, Math.max(0, SPARE_VALUES - left));
      spare -= added;
      left += added - 1;
      if (left < 0)
        return Buffer.concat([...kept, bytes.subarray(from, at), Buffer.from(closers.slice(0, 1))]);
    } else if (opens || byte === COMMA) {
      if (opens) depth++;
      if (from === null) continue;
      if (opens) closers[depth - 1] = closerOf(byte);
      if (--left > 0 || depth < 2) continue;
      kept.push(bytes.subarray(from, opens ? at + 1 : at), Buffer.from(closers.slice(1, depth).reverse()));
      from = null;
    }
  }
  return kept.length === 0 ? bytes : Buffer.concat([...kept, bytes.subarray(from ?? bytes.length)]);
}

/** The position of the quote that ends the string which starts at `start`. */
function endOfString(bytes: Uint8Array, start: number): number {
  let at = start + 1;
  while (at < bytes.length && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
  return at;
}
