// From an SDK's error event to an occurrence. Most of the work is on its frames, which are normalized, scrubbed,
// symbolicated, refined and packed. The events of one bug differ in their message, user and locals and share their frames,
// so that work is done once and found again by the frames.

import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../../envelope/json.ts';
import type { Arrival, ErrorEvent } from '../event/model.ts';
import type { SentStacks } from '../event/normalize.ts';
import { normalizeOutline, withStacks } from '../event/normalize.ts';
import { findFailure, refineStacks } from '../event/refine/index.ts';
import { scrubEvent, scrubFields } from '../event/scrub/event.ts';
import type { Occurrence } from '../issues/recording/occurrence.ts';
import { occurrenceOf } from '../issues/recording/occurrence.ts';
import type { SharedStack } from '../issues/stored/events.ts';
import { packEvent, shareStack } from '../issues/stored/events.ts';
import type { Project } from '../projects/projects.ts';
import { MiB } from '../settings.ts';
import { digest } from '../store/blob.ts';
import { awaitedBy, symbolicate } from '../symbolicate/index.ts';
import type { Uploads } from '../symbolicate/symbolicator.ts';
import { MINUTE } from '../time.ts';

export interface Sending {
  project: Project;
  arrival: Arrival;
  uploads: Uploads;
  /** The id to store an event under. */
  idOf(payload: JsonObject): string;
  /** What to note on the event, of how it was read. */
  notes: string[];
}

/** The work on one set of stacks. Events share it, so nothing may change its frames. */
interface Stacks extends Pick<ErrorEvent, 'exceptions' | 'threads' | 'images'> {
  /** A ProGuard mapping rewrites types and messages too. The work then holds only for these, as JSON. */
  messages: string | null;
  /** By how many wrappers were taken off, which decides the order of the stacks. */
  stored: Map<number, { shared: SharedStack | undefined; awaited: string[] }>;
}

/**
 * Stacks are kept when they come a second time, so that those which never repeat take little room, here and in the
 * database. They expire, so that a symbolicator gets to try again, and to mark its uploads as still in use.
 */
const known = new LRUCache<string, { stacks?: Stacks }>({ max: 4000, maxSize: 8 * MiB, ttl: MINUTE });

export async function readError(payload: JsonObject, sending: Sending): Promise<Occurrence> {
  const { project, arrival, uploads, idOf, notes } = sending;
  const { event, stacks: sent, locals } = normalizeOutline(idOf(payload), payload, arrival);
  scrubEvent(event, uploads.scrub, project.salt);

  const types = event.exceptions.map(({ type, module, link }) => [type, module, link]);
  const json = JSON.stringify([
    project.salt,
    project.scrub,
    uploads.revision,
    event.platform,
    event.release,
    event.dist,
    types,
    sent,
  ]);
  const key = digest(json);
  const before = known.get(key);
  const isReusable = before?.stacks && (before.stacks.messages ?? messagesOf(event)) === messagesOf(event);
  const stacks = (isReusable && before.stacks) || (await readStacks(event, sent, uploads));
  if (!isReusable) known.set(key, before ? { stacks } : {}, { size: before ? 4 * json.length : 100 });

  const exceptions = stacks.exceptions.map((done, index) =>
    stacks.messages ? { ...done } : { ...event.exceptions[index], frames: done.frames },
  );
  const whole = findFailure({
    ...event,
    exceptions: exceptions as ErrorEvent['exceptions'],
    threads: event.threads.map(({ name }, index) => ({ name, frames: stacks.threads[index]?.frames ?? [] })),
    images: stacks.images,
    notes: [...new Set([...event.notes, ...notes])],
  });

  const wrappers = whole.exceptions.filter(({ link }) => link?.as === 'wrapper').length;
  const { shared, awaited } = stacks.stored.get(wrappers) ?? {
    shared: before && shareStack(whole),
    awaited: awaitedBy(whole),
  };
  stacks.stored.set(wrappers, { shared, awaited });
  const packed = packEvent(whole, shared, (slot) => uploads.scrub.data(locals(slot)));
  return occurrenceOf(whole, arrival.receivedAt, packed, awaited);
}

const messagesOf = ({ exceptions }: ErrorEvent): string =>
  JSON.stringify(exceptions.map(({ frames: _, ...thrown }) => thrown));

async function readStacks(outline: ErrorEvent, sent: SentStacks, uploads: Uploads): Promise<Stacks> {
  const event = withStacks(outline, sent);
  for (const { frames } of [...event.exceptions, ...event.threads]) scrubFields(frames, uploads.scrub);
  scrubFields(event.images ?? [], uploads.scrub);
  await symbolicate(event, uploads);

  const { exceptions, threads, images } = refineStacks(event);
  const messages = images?.some(({ applied }) => applied) ? messagesOf(outline) : null;
  return { exceptions, threads, images, messages, stored: new Map() };
}
