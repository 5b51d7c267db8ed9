import type { Loose } from './loose.ts';
import type { Arrival, ErrorEvent, Pass } from './model.ts';
import { attributes } from './passes/attributes.ts';
import { breadcrumbs } from './passes/breadcrumbs.ts';
import { contexts } from './passes/contexts.ts';
import { exceptions } from './passes/exceptions.ts';
import { images } from './passes/images.ts';
import { message } from './passes/message.ts';
import { request } from './passes/request.ts';
import { shapes } from './passes/shapes.ts';

const PASSES: Pass[] = [shapes, attributes, message, exceptions, breadcrumbs, request, contexts, images];
const OF_FAILURE: Pass[] = [message, exceptions, images];
const OF_CIRCUMSTANCES = PASSES.filter((pass) => !OF_FAILURE.includes(pass));

/** Makes an event of any JSON object. A field that cannot be read is dropped and noted, and the event survives. */
export function normalizeEvent(id: string, payload: Loose, arrival: Arrival): ErrorEvent {
  return runPasses(PASSES, id, payload, arrival);
}

/** All of an event but its message, exceptions, threads and images. */
export function normalizeCircumstances(id: string, payload: Loose, arrival: Arrival): ErrorEvent {
  return runPasses(OF_CIRCUMSTANCES, id, payload, arrival);
}

function runPasses(passes: Pass[], id: string, payload: Loose, arrival: Arrival): ErrorEvent {
  const event: ErrorEvent = {
    id,
    at: arrival.receivedAt,
    level: 'error',
    platform: null,
    exceptions: [{ type: null, value: null, frames: [] }],
    threads: [],
    message: null,
    template: null,
    handled: null,
    logger: null,
    transaction: null,
    release: null,
    dist: null,
    environment: 'production',
    fingerprint: [],
    breadcrumbs: [],
    request: null,
    user: {},
    userKey: null,
    tags: {},
    contexts: {},
    extra: {},
    trace: null,
    notes: [],
  };
  const raw = { ...payload };
  for (const pass of passes) pass(raw, event, arrival);
  event.notes = [...new Set(event.notes)];
  return event;
}
