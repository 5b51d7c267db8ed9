// Reads OTLP's protobuf into the shape of its JSON. Two bytes can make an object, so they are counted as they are made.
import type { Reader } from 'protobufjs';
import type { Loose } from '../../event/loose.ts';

const WIRE = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 };

const SCALARS = {
  string: [WIRE.bytes, (reader) => reader.string()],
  id: [WIRE.bytes, (reader) => (reader.bytes() as Buffer).toString('hex')],
  bytes: [WIRE.bytes, (reader) => (reader.bytes() as Buffer).toString('base64')],
  bool: [WIRE.varint, (reader) => reader.bool()],
  enum: [WIRE.varint, (reader) => reader.int32()],
  int64: [WIRE.varint, (reader) => reader.int64().toString()],
  time: [WIRE.fixed64, (reader) => reader.fixed64().toString()],
  double: [WIRE.fixed64, (reader) => reader.double()],
  flags: [WIRE.fixed32, (reader) => reader.fixed32()],
} satisfies Record<string, [wireType: number, read: (reader: Reader) => unknown]>;

/** The fields that are read, by their numbers. A message is given as a function, since some hold each other. */
type Message = Record<number, [name: string, type: keyof typeof SCALARS | (() => Message), repeated?: true]>;

const ANY_VALUE: Message = {
  1: ['stringValue', 'string'],
  2: ['boolValue', 'bool'],
  3: ['intValue', 'int64'],
  4: ['doubleValue', 'double'],
  5: ['arrayValue', () => ARRAY],
  6: ['kvlistValue', () => KEY_VALUES],
  7: ['bytesValue', 'bytes'],
};
const KEY_VALUE: Message = { 1: ['key', 'string'], 2: ['value', () => ANY_VALUE] };
const ARRAY: Message = { 1: ['values', () => ANY_VALUE, true] };
const KEY_VALUES: Message = { 1: ['values', () => KEY_VALUE, true] };
const ATTRIBUTES: Message[number] = ['attributes', () => KEY_VALUE, true];

const SPAN_EVENT: Message = { 1: ['timeUnixNano', 'time'], 2: ['name', 'string'], 3: ATTRIBUTES };
const STATUS: Message = { 3: ['code', 'enum'] };
const SPAN: Message = {
  1: ['traceId', 'id'],
  2: ['spanId', 'id'],
  4: ['parentSpanId', 'id'],
  5: ['name', 'string'],
  6: ['kind', 'enum'],
  7: ['startTimeUnixNano', 'time'],
  8: ['endTimeUnixNano', 'time'],
  9: ATTRIBUTES,
  11: ['events', () => SPAN_EVENT, true],
  15: ['status', () => STATUS],
  16: ['flags', 'flags'],
};
const LOG_RECORD: Message = {
  1: ['timeUnixNano', 'time'],
  2: ['severityNumber', 'enum'],
  3: ['severityText', 'string'],
  5: ['body', () => ANY_VALUE],
  6: ATTRIBUTES,
  9: ['traceId', 'id'],
  10: ['spanId', 'id'],
  11: ['observedTimeUnixNano', 'time'],
};

/** The names of a request's three levels of lists. */
export const LISTS = {
  traces: ['resourceSpans', 'scopeSpans', 'spans'],
  logs: ['resourceLogs', 'scopeLogs', 'logRecords'],
} as const;

export type Signal = keyof typeof LISTS;

function requestOf(signal: Signal): Message {
  const [resources, scopes, entries] = LISTS[signal];
  const scope: Message = {
    1: ['scope', () => ({ 1: ['name', 'string'] })],
    2: [entries, () => (signal === 'traces' ? SPAN : LOG_RECORD), true],
  };
  const resource: Message = { 1: ['resource', () => ({ 1: ATTRIBUTES })], 2: [scopes, () => scope, true] };
  return { 1: [resources, () => resource, true] };
}

/** Deeper messages are passed over. */
const MAX_DEPTH = 64;

/** Gives null where `bytes` are not protobuf. `cut` says that reading ended after `most` messages. */
export async function decodeProtobuf(
  signal: Signal,
  bytes: Uint8Array,
  most: number,
): Promise<{ request: Loose; cut: boolean } | null> {
  const { default: protobuf } = await import('protobufjs/minimal.js');
  const reader = protobuf.Reader.create(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  let left = most;

  function read(message: Message, end: number, depth: number): Loose {
    const fields: Loose = {};
    while (reader.pos < end && left >= 0) {
      const tag = reader.uint32();
      const [number, wireType] = [tag >>> 3, tag & 7];
      const field = message[number];
      if (!field || depth > MAX_DEPTH) {
        reader.skipType(wireType, 0, number);
        continue;
      }
      const [name, type, repeated] = field;
      if (wireType !== (typeof type === 'string' ? SCALARS[type][0] : WIRE.bytes))
        throw new Error(`${name} has the wrong type`);
      if (typeof type === 'string') fields[name] = SCALARS[type][1](reader);
      else if (--left >= 0) {
        const inner = read(type(), reader.uint32() + reader.pos, depth + 1);
        if (repeated && fields[name]) (fields[name] as Loose[]).push(inner);
        else fields[name] = repeated ? [inner] : inner;
      }
    }
    if (reader.pos > end) throw new Error('a field runs past the end of its message');
    return fields;
  }

  try {
    return { request: read(requestOf(signal), bytes.length, 0), cut: left < 0 };
  } catch {
    return null;
  }
}
