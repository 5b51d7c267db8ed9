import type { LogLine, Span } from '../../essence/index.ts';
import type { Traced } from '../event/telemetry.ts';
import { digest, pack, unpack } from '../store/blob.ts';
import { changeFacts, showing } from '../store/stale.ts';
import { type Db, inChunks } from '../store/store.ts';

interface Entries {
  spans: Span;
  logs: LogLine;
}

export type Signal = keyof Entries;

/** The part of one item that belongs to one trace, ready to store. */
export interface Chunk {
  trace_id: string;
  digest: string;
  received_at: number;
  data: Buffer;
}

/** Bounds a read, since anyone can add to a trace whose id they know. The earliest arrivals are kept. */
const MOST_CHUNKS = 1000;
const MOST_ENTRIES = 10_000;

/** `payload` is the item as it was sent, by which a resend is recognized. */
export function toChunks(
  entries: Traced<Span | LogLine>[],
  payload: Uint8Array,
  receivedAt: number,
): Chunk[] {
  const byTrace = new Map<string, (Span | LogLine)[]>();
  for (const [traceId, entry] of entries) byTrace.get(traceId)?.push(entry) ?? byTrace.set(traceId, [entry]);
  const sent = digest(payload);
  return [...byTrace].map(([trace_id, list]) => ({
    trace_id,
    digest: sent,
    received_at: receivedAt,
    data: pack(list),
  }));
}

export async function storeChunks(
  trx: Db,
  signal: Signal,
  projectId: number,
  chunks: Chunk[],
): Promise<void> {
  const traceIds = chunks.map(({ trace_id }) => trace_id);
  await changeFacts(trx, showing.traces(projectId, traceIds), (facts) =>
    inChunks(chunks, (part) =>
      facts
        .insertInto(signal)
        .values(part.map((chunk) => ({ project_id: projectId, ...chunk })))
        .onConflict((conflict) => conflict.doNothing())
        .execute(),
    ),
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
  const chunks = await db
    .selectFrom(signal as Signal)
    .select(['project_id', 'data'])
    .where('project_id', 'in', [home, ...others.map(({ id }) => id)])
    .where('trace_id', '=', traceId)
    .orderBy('received_at')
    .orderBy('digest')
    .limit(MOST_CHUNKS)
    .execute();

  const entries: Entries[S][] = [];
  for (const { project_id, data } of chunks) {
    if (entries.length >= MOST_ENTRIES) break;
    const project = project_id === home ? undefined : others.find(({ id }) => id === project_id)?.slug;
    for (const entry of unpack<Entries[S][]>(data)) entries.push({ ...entry, project });
  }
  return entries.slice(0, MOST_ENTRIES);
}
