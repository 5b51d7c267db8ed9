// An event as it is stored. The events of one bug have the same stack, which is most of their size, so it is kept once
// in `stacks` and each event holds only the rest.
import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Data } from '../../essence/index.ts';
import type { ErrorEvent, EventFrame } from '../event/model.ts';
import { MiB } from '../settings.ts';
import { digest, pack, packJson, unpack, unpackWithin } from '../store/blob.ts';
import { type Db, inChunks } from '../store/store.ts';
import type { EventBody } from '../store/tables.ts';

export interface PackedEvent {
  data: EventBody;
  /** Null when `data` is the whole event. */
  frames: Uint8Array | null;
  /** The digest of `frames`. */
  stack?: string;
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

/** By digest. A stack is packed when it comes a second time, so one that never repeats stays inside its event. */
const seen = new LRUCache<string, { frames?: Buffer }>({
  max: 4000,
  maxSize: 4 * MiB,
  sizeCalculation: ({ frames }) => 200 + (frames?.length ?? 0),
});

/** Selects, beside an event's `data`, what `unpackEvent` needs of its stack. */
export const sharedFrames = sql<Uint8Array | null>`(select stacks.data from stacks
  where stacks.project_id = events.project_id and stacks.digest = events.stack)`.as('frames');

export function packWhole(event: ErrorEvent): PackedEvent {
  return { data: pack(event) as unknown as EventBody, frames: null };
}

/** Nothing for a stack that is short, or has not been seen before. */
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
  if (json.length < LEAST_SHARED) return undefined;

  const stack = digest(json);
  const known = seen.get(stack);
  const frames = known && (known.frames ?? ownCopy(packJson(json)));
  if (!known?.frames) seen.set(stack, { frames });
  return frames && { frames, stack, locals };
}

export function packEvent(event: ErrorEvent, shared: SharedStack | undefined): PackedEvent {
  if (!shared) return packWhole(event);
  const { frames, stack, locals } = shared;
  const bare = <T>(owner: T): T => ({ ...owner, frames: [] });
  const rest = { ...event, exceptions: event.exceptions.map(bare), threads: event.threads.map(bare), locals };
  return { data: pack(rest) as unknown as EventBody, frames, stack };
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

function bytesOf(data: EventBody): Uint8Array {
  return data as unknown as Uint8Array;
}

/** A packed buffer is a view of a larger one, which the cache would keep alive. */
function ownCopy(bytes: Buffer): Buffer {
  return Buffer.from(Uint8Array.prototype.slice.call(bytes).buffer);
}
