// OpenTelemetry's spans, log records and exceptions, as a Sentry SDK would have sent them.
import { hash } from 'node:crypto';
import type { Data, Json } from '../../../essence/model/facts.ts';
import { type Loose, name, text } from '../../event/loose.ts';
import type { Failure } from './failures.ts';
import { type OtelLog, type OtelSpan, secondsOf, type Thrown } from './request.ts';

/** A span's operation, by its kind and an attribute that it has. The first row that fits counts. */
const OPS: [kind: OtelSpan['kind'], attributes: string[], op: string][] = [
  ['server', ['http.request.method', 'http.method'], 'http.server'],
  ['server', [], 'rpc.server'],
  [undefined, ['db.system.name', 'db.system'], 'db'],
  ['client', ['http.request.method', 'http.method'], 'http.client'],
  ['client', [], 'rpc.client'],
  ['producer', [], 'queue.publish'],
  ['consumer', [], 'queue.process'],
];
/** SDKs keep this many attributes of a span, and each of its exceptions gets a copy. */
const MOST_EXTRA = 128;
const HEADER = 'http.request.header.';

/** The first of these attributes that is there. The conventions have renamed many. */
const first = (attributes: Data, ...keys: string[]): Json | undefined =>
  keys.map((key) => attributes[key]).find((value) => value != null);

function opOf({ kind, attributes }: OtelSpan): string | undefined {
  return OPS.find(
    ([wanted, keys]) => (wanted ?? kind) === kind && (keys.length === 0 || first(attributes, ...keys)),
  )?.[2];
}

/** Of the nearest span that names one. */
function userOf(path: { attributes: Data }[]): Loose | undefined {
  for (const { attributes } of path) {
    const id = name(first(attributes, 'user.id', 'enduser.id', 'enduser.pseudo.id'));
    const [email, username] = [name(attributes['user.email']), name(attributes['user.name'])];
    if (id || email || username)
      return { id: id ?? undefined, email: email ?? undefined, username: username ?? undefined };
  }
  return undefined;
}

/** In Sentry's typed form. The user is named in Sentry's keys, which are left out of what is stored. */
function typed(attributes: Data, user: Loose | undefined, added: Loose = {}): Loose {
  const named = { 'user.id': user?.id, 'user.email': user?.email, 'user.name': user?.username };
  return Object.fromEntries(
    Object.entries({ ...attributes, ...named, ...added })
      .filter(([key, value]) => value != null && !key.startsWith('enduser.'))
      .map(([key, value]) => [key, { value }]),
  );
}

export function spanPayload(path: Failure['path']): Loose {
  const [span] = path;
  const { origin, attributes, isRoot } = span;
  const op = opOf(span);
  // These spans are named only for their verb.
  const query = op === 'db' ? text(first(attributes, 'db.query.text', 'db.statement')) : null;
  const url = op === 'http.client' ? text(first(attributes, 'url.full', 'http.url'))?.split(/[?#]/)[0] : null;
  const ofRoot = {
    'service.name': origin.service,
    'sentry.release': origin.release,
    'sentry.environment': origin.environment,
  };
  return {
    trace_id: span.traceId,
    span_id: span.spanId,
    parent_span_id: span.parentId,
    name: query ?? (url && !span.name.includes(' ') ? `${span.name} ${url}` : span.name),
    status: span.failed ? 'error' : 'ok',
    is_segment: isRoot,
    start_timestamp: span.start,
    end_timestamp: span.end,
    attributes: typed(attributes, userOf(path), { 'sentry.op': op, ...(isRoot && ofRoot) }),
  };
}

export function logPayload({ traceId, at, level, body, attributes }: OtelLog): Loose {
  return {
    trace_id: traceId,
    timestamp: at,
    level,
    body,
    attributes: typed(attributes, userOf([{ attributes }])),
  };
}

export function spanEvent({ path, first: { time }, fullest }: Failure): Loose {
  const [span] = path;
  const root = path.findLast(({ isRoot }) => isRoot);
  const escaped = root?.failed && root.exceptions.includes(fullest);
  return {
    ...eventOf('span', span, { ...fullest, time }, escaped ? false : undefined),
    transaction: root && (routeOf(root.attributes) ?? root.name),
    request: root?.kind === 'server' ? requestOf(root.attributes) : undefined,
    user: userOf(path),
  };
}

export function logEvent(log: OtelLog, thrown: Thrown): Loose {
  const { level = 'error', attributes } = log;
  return {
    ...eventOf('log', log, thrown, level === 'error' ? undefined : level !== 'fatal'),
    level,
    logger: log.origin.scope,
    message: log.body,
    transaction: routeOf(attributes),
    request: requestOf(attributes),
    user: userOf([log]),
  };
}

/** Nothing in a request names it, so an event's id is made from its record. A request that is sent again then repeats its ids. */
export function createIds(): (entry: OtelSpan | OtelLog, thrown: Thrown) => string {
  const seen = new Map<string, number>();
  return ({ origin, traceId, spanId }, { time, type, message }) => {
    const record = hash('sha256', JSON.stringify([origin, traceId, spanId, time, type, message]));
    // Some clocks count only milliseconds, so two failures can be alike in everything.
    const before = seen.get(record) ?? 0;
    seen.set(record, before + 1);
    return hash('sha256', record + before).slice(0, 32);
  };
}

function eventOf(
  recordedOn: 'span' | 'log',
  entry: OtelSpan | OtelLog,
  thrown: Thrown,
  handled?: boolean,
): Loose {
  const { origin, traceId, spanId, attributes } = entry;
  const trace = {
    trace_id: traceId,
    span_id: spanId,
    parent_span_id: 'parentId' in entry ? entry.parentId : null,
  };
  return {
    platform: origin.platform,
    release: origin.release,
    environment: origin.environment,
    // An event with a server's name is not taken for a browser's.
    server_name: origin.platform === 'javascript' ? null : origin.host,
    tags: { service: origin.service },
    timestamp: secondsOf(thrown.time),
    exception: {
      values: [
        { type: thrown.type, value: thrown.message, stacktrace: thrown.stack, mechanism: { handled } },
      ],
    },
    contexts: {
      trace: { ...(traceId && trace), origin: `otlp.${recordedOn}` },
      runtime: origin.runtime.name ? origin.runtime : undefined,
    },
    extra: Object.fromEntries(
      Object.entries(attributes)
        .filter(([key]) => !/^(?:exception|user|enduser|http|url)\./.test(key))
        .slice(0, MOST_EXTRA),
    ),
  };
}

function routeOf(attributes: Data): string | undefined {
  const [method, route] = [first(attributes, 'http.request.method', 'http.method'), attributes['http.route']];
  return name(route) ? [name(method), name(route)].filter(Boolean).join(' ') : undefined;
}

function requestOf(attributes: Data): Loose {
  const headers = Object.entries(attributes)
    .filter(([key]) => key.startsWith(HEADER))
    .map(([key, value]) => [key.slice(HEADER.length), value]);
  return {
    method: first(attributes, 'http.request.method', 'http.method'),
    url: first(attributes, 'url.full', 'http.url', 'url.path', 'http.target'),
    query_string: attributes['url.query'],
    headers: [...headers, ['user-agent', first(attributes, 'user_agent.original', 'http.user_agent')]],
  };
}
