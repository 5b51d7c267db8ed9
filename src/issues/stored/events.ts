// An event as it is stored. The events of one bug have the same stack, which is most of their size, so it is kept once
// in `stacks` and each event holds only the rest.
import { sql } from 'kysely';
import type { Data } from '../../../essence/model/facts.ts';
import type { ErrorEvent, EventFrame } from '../../event/model.ts';
import { digest, pack, packJson, unpack, unpackWithin } from '../../store/blob.ts';
import type { EventBody } from '../../store/schema.ts';
import { type Db, inChunks } from '../../store/store.ts';

export interface PackedEvent {
  data: EventBody;
  /** Null when `data` is the whole event. */
  frames: Uint8Array | null;
  /** The digest of `frames`. */
  stack?: string | null;
}

/** An event without its frames. Their local variables differ from one event to the next, so they stay here. */
interface Remainder extends ErrorEvent {
  locals: [owner: number, frame: number, Data][];
}

export interface SharedStack extends Pick<Remainder, 'locals'> {
  frames: Buffer;
  stack: string;
}

/** A shorter stack takes less room than a row of its own would. */
const LEAST_SHARED = 400;

/** Selects, beside an event's `data`, what `unpackEvent` needs of its stack. */
export const sharedFrames = sql<Uint8Array | null>`(select stacks.data from stacks
  where stacks.project_id = events.project_id and stacks.digest = events.stack)`.as('frames');

export function packWhole(event: ErrorEvent): PackedEvent {
  return { data: pack(event) as unknown as EventBody, frames: null };
}

/** Nothing for a stack that is short. */
export function shareStack(event: ErrorEvent): SharedStack | undefined {
  const locals: Remainder['locals'] = [];
  const stacks = [...event.exceptions, ...event.threads].map(({ frames }, owner) =>
    frames.map((frame, index) => {
      if (!frame.locals) return frame;
      locals.push([owner, index, frame.locals]);
      return { ...frame, locals: undefined };
    }),
  );
  const json = JSON.stringify(stacks);
  return json.length < LEAST_SHARED
    ? undefined
    : { frames: ownCopy(packJson(json)), stack: digest(json), locals };
}

/** `localsOf` gives what to store for the locals of a frame. */
export function packEvent(
  event: ErrorEvent,
  shared: SharedStack | undefined,
  localsOf = (locals: Data): Data => locals,
): PackedEvent {
  const restacked = (framesOf: (frames: EventFrame[]) => EventFrame[]) => {
    const restack = <T extends { frames: EventFrame[] }>(owner: T): T => ({
      ...owner,
      frames: framesOf(owner.frames),
    });
    return {
      ...event,
      exceptions: event.exceptions.map(restack),
      threads: event.threads.map(restack),
    } as ErrorEvent;
  };
  if (!shared)
    return packWhole(
      restacked((frames) =>
        frames.map((frame) => (frame.locals ? { ...frame, locals: localsOf(frame.locals) } : frame)),
      ),
    );

  const locals = shared.locals.map(([owner, index, values]) => [owner, index, localsOf(values)]);
  return {
    data: pack({ ...restacked(() => []), locals }) as unknown as EventBody,
    frames: shared.frames,
    stack: shared.stack,
  };
}

export function unpackEvent({ data, frames }: PackedEvent): ErrorEvent {
  const document = unpack<ErrorEvent>(bytesOf(data));
  return frames ? withFrames(document as Remainder, unpack(frames)) : document;
}

/** With the size of its JSON. Nothing where a part of that is over `most` bytes. */
export function unpackEventWithin(
  { data, frames }: PackedEvent,
  most: number,
): { document: ErrorEvent; bytes: number } | undefined {
  const own = unpackWithin<ErrorEvent>(bytesOf(data), most);
  if (!own || !frames) return own;
  const stacks = unpackWithin<EventFrame[][]>(frames, most);
  return (
    stacks && {
      document: withFrames(own.document as Remainder, stacks.document),
      bytes: own.bytes + stacks.bytes,
    }
  );
}

function withFrames({ locals, ...event }: Remainder, stacks: EventFrame[][]): ErrorEvent {
  for (const [owner, index, values] of locals)
    Object.assign(stacks[owner]?.[index] ?? {}, { locals: values });
  for (const [index, owner] of [...event.exceptions, ...event.threads].entries())
    owner.frames = stacks[index] ?? [];
  return event;
}

/** The event as one document, which is how a pin keeps it. */
export function wholeOf(packed: PackedEvent): Uint8Array {
  return bytesOf((packed.frames ? packWhole(unpackEvent(packed)) : packed).data);
}

/** Stores the stacks that these events refer to. `trx` must hold the project's lock. */
export async function keepStacks(trx: Db, projectId: number, events: PackedEvent[]): Promise<void> {
  const wanted = new Map(events.flatMap(({ stack, frames }) => (stack && frames ? [[stack, frames]] : [])));
  const stored = await inChunks([...wanted.keys()], (digests) =>
    trx
      .selectFrom('stacks')
      .select('digest')
      .where('project_id', '=', projectId)
      .where('digest', 'in', digests)
      .execute(),
  );
  for (const row of stored) wanted.delete(row.digest);
  await inChunks([...wanted], (chunk) =>
    trx
      .insertInto('stacks')
      .values(chunk.map(([digest, data]) => ({ project_id: projectId, digest, data })))
      .execute(),
  );
}

/** Deletes the stacks of these deleted events that no other event has. `trx` must hold the project's lock. */
export async function dropUnusedStacks(
  trx: Db,
  projectId: number,
  gone: { stack?: string | null }[],
): Promise<void> {
  const unused = sql<boolean>`not exists (select 1 from events where stack = digest and events.project_id = stacks.project_id)`;
  await inChunks([...new Set(gone.flatMap(({ stack }) => stack ?? []))], (digests) =>
    trx
      .deleteFrom('stacks')
      .where('project_id', '=', projectId)
      .where('digest', 'in', digests)
      .where(unused)
      .execute(),
  );
}

function bytesOf(data: EventBody): Uint8Array {
  return data as unknown as Uint8Array;
}

/** A packed buffer is a view of a larger one, which a cache would keep alive. */
function ownCopy(bytes: Buffer): Buffer {
  return Buffer.from(Uint8Array.prototype.slice.call(bytes).buffer);
}
