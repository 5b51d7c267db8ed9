import type { Data } from '../../essence/model/facts.ts';
import { readImages } from './images.ts';
import type { Loose } from './loose.ts';
import { array, object } from './loose.ts';
import type { Arrival, ErrorEvent, Pass } from './model.ts';
import { attributes } from './passes/attributes.ts';
import { breadcrumbs } from './passes/breadcrumbs.ts';
import { contexts } from './passes/contexts.ts';
import { cuts } from './passes/cuts.ts';
import { exceptions } from './passes/exceptions.ts';
import { message } from './passes/message.ts';
import { printedStack } from './passes/printed-stack.ts';
import { request } from './passes/request.ts';
import { shapes } from './passes/shapes.ts';
import { habitsOf, type SdkHabits } from './sdks.ts';
import { readStack, withoutLocals } from './stack.ts';

const PASSES: Pass[] = [
  shapes,
  cuts,
  attributes,
  message,
  printedStack,
  exceptions,
  breadcrumbs,
  request,
  contexts,
];

/** An event's stacks and debug images as they were sent, which is what the events of one bug have in common. */
export interface SentStacks {
  /** One for each exception, and then for each thread. In place of its locals, a frame has a slot that stands for them. */
  traces: unknown[];
  images: unknown;
  choosesInApp: SdkHabits['choosesInApp'];
}

export interface Outline {
  /** Without its frames and images. */
  event: ErrorEvent;
  stacks: SentStacks;
  /** The locals that a frame's slot stands for. */
  locals(slot: Data): Data;
}

/** Makes an event of any JSON object. A field that cannot be read is dropped and noted, and the event survives. */
export function normalizeEvent(id: string, payload: Loose, arrival: Arrival): ErrorEvent {
  const { event: outline, stacks, locals } = normalizeOutline(id, payload, arrival);
  const event = withStacks(outline, stacks);
  for (const { frames } of [...event.exceptions, ...event.threads])
    for (const frame of frames) if (frame.locals) frame.locals = locals(frame.locals);
  return { ...event, notes: [...new Set(event.notes)] };
}

/** A copy of an outline with its frames and images. */
export function withStacks(outline: ErrorEvent, { traces, images, choosesInApp }: SentStacks): ErrorEvent {
  const read = <T>(owner: T, index: number): T => ({
    ...owner,
    frames: readStack(traces[index], outline.platform, choosesInApp),
  });
  const exceptions = outline.exceptions.map(read) as ErrorEvent['exceptions'];
  const event = {
    ...outline,
    exceptions,
    threads: outline.threads.map((thread, index) => read(thread, exceptions.length + index)),
  };
  readImages(images, event);
  return event;
}

export function normalizeOutline(id: string, payload: Loose, arrival: Arrival): Outline {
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
  const raw: Loose = { ...payload };
  for (const pass of PASSES) pass(raw, event, arrival);

  const locals: Data[] = [];
  const note = (text: string): void => void event.notes.push(text);
  // The slot's number is a key, which scrubbing leaves alone under any rules.
  const traces = array(raw.stacktraces).map((trace) =>
    withoutLocals(trace, event.platform, note, (values) => ({ [locals.push(values) - 1]: null })),
  );
  return {
    event,
    stacks: { traces, images: object(raw.debug_meta)?.images, choosesInApp: habitsOf(raw).choosesInApp },
    locals: (slot) => locals[Number(Object.keys(slot)[0])] ?? {},
  };
}
