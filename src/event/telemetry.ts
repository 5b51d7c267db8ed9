// Spans and log lines, from each of the forms that SDKs send them in.
import type { Data, LogLine, Span } from '../../essence/model/facts.ts';
import { correctedTime, shiftOf } from './clock.ts';
import { anyText, data, hexId, type Loose, level, name, object, time, values } from './loose.ts';
import type { Arrival } from './model.ts';
import { userKeyOf } from './user.ts';

export type Traced<T> = [traceId: string, entry: T, userKey: string | null];

/** Repeated on every span and line, and already known from the error. */
const BOILERPLATE = /^(?:sentry\.|user\.|thread\.|process\.|otel\.|server\.address$|user_agent\.)/;

/** A transaction's root span and its children. */
export function transactionSpans(payload: Loose, arrival: Arrival): Traced<Span>[] {
  const trace = object(object(payload.contexts)?.trace);
  const { transaction, start_timestamp, timestamp } = payload;
  const root = { ...trace, description: transaction, start_timestamp, timestamp };
  return [root, ...values(payload.spans)].flatMap((span) =>
    readSpan({ trace_id: trace?.trace_id, ...span }, arrival, userKeyOf(object(payload.user))),
  );
}

/** A container of streamed spans, or one old-style span. */
export function streamedSpans(payload: Loose, arrival: Arrival): Traced<Span>[] {
  return values(payload.items ?? payload).flatMap((span) => readSpan(span, arrival));
}

export function logLines(payload: Loose, arrival: Arrival): Traced<LogLine>[] {
  return values(payload.items ?? payload).flatMap((raw): Traced<LogLine>[] => {
    const traceId = hexId(raw.trace_id, 32);
    if (!traceId) return [];
    const attributes = untyped(raw.attributes);
    const stated = time(raw.timestamp);
    const at = correctedTime(stated, arrival);
    const line = {
      at,
      clockShift: shiftOf(stated, at),
      level: level(raw.level) ?? 'info',
      body: anyText(raw.body) ?? '',
      attributes: withoutBoilerplate(attributes),
    };
    return [[traceId, line, userOf(attributes)]];
  });
}

function readSpan(raw: Loose, arrival: Arrival, userKey: string | null = null): Traced<Span>[] {
  const traceId = hexId(raw.trace_id, 32);
  const id = hexId(raw.span_id, 16);
  if (!traceId || !id) return [];

  const attributes = { ...data(raw.data), ...untyped(raw.attributes) };
  const started = time(raw.start_timestamp);
  const ended = time(raw.end_timestamp ?? raw.timestamp);
  const start = correctedTime(started ?? ended, arrival);
  const status = name(raw.status);
  const span = {
    id,
    parentId: hexId(raw.parent_span_id, 16),
    op: name(raw.op ?? attributes['sentry.op']),
    name: anyText(raw.name ?? raw.description) ?? '',
    failure: status === 'ok' || status === 'unknown' || status === 'unset' ? null : status,
    start,
    end: start + (started && ended ? Math.max(0, ended - started) : 0),
    clockShift: shiftOf(started ?? ended, start),
    attributes: withoutBoilerplate(attributes),
  };
  return [[traceId, span, userKey ?? userOf(attributes)]];
}

function userOf(attributes: Data): string | null {
  const username = attributes['user.name'] ?? attributes['user.username'];
  return userKeyOf({ id: attributes['user.id'], email: attributes['user.email'], username });
}

/** `{key: {type, value}}` as `{key: value}`. */
function untyped(attributes: unknown): Data {
  const entries = Object.entries(object(attributes) ?? {});
  return data(Object.fromEntries(entries.map(([key, typed]) => [key, object(typed)?.value ?? typed])));
}

function withoutBoilerplate(attributes: Data): Data {
  return Object.fromEntries(Object.entries(attributes).filter(([key]) => !BOILERPLATE.test(key)));
}
