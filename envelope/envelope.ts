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
export const MAX_HEADER_BYTES = 64 * 1024;
const MAX_HEADER_BRACKETS = 256;
/** SDKs send a few hundred items at most. Millions of empty ones would cost far more memory than bytes. */
export const MAX_ITEMS = 10_000;

const NEWLINE = 0x0a;
const LINE_BREAK = Buffer.of(NEWLINE);

const malformed = (reason: string): EnvelopeError => new EnvelopeError(400, 'invalid event envelope', reason);

/** How many bytes an item of this type may have, or null to pass over its payload, which then reads as empty. */
export type KeepBytes = (type: string) => number | null;

/** Splits an envelope into its items. Payloads are views of `bytes`, and are not looked into. */
export function parseEnvelope(bytes: Uint8Array): Envelope {
  const reader = createReader(() => Infinity);
  const items = [...reader.read(bytes), ...reader.end()];
  return { headers: reader.headers() ?? {}, items };
}

/** Reads an envelope's header, and then its items as they are asked for. It holds one payload at a time. */
export async function streamEnvelope(
  chunks: AsyncIterable<Uint8Array>,
  keepBytes: KeepBytes,
): Promise<{ headers: JsonObject; items: AsyncIterable<Item> }> {
  const reader = createReader(keepBytes);
  async function* batches(): AsyncGenerator<Item[]> {
    for await (const chunk of chunks) {
      const items = reader.read(chunk);
      if (reader.headers()) yield items;
    }
    yield reader.end();
  }
  const rest = batches();
  const first = await rest.next();
  async function* items(): AsyncGenerator<Item> {
    yield* first.value ?? [];
    for await (const batch of rest) yield* batch;
  }
  return { headers: reader.headers() ?? {}, items: items() };
}

/** Takes an envelope in chunks that may end anywhere. Each call gives the items that it completed. */
function createReader(keepBytes: KeepBytes) {
  let headers: JsonObject | undefined;
  /** The item whose payload comes next. Without a `length`, that runs to the end of its line. */
  let item: { headers: Item['headers']; length: number | null; limit: number | null } | undefined;
  let count = 0;
  /** After a blank line, only more of them may follow. */
  let trailing = false;
  /** The header or payload so far. */
  let parts: Uint8Array[] = [];
  let size = 0;
  const completed: Item[] = [];

  const headerName = (): string => (headers ? `the header of item ${count + 1}` : 'the envelope header');

  function add(part: Uint8Array): void {
    size += part.length;
    const limit = item ? item.limit : MAX_HEADER_BYTES;
    if (limit === null) return;
    if (size > limit) throw tooLarge(item ? `an item of type ${item.headers.type}` : headerName(), limit);
    parts.push(part);
  }

  /** Ends the header or payload that is being read. */
  function close(): void {
    const bytes = parts.length === 1 ? (parts[0] as Uint8Array) : Buffer.concat(parts);
    parts = [];
    size = 0;
    if (item) {
      completed.push({ headers: item.headers, payload: bytes });
      item = undefined;
    } else if (!headers) headers = readHeaders(bytes, headerName());
    else if (isBlank(bytes)) trailing = true;
    else openItem(bytes);
  }

  function openItem(line: Uint8Array): void {
    if (count === MAX_ITEMS)
      throw new EnvelopeError(413, 'request too large', `the envelope has over ${MAX_ITEMS} items`);
    const fields = readHeaders(line, headerName());
    const { type, length = null } = fields;
    if (typeof type !== 'string') throw malformed(`${headerName()} has no type`);
    count++;
    if (length !== null && (typeof length !== 'number' || !Number.isInteger(length) || length < 0))
      throw malformed(`the length of item ${count} is not a whole number of bytes`);
    item = { headers: { ...fields, type }, length, limit: keepBytes(type) };
  }

  return {
    headers: () => headers,

    read(chunk: Uint8Array): Item[] {
      let position = 0;
      while (position < chunk.length && !trailing) {
        const length = item?.length ?? null;
        const end = length === null ? chunk.indexOf(NEWLINE, position) : position + length - size;
        add(chunk.subarray(position, end < 0 ? undefined : end));
        if (end < 0 || end >= chunk.length) return completed.splice(0);
        if (chunk[end] !== NEWLINE)
          throw malformed(`item ${count} is not followed by a newline after its length of ${length} bytes`);
        close();
        position = end + 1;
      }
      if (!isBlank(chunk.subarray(position)))
        throw malformed(`${headerName()} is not a JSON object on one line`);
      return completed.splice(0);
    },

    end(): Item[] {
      if (!headers && size === 0) throw new EnvelopeError(400, 'empty request body');
      if (!item) close();
      if (item && size < (item.length ?? 0))
        throw malformed(`item ${count} is shorter than its length of ${item.length} bytes`);
      if (item) close();
      return completed.splice(0);
    },
  };
}

function readHeaders(line: Uint8Array, what: string): JsonObject {
  if (countBrackets(line) > MAX_HEADER_BRACKETS) throw malformed(`${what} is nested too deeply`);
  const headers = readJsonObject(line);
  if (!headers) throw malformed(`${what} is not a JSON object on one line`);
  return headers;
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

function isBlank(bytes: Uint8Array): boolean {
  for (const byte of bytes)
    if (byte !== 0x20 && byte !== NEWLINE && byte !== 0x0d && byte !== 0x09) return false;
  return true;
}

function countBrackets(line: Uint8Array): number {
  let count = 0;
  for (const byte of line) if (byte === 0x5b || byte === 0x7b) count++;
  return count;
}
