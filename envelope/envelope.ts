import { EnvelopeError, tooLarge } from './error.ts';
import { type JsonObject, readJsonObject } from './json.ts';

export interface Item {
  headers: JsonObject & { type: string };
  payload: Uint8Array;
}

export interface Envelope {
  headers: JsonObject;
  items: Item[];
}

/** Real headers are under 1 KiB. The cap keeps parsing them cheap, and shallow enough to write back. */
const MAX_HEADER_BYTES = 64 * 1024;
const MAX_HEADER_BRACKETS = 256;
/** SDKs send a few hundred items at most. Millions of empty ones would cost far more memory than bytes. */
export const MAX_ITEMS = 10_000;

const NEWLINE = 0x0a;
const LINE_BREAK = Buffer.of(NEWLINE);

const malformed = (reason: string): EnvelopeError => new EnvelopeError(400, 'invalid event envelope', reason);

/** Splits an envelope into its items. Payloads are views of `bytes`, and are not looked into. */
export function parseEnvelope(bytes: Uint8Array): Envelope {
  if (bytes.length === 0) throw new EnvelopeError(400, 'empty request body');

  const contentEnd = bytes.findLastIndex((byte) => !isWhitespace(byte)) + 1;
  let position = 0;

  function takeLine(): Uint8Array {
    const newline = bytes.indexOf(NEWLINE, position);
    return take((newline < 0 ? bytes.length : newline) - position);
  }

  function take(length: number): Uint8Array {
    const taken = bytes.subarray(position, position + length);
    position = Math.min(position + length + 1, bytes.length);
    return taken;
  }

  function takeHeaders(what: string): JsonObject {
    const line = takeLine();
    if (line.length > MAX_HEADER_BYTES) throw tooLarge(what, MAX_HEADER_BYTES);
    if (countBrackets(line) > MAX_HEADER_BRACKETS) throw malformed(`${what} is nested too deeply`);
    const headers = readJsonObject(line);
    if (!headers) throw malformed(`${what} is not a JSON object on one line`);
    return headers;
  }

  function takePayload(length: unknown, what: string): Uint8Array {
    if (length === undefined || length === null) return takeLine();
    if (typeof length !== 'number' || !Number.isInteger(length) || length < 0) {
      throw malformed(`the length of ${what} is not a whole number of bytes`);
    }
    const end = position + length;
    if (end > bytes.length) throw malformed(`${what} is shorter than its length of ${length} bytes`);
    if (end < bytes.length && bytes[end] !== NEWLINE) {
      throw malformed(`${what} is not followed by a newline after its length of ${length} bytes`);
    }
    return take(length);
  }

  const envelope: Envelope = { headers: takeHeaders('the envelope header'), items: [] };
  while (position < contentEnd) {
    if (envelope.items.length === MAX_ITEMS) {
      throw new EnvelopeError(413, 'request too large', `the envelope has over ${MAX_ITEMS} items`);
    }
    const what = `item ${envelope.items.length + 1}`;
    const headers = takeHeaders(`the header of ${what}`);
    const { type } = headers;
    if (typeof type !== 'string') throw malformed(`the header of ${what} has no type`);
    envelope.items.push({ headers: { ...headers, type }, payload: takePayload(headers.length, what) });
  }
  return envelope;
}

/** Writes an envelope. Every item gets its `length`, so that any payload survives byte for byte. */
export function serializeEnvelope({ headers, items }: Envelope): Buffer {
  const line = (value: JsonObject): Buffer => Buffer.from(`${JSON.stringify(value)}\n`);
  return Buffer.concat([
    line(headers),
    ...items.flatMap((item) => [
      line({ ...item.headers, length: item.payload.length }),
      item.payload,
      LINE_BREAK,
    ]),
  ]);
}

/** An event id as 32 lower-case hex digits, from that or a dashed UUID. */
export function parseEventId(value: unknown): string | null {
  const id = typeof value === 'string' ? value.trim().replaceAll('-', '').toLowerCase() : '';
  return /^[0-9a-f]{32}$/.test(id) ? id : null;
}

function isWhitespace(byte: number): boolean {
  return byte === NEWLINE || byte === 0x20 || byte === 0x0d || byte === 0x09;
}

function countBrackets(line: Uint8Array): number {
  let count = 0;
  for (const byte of line) if (byte === 0x5b || byte === 0x7b) count++;
  return count;
}
