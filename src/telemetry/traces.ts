import { sql } from 'kysely';
import type { LogLine, Span } from '../../essence/model/facts.ts';
import type { Traced } from '../event/telemetry.ts';
import { hashUser } from '../event/user.ts';
import { reanalyse } from '../jobs/reanalyse.ts';
import { MiB } from '../settings.ts';
import { digest, pack, unpackWithin } from '../store/blob.ts';
import { type Db, inChunks } from '../store/store.ts';

interface Entries {
  spans: Span;
  logs: LogLine;
}

export type Signal = keyof Entries;

/** The part of one item that belongs to one trace and user, ready to store. */
export interface Chunk {
  trace_id: string;
  digest: string;
  received_at: number;
  data: Buffer;
  user_hash: string | null;
}

/** Bounds a read, since anyone can add to a trace whose id they know. The earliest arrivals are kept. */
const MOST_CHUNKS = 1000;
const MOST_ENTRIES = 10_000;
const MOST_BYTES = 4 * MiB;
/** In characters of JSON. More of one trace could not be read back. */
const CHUNK_LENGTH = MOST_BYTES / 4;

/** `payload` is the item as it was sent, by which a resend is recognized. `cut` says that entries were left out. */
export function toChunks<T extends Span | LogLine>(
  entries: Traced<T>[],
  scrubbed: (entry: T) => T,
  payload: Uint8Array,
  receivedAt: number,
  salt: string,
): { chunks: Chunk[]; cut: boolean } {
  const groups = new Map<string, { traceId: string; user: string | null; list: T[]; length: number }>();
  let cut = false;
  for (const [traceId, entry, user] of entries) {
    const key = traceId + (user ?? '');
    const group = groups.get(key) ?? { traceId, user, list: [], length: 0 };
    const length = group.length + JSON.stringify(entry).length;
    if (length > CHUNK_LENGTH) {
      cut = true;
      continue;
    }
    group.list.push(scrubbed(entry));
    groups.set(key, { ...group, length });
  }

  const sent = digest(payload);
  const chunks = [...groups.values()].map(({ traceId, user, list }) => {
    const user_hash = user && hashUser(salt, user);
    return {
      trace_id: traceId,
      digest: sent + (user_hash ?? ''),
      received_at: receivedAt,
      data: pack(list),
      user_hash,
    };
  });
  return { chunks, cut };
}

export async function storeChunks(
  trx: Db,
  signal: Signal,
  projectId: number,
  chunks: Chunk[],
): Promise<void> {
  await inChunks(chunks, (part) =>
    trx
      .insertInto(signal)
      .values(part.map((chunk) => ({ project_id: projectId, ...chunk })))
      .onConflict((conflict) => conflict.doNothing())
      .execute(),
  );
  await reanalyse.traces(
    trx,
    chunks.map(({ trace_id }) => trace_id),
  );
}

/** A trace's spans or log lines in the `home` project, and in `others`, whose entries then carry their slug. */
export async function readTrace<S extends Signal>(
  db: Db,
  signal: S,
  traceId: string,
  home: number,
  others: { id: number; slug: string }[] = [],
): Promise<Entries[S][]> {
  const inOrder = db
    .selectFrom(signal as Signal)
    .where('project_id', 'in', [home, ...others.map(({ id }) => id)])
    .where('trace_id', '=', traceId)
    .orderBy('received_at')
    .orderBy('digest');
  const sizes = await inOrder.select(sql<number>`length(data)`.as('size')).limit(MOST_CHUNKS).execute();
  let stored = 0;
  const fitting = sizes.filter(({ size }) => {
    stored += size;
    return stored <= MOST_BYTES;
  });
  if (fitting.length === 0) return [];

  const entries: Entries[S][] = [];
  let room = MOST_BYTES;
  for (const { project_id, data } of await inOrder
    .select(['project_id', 'data'])
    .limit(fitting.length)
    .execute()) {
    const chunk = entries.length < MOST_ENTRIES && unpackWithin<Entries[S][]>(data, room);
    if (!chunk) break;
    room -= chunk.bytes;
    const project = project_id === home ? undefined : others.find(({ id }) => id === project_id)?.slug;
    for (const entry of chunk.document) entries.push({ ...entry, project });
  }
  return entries.slice(0, MOST_ENTRIES);
}
