// From an SDK's error event to an occurrence. Most of the work is on its failure: the exceptions with their stacks, which
// are normalized, scrubbed, symbolicated and grouped. The next event of the same bug brings the same failure, so that
// work is done once and found again by the failure's bytes, which are then not even parsed.

import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { type JsonObject, readJsonObject } from '../../envelope/index.ts';
import { object } from '../event/loose.ts';
import type { Arrival } from '../event/model.ts';
import { normalizeCircumstances, normalizeEvent } from '../event/normalize.ts';
import { scrubEvent } from '../event/scrub/event.ts';
import { version1Text } from '../issues/grouping/index.ts';
import { type Failure, failureOf, type Occurrence, occurrenceOf } from '../issues/record/occurrence.ts';
import type { Project } from '../projects/projects.ts';
import { MiB } from '../settings.ts';
import { symbolicate } from '../symbolicate/index.ts';
import type { Uploads } from '../symbolicate/symbolicator.ts';
import { MINUTE } from '../time.ts';
import { membersOf, objectOf } from './members.ts';

export interface Sending {
  project: Project;
  arrival: Arrival;
  uploads: Uploads;
  /** The id to store an event under. */
  idOf(payload: JsonObject): string;
  /** What to note on the event, of how it was read. */
  notes: string[];
}

/** A payload's fields that differ between the events of one bug, and have no say in its failure. */
const CIRCUMSTANCES = new Set(
  'event_id timestamp breadcrumbs request user contexts extra tags sdk server_name transaction level environment'.split(
    ' ',
  ),
);
/** A payload's fields that only its failure needs. */
const OF_FAILURE = new Set('exception threads stacktrace debug_meta'.split(' '));
/** The installed packages. Nothing reads them, and they are often the largest field after the stack. */
const UNREAD = 'modules';

/**
 * By a checksum of their bytes. A failure is kept when it comes a second time, so that those which never repeat take little
 * room. It expires, so that a symbolicator gets to try again, and to mark its uploads as still in use.
 */
const failures = new LRUCache<string, { failure?: Failure; json?: Buffer }>({
  max: 4000,
  maxSize: 4 * MiB,
  ttl: MINUTE,
});

/** Null where `json` is no JSON object. */
export async function readErrorJson(json: Uint8Array, sending: Sending): Promise<Occurrence | null> {
  const members = membersOf(json)?.filter(({ key }) => key !== UNREAD);
  const without = (fields: Set<string>) => objectOf(members?.filter(({ key }) => !fields.has(key)) ?? []);
  const payload = members && readJsonObject(without(OF_FAILURE));
  if (!payload) return null;
  if (failureNeedsCircumstances(payload)) {
    const whole = readJsonObject(json);
    return whole ? readError(whole, sending) : null;
  }
  const failure = await findFailure(without(CIRCUMSTANCES), sending);
  if (!failure) return null;

  const { project, arrival, uploads, idOf, notes } = sending;
  const event = normalizeCircumstances(idOf(payload), payload, arrival);
  scrubEvent(event, uploads.scrub, project.salt);
  const { exceptions, threads, images, message, template, handled } = failure.event;
  const allNotes = [...new Set([...event.notes, ...failure.event.notes, ...notes])];
  Object.assign(event, { exceptions, threads, images, message, template, handled, notes: allNotes });
  return occurrenceOf(event, failure, arrival.receivedAt);
}

/** Does all of the work, whether or not the failure was seen before. */
export async function readError(payload: JsonObject, sending: Sending): Promise<Occurrence> {
  const failure = await readFailure(sending.idOf(payload), payload, sending);
  failure.event.notes.push(...sending.notes);
  return occurrenceOf(failure.event, failure, sending.arrival.receivedAt);
}

async function findFailure(json: Buffer, sending: Sending): Promise<Failure | undefined> {
  const { project, uploads } = sending;
  const key = `${crc32(json)} ${project.id} ${uploads.revision} ${JSON.stringify(project.scrub)}`;
  const known = failures.get(key);
  if (known?.json?.equals(json)) return known.failure;

  const payload = readJsonObject(json);
  if (!payload) return undefined;
  const failure = await readFailure('', payload, sending);
  failures.set(key, known ? { failure, json } : {}, { size: 2 * key.length + (known ? 2 * json.length : 0) });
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
