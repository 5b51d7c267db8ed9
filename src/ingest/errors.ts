// From an SDK's error event to an occurrence. Most of the work is on its failure: the exceptions with their stacks, which
// are normalized, scrubbed, symbolicated and grouped. The next event of the same bug brings the same failure, so that
// work is done once and found again by its content.
import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../../envelope/index.ts';
import { object } from '../event/loose.ts';
import type { Arrival, ErrorEvent } from '../event/model.ts';
import { normalizeEvent } from '../event/normalize.ts';
import { scrubEvent } from '../event/scrub/event.ts';
import { version1Text } from '../issues/grouping/index.ts';
import { type Failure, failureOf, type Occurrence, occurrenceOf } from '../issues/record/occurrence.ts';
import type { Project } from '../projects/projects.ts';
import { MiB } from '../settings.ts';
import { digest } from '../store/blob.ts';
import { symbolicate } from '../symbolicate/index.ts';
import type { Uploads } from '../symbolicate/symbolicator.ts';
import { MINUTE } from '../time.ts';

interface Sending {
  project: Project;
  arrival: Arrival;
  uploads: Uploads;
}

/** A payload's fields that differ between the events of one bug, and have no say in its failure. */
const CIRCUMSTANCES = new Set(
  'event_id timestamp breadcrumbs request user contexts extra tags sdk modules server_name transaction level environment'.split(
    ' ',
  ),
);
/** A payload's fields that only its failure needs. */
const OF_FAILURE = new Set('exception threads stacktrace debug_meta'.split(' '));

/**
 * By content. A failure is kept when it comes a second time, so that those which never repeat push none out. It expires,
 * so that a symbolicator gets to try again, and to mark its uploads as still in use.
 */
const failures = new LRUCache<string, { failure?: Failure }>({ maxSize: 2 * MiB, ttl: MINUTE });
const ENTRY_BYTES = 200;

export async function readError(
  id: string,
  payload: JsonObject,
  sending: Sending,
  notes: string[],
): Promise<Occurrence> {
  const { project, arrival, uploads } = sending;
  if (failureNeedsCircumstances(payload)) {
    const failure = await readFailure(id, payload, sending);
    failure.event.notes.push(...notes);
    return occurrenceOf(failure.event, failure, arrival.receivedAt);
  }

  const failure = await findFailure(id, without(payload, CIRCUMSTANCES), sending);
  const own = normalizeEvent(id, without(payload, OF_FAILURE), arrival);
  scrubEvent(own, uploads.scrub, project.salt);
  const { exceptions, threads, images, message, handled } = failure.event;
  const allNotes = [...new Set([...own.notes, ...failure.event.notes, ...notes])];
  const event: ErrorEvent = { ...own, exceptions, threads, images, message, handled, notes: allNotes };
  return occurrenceOf(event, failure, arrival.receivedAt);
}

async function findFailure(id: string, payload: JsonObject, sending: Sending): Promise<Failure> {
  const { project, uploads } = sending;
  const content = contentOf([project.id, project.scrub, uploads.revision, payload]);
  if (content === undefined) return readFailure(id, payload, sending);

  const key = digest(content);
  const known = failures.get(key);
  if (known?.failure) return known.failure;
  const failure = await readFailure(id, payload, sending);
  failures.set(key, known ? { failure } : {}, { size: ENTRY_BYTES + (known ? content.length : 0) });
  return failure;
}

async function readFailure(
  id: string,
  payload: JsonObject,
  { project, arrival, uploads }: Sending,
): Promise<Failure> {
  const event = normalizeEvent(id, payload, arrival);
  const earlier = version1Text(event, uploads.scrub);
  scrubEvent(event, uploads.scrub, project.salt);
  await symbolicate(event, uploads);
  return failureOf(event, earlier);
}

/** A fingerprint can name the transaction or a tag, and the SDK puts a thrown object's values among the extra data. */
function failureNeedsCircumstances({ fingerprint, extra }: JsonObject): boolean {
  const hasVariable = [fingerprint]
    .flat()
    .some((part) => typeof part === 'string' && /\{\{(?! ?default ?\}\})/.test(part));
  return hasVariable || object(extra)?.__serialized__ !== undefined;
}

/** Nothing for a value that is nested too deeply to write out. */
function contentOf(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}

function without(payload: JsonObject, fields: Set<string>): JsonObject {
  return Object.fromEntries(Object.entries(payload).filter(([field]) => !fields.has(field)));
}
