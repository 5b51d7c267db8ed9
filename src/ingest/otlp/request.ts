// An OTLP request, in the shape of its JSON, as typed spans and log records.
import type { Data, Json } from '../../../essence/model/facts.ts';
import type { Level } from '../../../essence/model/terms.ts';
import { anyText, array, hexId, type Loose, level, MESSAGE_LENGTH, name, object } from '../../event/loose.ts';
import { STACK_LENGTH } from '../../event/printed/index.ts';
import { LISTS, type Signal } from './protobuf.ts';

/** The service that a span or log record came from, and the library or logger that made it. */
export interface Origin {
  service: string | null;
  release: string | null;
  environment: string | null;
  host: string | null;
  /** Sentry's name for its language. */
  platform: string;
  runtime: { name: string | null; version: string | null };
  scope: string | null;
}

export interface Thrown {
  /** In nanoseconds, as it was sent. */
  time: string;
  type: string | null;
  message: string | null;
  stack: string | null;
}

interface Entry {
  origin: Origin;
  traceId: string | null;
  spanId: string | null;
  attributes: Data;
  /** A log record has one at most. */
  exceptions: Thrown[];
}

export interface OtelSpan extends Entry {
  parentId: string | null;
  name: string;
  kind: (typeof KINDS)[number] | undefined;
  /** Whether its service's part of the trace begins with it. */
  isRoot: boolean;
  failed: boolean;
  /** These two are in seconds. */
  start: number | undefined;
  end: number | undefined;
}

export interface OtelLog extends Entry {
  at: number | undefined;
  level: Level | undefined;
  body: string | null;
}

const KINDS = ['unspecified', 'internal', 'server', 'client', 'producer', 'consumer'] as const;
/** Each stands for four severities. */
const LEVELS: Level[] = ['debug', 'debug', 'info', 'warning', 'error', 'fatal'];
const PLATFORMS = new Map(
  Object.entries({ nodejs: 'node', webjs: 'javascript', dotnet: 'csharp', erlang: 'elixir' }),
);
const PARENT = { isKnown: 0x100, isRemote: 0x200 };
const STATUS_ERROR = 2;
const MAX_DEPTH = 16;

/** The entries of a request, each made only when it is asked for. */
export function* entriesOf<T>(
  request: Loose,
  signal: Signal,
  read: (entry: Loose, origin: Origin) => T,
): Generator<T> {
  const [resources, scopes, entries] = LISTS[signal];
  for (const resource of objects(request[resources])) {
    const service = serviceOf(attributesOf(object(resource.resource)?.attributes));
    for (const scope of objects(resource[scopes])) {
      const origin = { ...service, scope: name(object(scope.scope)?.name) };
      for (const entry of objects(scope[entries])) yield read(entry, origin);
    }
  }
}

export function readSpan(raw: Loose, origin: Origin): OtelSpan {
  const parentId = idOf(raw.parentSpanId, 16);
  // Some senders write an enum's name, as plain protobuf JSON would.
  const kind =
    KINDS[Number(name(raw.kind) ?? 0)] ??
    KINDS.find((kind) => raw.kind === `SPAN_KIND_${kind.toUpperCase()}`);
  const status = object(raw.status)?.code;
  const flags = Number(name(raw.flags));
  const isEntered = flags & PARENT.isKnown ? (flags & PARENT.isRemote) > 0 : kind === 'server';
  return {
    origin,
    traceId: idOf(raw.traceId, 32),
    spanId: idOf(raw.spanId, 16),
    parentId,
    name: name(raw.name, 1024) ?? '',
    kind,
    isRoot: parentId === null || isEntered || kind === 'consumer',
    failed: status === STATUS_ERROR || status === 'STATUS_CODE_ERROR',
    start: secondsOf(raw.startTimeUnixNano),
    end: secondsOf(raw.endTimeUnixNano),
    attributes: attributesOf(raw.attributes),
    exceptions: objects(raw.events)
      .filter((event) => event.name === 'exception')
      .flatMap((event) =>
        thrownIn(attributesOf(event.attributes), event.timeUnixNano ?? raw.endTimeUnixNano),
      ),
  };
}

export function readLog(raw: Loose, origin: Origin): OtelLog {
  const time = secondsOf(raw.timeUnixNano) ? raw.timeUnixNano : raw.observedTimeUnixNano;
  const all = attributesOf(raw.attributes);
  const { 'exception.stacktrace': _, ...attributes } = all;
  return {
    origin,
    traceId: idOf(raw.traceId, 32),
    spanId: idOf(raw.spanId, 16),
    at: secondsOf(time),
    level: LEVELS[Math.ceil(Number(name(raw.severityNumber)) / 4) - 1] ?? level(raw.severityText),
    body: anyText(anyValue(raw.body, 0)),
    attributes,
    exceptions: thrownIn(all, time),
  };
}

export const secondsOf = (nanoseconds: unknown): number | undefined =>
  Number(name(nanoseconds)) / 1e9 || undefined;

const objects = (list: unknown): Loose[] =>
  array(list).filter((entry): entry is Loose => object(entry) !== undefined);

/** An id of zeros stands for none. */
function idOf(value: unknown, digits: number): string | null {
  const id = hexId(value, digits);
  return id && /[^0]/.test(id) ? id : null;
}

function serviceOf(attributes: Data): Omit<Origin, 'scope'> {
  const read = (...keys: string[]): string | null =>
    keys.map((key) => name(attributes[key])).find(Boolean) ?? null;
  const [service, language] = [read('service.name'), read('telemetry.sdk.language') ?? 'other'];
  return {
    service: service?.startsWith('unknown_service') ? null : service,
    release: read('service.version'),
    environment: read('deployment.environment.name', 'deployment.environment'),
    host: read('host.name', 'k8s.pod.name'),
    platform: PLATFORMS.get(language) ?? language,
    runtime: { name: read('process.runtime.name'), version: read('process.runtime.version') },
  };
}

function thrownIn(attributes: Data, time: unknown): Thrown[] {
  const [type, message, stack] = ['type', 'message', 'stacktrace'].map(
    (key) => attributes[`exception.${key}`],
  );
  const thrown = {
    time: name(time) ?? '',
    type: name(type, 1024),
    // Whole, since it has to be found in the stack.
    message:
      typeof message === 'string' ? message.slice(0, STACK_LENGTH) || null : anyText(message, MESSAGE_LENGTH),
    stack: typeof stack === 'string' && stack.trim() ? stack.slice(0, STACK_LENGTH) : null,
  };
  return thrown.type || thrown.message || thrown.stack ? [thrown] : [];
}

function attributesOf(list: unknown, depth = 0): Data {
  return Object.fromEntries(objects(list).map(({ key, value }) => [name(key) ?? '', anyValue(value, depth)]));
}

function anyValue(any: unknown, depth: number): Json {
  const { stringValue, boolValue, intValue, doubleValue, bytesValue, arrayValue, kvlistValue } =
    object(any) ?? {};
  if (depth > MAX_DEPTH) return '[too deep]';
  if (arrayValue) return array(object(arrayValue)?.values).map((value) => anyValue(value, depth + 1));
  if (kvlistValue) return attributesOf(object(kvlistValue)?.values, depth + 1);
  // A larger one would lose digits as a number.
  if (typeof intValue === 'string' && Number.isSafeInteger(Number(intValue))) return Number(intValue);
  const scalar = stringValue ?? boolValue ?? intValue ?? doubleValue ?? bytesValue;
  return typeof scalar === 'object' || scalar === undefined ? null : (scalar as Json);
}
