// Turns an OTLP request into the envelopes that a Sentry SDK would have sent. They go back into the inbox, so that the
// worker can turn to other projects between them.
import { gzipSync } from 'node:zlib';
import { cutJson, type Item, readJsonObject, serializeEnvelope } from '../../../envelope/index.ts';
import type { Loose } from '../../event/loose.ts';
import {
  MAX_ENTRIES,
  MAX_OTLP_EXPANDED_BYTES,
  MAX_OTLP_VALUES,
  MAX_TRACES,
  PIECE_BYTES,
  PIECE_ITEMS,
} from '../limits.ts';
import { failuresIn, pathsIn } from './failures.ts';
import { createIds, logEvent, logPayload, spanEvent, spanPayload } from './payloads.ts';
import { decodeProtobuf, type Signal } from './protobuf.ts';
import { entriesOf, type OtelLog, type OtelSpan, readLog, readSpan } from './request.ts';

export interface Derived {
  /** An envelope, gzipped. */
  body: Buffer;
  /** Whether a span that has not arrived yet may say more of its failures, and so should be recorded first. */
  waits: boolean;
}

interface Translation {
  /** Made one at a time, since each repeats what a request says once. */
  events: Iterable<{ payload: Loose; waits: boolean }>;
  type: 'span' | 'log';
  entries: Iterable<Loose>;
}

/** Gives null for a body that cannot be decoded. `cut` says that part of it was left out for a limit. */
export async function translateOtlp(
  signal: Signal,
  item: Item,
): Promise<{ envelopes: Derived[]; cut: boolean } | null> {
  const decoded = await decode(signal, item);
  if (!decoded) return null;
  let { cut } = decoded;

  function* limited<T>(values: Iterable<T>): Generator<T> {
    let count = 0;
    for (const value of values) {
      if (++count > MAX_ENTRIES) {
        cut = true;
        return;
      }
      yield value;
    }
  }
  let room = MAX_OTLP_EXPANDED_BYTES;
  function written(payload: Loose): Buffer | null {
    const json = Buffer.from(JSON.stringify(payload));
    room -= json.length;
    cut ||= room < 0;
    return room < 0 ? null : json;
  }

  const { events, type, entries } =
    signal === 'traces'
      ? fromSpans([...limited(entriesOf(decoded.request, signal, readSpan))])
      : fromLogs([...limited(entriesOf(decoded.request, signal, readLog))]);

  const [now, later, contained]: [Buffer[], Buffer[], Buffer[]] = [[], [], []];
  for (const { payload, waits } of limited(events)) {
    const json = written(payload);
    if (!json) break;
    (waits ? later : now).push(json);
  }
  for (const entry of entries) {
    const json = written(entry);
    if (!json) break;
    contained.push(json);
  }

  const ofEvents = (payloads: Buffer[], waits: boolean): Derived[] =>
    inPieces(payloads, PIECE_ITEMS).map((piece) => envelopeOf('event', piece, waits));
  const containers = inPieces(contained, MAX_TRACES).map((piece) =>
    envelopeOf(type, [Buffer.from(`{"items":[${piece.join()}]}`)], false),
  );
  return { envelopes: [...containers, ...ofEvents(now, false), ...ofEvents(later, true)], cut };
}

async function decode(
  signal: Signal,
  { headers, payload }: Item,
): Promise<{ request: Loose; cut: boolean } | null> {
  if (headers.content_type !== 'application/json' || payload.length === 0)
    return decodeProtobuf(signal, payload, MAX_OTLP_VALUES);
  const kept = cutJson(payload, MAX_OTLP_VALUES);
  const request = readJsonObject(kept);
  return request ? { request, cut: kept !== payload } : null;
}

function fromSpans(spans: OtelSpan[]): Translation {
  const [pathOf, idOf] = [pathsIn(spans), createIds()];
  return {
    type: 'span',
    entries: lazily(spans, (span) => spanPayload(pathOf(span))),
    events: lazily(failuresIn(spans), (failure) => ({
      payload: { ...spanEvent(failure), event_id: idOf(failure.path[0], failure.first) },
      waits: !failure.path.some(({ isRoot }) => isRoot),
    })),
  };
}

function fromLogs(logs: OtelLog[]): Translation {
  const idOf = createIds();
  const thrown = logs.flatMap((log) => log.exceptions.map((exception) => ({ log, exception })));
  return {
    type: 'log',
    entries: lazily(
      logs.filter(({ traceId }) => traceId),
      logPayload,
    ),
    events: lazily(thrown, ({ log, exception }) => ({
      payload: { ...logEvent(log, exception), event_id: idOf(log, exception) },
      waits: true,
    })),
  };
}

function* lazily<T, U>(values: T[], make: (value: T) => U): Generator<U> {
  for (const value of values) yield make(value);
}

function inPieces(payloads: Buffer[], most: number): Buffer[][] {
  const pieces: Buffer[][] = [];
  let bytes = Infinity;
  for (const payload of payloads) {
    if (bytes + payload.length > PIECE_BYTES || pieces.at(-1)?.length === most) {
      pieces.push([]);
      bytes = 0;
    }
    pieces.at(-1)?.push(payload);
    bytes += payload.length;
  }
  return pieces;
}

function envelopeOf(type: string, payloads: Buffer[], waits: boolean): Derived {
  const items = payloads.map((payload) => ({ headers: { type }, payload }));
  return { body: gzipSync(serializeEnvelope({ headers: {}, items }), { level: 1 }), waits };
}
