import { randomUUID } from 'node:crypto';
import { type Item, type JsonObject, parseEventId, readJson, readJsonObject } from '../../envelope/index.ts';
import type { LogLine, Span } from '../../essence/model/facts.ts';
import { type Feedback, feedbackEvents, readFeedback } from '../event/feedback.ts';
import { describeMinidump } from '../event/minidump.ts';
import type { Arrival } from '../event/model.ts';
import { type RequestCount, spanRequests, transactionRequests } from '../event/requests.ts';
import { scrubFields } from '../event/scrub/event.ts';
import type { Scrubber } from '../event/scrub/scrubber.ts';
import { securityEvents } from '../event/security-report.ts';
import { type SessionCount, sessionAggregates, sessionUpdate } from '../event/sessions.ts';
import { logLines, streamedSpans, type Traced, transactionSpans } from '../event/telemetry.ts';
import { hashUser } from '../event/user.ts';
import { sessionVisits, spanVisits, transactionVisits, type Visit } from '../event/visits.ts';
import type { Occurrence } from '../issues/recording/occurrence.ts';
import { type DailyVisit, toDailyVisits } from '../issues/tallies/traffic.ts';
import type { Project } from '../projects/projects.ts';
import type { Uploads } from '../symbolicate/symbolicator.ts';
import { type Chunk, toChunks } from '../telemetry/traces.ts';
import type { Sending } from './errors.ts';
import { readError } from './errors.ts';
import { MAX_CONTAINER_BYTES, MAX_ENTRIES, MAX_EVENT_BYTES, MAX_JSON_VALUES, MAX_TRACES } from './limits.ts';
import { type Derived, translateOtlp } from './otlp/index.ts';
import type { Signal } from './otlp/protobuf.ts';

/** What was read from an item, ready to be written. */
export interface ItemResult {
  occurrences?: Occurrence[];
  spans?: Chunk[];
  logs?: Chunk[];
  sessions?: SessionCount[];
  requests?: RequestCount[];
  feedback?: Feedback[];
  visits?: DailyVisit[];
  /** Envelopes that the item was turned into, for the inbox. */
  derived?: Derived[];
}

/** What a handler knows besides its item. */
export interface Delivery {
  project: Project;
  scrub: Scrubber;
  arrival: Arrival;
  uploads: Uploads;
  /** Whether part of the item was left out for a limit. A handler that leaves out more sets it. */
  cut: boolean;
  /** Whether a minidump came in the same envelope. */
  hasMinidump?: boolean;
  /** Gives the id that the SDK was answered with, once: a second event in the envelope keeps its own. */
  takeEventId(): string | null;
}

/** Gives null for a payload that it cannot read. */
type Handler = (item: Item, delivery: Delivery) => Promise<ItemResult | null> | ItemResult | null;

interface ItemType {
  handle?: Handler;
  maxBytes?: number;
  /** Its payload may be protobuf, so its handler keeps to a limit on values itself. */
  otlp?: true;
}

const json =
  (
    handle: (payload: JsonObject, delivery: Delivery, item: Item) => Promise<ItemResult> | ItemResult,
  ): Handler =>
  (item, delivery) => {
    const payload = readJsonObject(item.payload);
    return payload ? handle(payload, delivery, item) : null;
  };

function sendingOf({ project, arrival, uploads, cut, takeEventId }: Delivery): Sending {
  return {
    project,
    arrival,
    uploads,
    idOf: ({ event_id }) => takeEventId() ?? parseEventId(event_id) ?? newEventId(),
    notes: cut ? [`event: cut after ${MAX_JSON_VALUES} values`] : [],
  };
}

async function events(payloads: JsonObject[], delivery: Delivery): Promise<ItemResult> {
  const occurrences: Occurrence[] = [];
  for (const payload of payloads) occurrences.push(await readError(payload, sendingOf(delivery)));
  return { occurrences };
}

const error = json((payload, delivery) =>
  events([delivery.hasMinidump ? describeMinidump(payload) : payload], delivery),
);

const securityReport: Handler = (item, delivery) => {
  const report = readJson(item.payload);
  return report === undefined ? null : events(securityEvents(report, item.headers), delivery);
};

/** Of an item's spans or log lines, those within the limits, ready to store. */
function chunksOf<T extends Span | LogLine>(
  entries: Traced<T>[],
  { payload }: Item,
  delivery: Delivery,
): Chunk[] {
  const traces = new Set([...new Set(entries.map(([traceId]) => traceId))].slice(0, MAX_TRACES));
  const kept = entries.slice(0, MAX_ENTRIES).filter(([traceId]) => traces.has(traceId));
  const { chunks, cut } = toChunks(
    kept,
    (entry) => scrubFields(entry, delivery.scrub),
    payload,
    delivery.arrival.receivedAt,
    delivery.project.salt,
  );
  delivery.cut ||= cut || kept.length < entries.length;
  return chunks;
}

const dailyVisitsOf = (visits: Visit[], { scrub, project }: Delivery): DailyVisit[] =>
  toDailyVisits(visits.slice(0, MAX_TRACES), scrub, project.salt);

/** As an event's are, so that traffic and errors name a release alike. */
const scrubbedNames = <T extends SessionCount | RequestCount>(counts: T[], scrub: Scrubber): T[] =>
  counts.map((count) => ({
    ...count,
    release: count.release && scrub.version(count.release),
    environment: scrub.text(count.environment),
  }));

const spans = (
  read: typeof streamedSpans,
  visits: typeof spanVisits,
  requests: typeof spanRequests,
): Handler =>
  json((payload, delivery, item) => {
    const { arrival } = delivery;
    return {
      spans: chunksOf(read(payload, arrival), item, delivery),
      visits: dailyVisitsOf(visits(payload, arrival), delivery),
      requests: scrubbedNames(requests(payload, arrival).slice(0, MAX_TRACES), delivery.scrub),
    };
  });

const logs = json((payload, delivery, item) => ({
  logs: chunksOf(logLines(payload, delivery.arrival), item, delivery),
}));

const feedback = json(async (payload, delivery) => ({
  ...(await events(feedbackEvents(payload), delivery)),
  feedback: readFeedback(payload).map(({ eventId, message, user }) => ({
    eventId,
    message: delivery.scrub.text(message),
    user: user && hashUser(delivery.project.salt, user),
  })),
}));

const sessions = (read: typeof sessionUpdate): Handler =>
  json((payload, delivery) => {
    const counts = read(payload, delivery.arrival);
    delivery.cut ||= counts.length > MAX_ENTRIES;
    return {
      sessions: scrubbedNames(counts.slice(0, MAX_ENTRIES), delivery.scrub).map((count) =>
        scrubFields(count, delivery.scrub),
      ),
      visits: dailyVisitsOf(sessionVisits(payload, delivery.arrival), delivery),
    };
  });

const otlp = (signal: Signal): ItemType => ({
  otlp: true,
  maxBytes: MAX_CONTAINER_BYTES,
  async handle(item, delivery) {
    const translated = await translateOtlp(signal, item);
    delivery.cut = translated?.cut ?? false;
    return translated && { derived: translated.envelopes };
  },
});

/** Every item is counted and forwarded. Those with a handler are also stored, and any other type counts as `unknown`. */
export const ITEM_TYPES = new Map<string, ItemType>([
  ['event', { handle: error, maxBytes: MAX_EVENT_BYTES }],
  ['raw_security', { handle: securityReport, maxBytes: MAX_EVENT_BYTES }],
  [
    'transaction',
    { handle: spans(transactionSpans, transactionVisits, transactionRequests), maxBytes: MAX_EVENT_BYTES },
  ],
  ['span', { handle: spans(streamedSpans, spanVisits, spanRequests), maxBytes: MAX_CONTAINER_BYTES }],
  ['log', { handle: logs, maxBytes: MAX_CONTAINER_BYTES }],
  ['session', { handle: sessions(sessionUpdate), maxBytes: MAX_EVENT_BYTES }],
  ['sessions', { handle: sessions(sessionAggregates), maxBytes: MAX_CONTAINER_BYTES }],
  ['feedback', { handle: feedback, maxBytes: MAX_EVENT_BYTES }],
  ['user_report', { handle: feedback, maxBytes: MAX_EVENT_BYTES }],
  ['otlp_traces', otlp('traces')],
  ['otlp_logs', otlp('logs')],
  ['attachment', {}],
  ['check_in', {}],
  ['client_report', {}],
  ['profile', {}],
  ['profile_chunk', {}],
  ['replay_event', {}],
  ['replay_recording', {}],
  ['replay_video', {}],
  ['security', {}],
  ['statsd', {}],
  ['trace_metric', {}],
]);

export function newEventId(): string {
  return randomUUID().replaceAll('-', '');
}
