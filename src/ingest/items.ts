import { randomUUID } from 'node:crypto';
import { type Item, type JsonObject, parseEventId, readJson, readJsonObject } from '../../envelope/index.ts';
import { type Feedback, readFeedback } from '../event/feedback.ts';
import type { Arrival } from '../event/model.ts';
import { normalizeEvent } from '../event/normalize.ts';
import { scrubEvent } from '../event/scrub/event.ts';
import type { Scrubber } from '../event/scrub/scrubber.ts';
import { securityEvents } from '../event/security-report.ts';
import { type SessionCount, sessionAggregates, sessionUpdate } from '../event/sessions.ts';
import { logLines, streamedSpans, transactionSpans } from '../event/telemetry.ts';
import { type Occurrence, toOccurrence } from '../issues/record/occurrence.ts';
import type { Project } from '../projects/projects.ts';
import { symbolicate } from '../symbolicate/index.ts';
import type { Uploads } from '../symbolicate/symbolicator.ts';
import { type Chunk, toChunks } from '../telemetry/traces.ts';
import { MAX_CONTAINER_BYTES, MAX_EVENT_BYTES } from './limits.ts';

/** What was read from an item, ready to be written. */
export interface ItemResult {
  occurrences?: Occurrence[];
  spans?: Chunk[];
  logs?: Chunk[];
  sessions?: SessionCount[];
  feedback?: Feedback[];
}

/** What a handler knows besides its item. */
export interface Delivery {
  project: Project;
  scrub: Scrubber;
  arrival: Arrival;
  uploads: Uploads;
  /** Gives the id that the SDK was answered with, once: a second event in the envelope keeps its own. */
  takeEventId(): string | null;
}

/** Gives null for a payload that it cannot read. */
type Handler = (item: Item, delivery: Delivery) => Promise<ItemResult | null> | ItemResult | null;

interface ItemType {
  handle?: Handler;
  maxBytes?: number;
}

const json =
  (
    handle: (payload: JsonObject, delivery: Delivery, item: Item) => Promise<ItemResult> | ItemResult,
  ): Handler =>
  (item, delivery) => {
    const payload = readJsonObject(item.payload);
    return payload ? handle(payload, delivery, item) : null;
  };

async function events(payloads: JsonObject[], delivery: Delivery): Promise<ItemResult> {
  const { project, scrub, arrival } = delivery;
  const occurrences: Occurrence[] = [];
  for (const payload of payloads) {
    const id = delivery.takeEventId() ?? parseEventId(payload.event_id) ?? newEventId();
    const event = normalizeEvent(id, payload, arrival);
    scrubEvent(event, scrub, project.salt);
    await symbolicate(event, delivery.uploads);
    occurrences.push(toOccurrence(event, arrival.receivedAt));
  }
  return { occurrences };
}

const securityReport: Handler = (item, delivery) => {
  const report = readJson(item.payload);
  return report === undefined ? null : events(securityEvents(report, item.headers), delivery);
};

const spans = (read: typeof streamedSpans): Handler =>
  json((payload, { scrub, arrival }, item) => {
    const entries = read(payload, arrival);
    for (const [, span] of entries)
      Object.assign(span, { name: scrub.text(span.name), attributes: scrub.data(span.attributes) });
    return { spans: toChunks(entries, item.payload, arrival.receivedAt) };
  });

const logs = json((payload, { scrub, arrival }, item) => {
  const entries = logLines(payload, arrival);
  for (const [, line] of entries)
    Object.assign(line, { body: scrub.text(line.body), attributes: scrub.data(line.attributes) });
  return { logs: toChunks(entries, item.payload, arrival.receivedAt) };
});

const feedback = json((payload, { scrub }) => ({
  feedback: readFeedback(payload).map(({ eventId, message }) => ({ eventId, message: scrub.text(message) })),
}));

const sessions = (read: typeof sessionUpdate): Handler =>
  json((payload, { arrival }) => ({ sessions: read(payload, arrival) }));

/** Every item is counted and forwarded. Those with a handler are also stored, and any other type counts as `unknown`. */
export const ITEM_TYPES = new Map<string, ItemType>([
  ['event', { handle: json((payload, delivery) => events([payload], delivery)), maxBytes: MAX_EVENT_BYTES }],
  ['raw_security', { handle: securityReport, maxBytes: MAX_EVENT_BYTES }],
  ['transaction', { handle: spans(transactionSpans), maxBytes: MAX_EVENT_BYTES }],
  ['span', { handle: spans(streamedSpans), maxBytes: MAX_CONTAINER_BYTES }],
  ['log', { handle: logs, maxBytes: MAX_CONTAINER_BYTES }],
  ['session', { handle: sessions(sessionUpdate), maxBytes: MAX_EVENT_BYTES }],
  ['sessions', { handle: sessions(sessionAggregates), maxBytes: MAX_CONTAINER_BYTES }],
  ['feedback', { handle: feedback, maxBytes: MAX_EVENT_BYTES }],
  ['user_report', { handle: feedback, maxBytes: MAX_EVENT_BYTES }],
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
