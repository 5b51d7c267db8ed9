import { createHash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { Problem } from '../problem.ts';
import { MiB } from '../settings.ts';
import type { Row } from '../store/schema.ts';
import { type Db, inChunks } from '../store/store.ts';

/** A chunk is one row and one write, which an acknowledgement may have to wait for. */
export const CHUNK_BYTES = 2 * MiB;
export const TOO_LARGE = `is over the chunkSize of ${CHUNK_BYTES} bytes`;

export type Chunk = Pick<Row<'upload_chunks'>, 'data' | 'gzipped'>;

/** The project that a token is bound to. Chunks name no project, so this keeps one team's from another. */
export type Uploader = number | null;

/** A file that is read from its chunks a range at a time. */
export interface ChunkedFile {
  size: number;
  read(start: number, end: number): AsyncGenerator<Uint8Array>;
}

const nameOf = (uploader: Uploader, sha1: string): string => `${uploader ?? ''}:${sha1}`;

/** Checks a chunk, and stores it as it was sent. */
export async function storeChunk(
  db: Db,
  uploader: Uploader,
  sha1: string,
  { data, gzipped }: Chunk,
): Promise<void> {
  const refuse = (fault: string) => new Problem('bad_request', `Chunk ${sha1} ${fault}.`);
  const content = await contentOf({ data, gzipped }).catch((error: Error) => {
    throw refuse(error instanceof RangeError ? TOO_LARGE : `is corrupt: it is not gzip (${error.message})`);
  });
  if (content.length > CHUNK_BYTES) throw refuse(TOO_LARGE);
  const actual = createHash('sha1').update(content).digest('hex');
  if (actual !== sha1) throw refuse(`is corrupt: its SHA-1 is ${actual}. Upload it again`);
  await db
    .insertInto('upload_chunks')
    .values({ name: nameOf(uploader, sha1), project_id: uploader, received_at: Date.now(), data, gzipped })
    .onConflict((row) => row.column('name').doUpdateSet({ received_at: Date.now() }))
    .execute();
}

async function contentOf({ data, gzipped }: Chunk): Promise<Uint8Array> {
  // With room for all of it, the output is written in one go and never copied.
  return gzipped
    ? promisify(gunzip)(data, { maxOutputLength: CHUNK_BYTES, chunkSize: CHUNK_BYTES + 1 })
    : data;
}

/** One at a time, since an acknowledgement may be waiting for the write lock. */
export async function deleteChunks(db: Db, uploader: Uploader, sha1s: string[]): Promise<void> {
  for (const sha1 of sha1s) {
    await db.deleteFrom('upload_chunks').where('name', '=', nameOf(uploader, sha1)).execute();
    await setImmediate();
  }
}

/** Those that the uploader has yet to send. One from before `since` is asked for again, lest it expire midway. */
export async function missingChunks(
  db: Db,
  uploader: Uploader,
  sha1s: string[],
  since: number,
): Promise<string[]> {
  const wanted = new Map(sha1s.map((sha1) => [nameOf(uploader, sha1), sha1]));
  const held = await inChunks([...wanted.keys()], (names) =>
    db
      .selectFrom('upload_chunks')
      .select('name')
      .where('name', 'in', names)
      .where('received_at', '>=', since)
      .execute(),
  );
  for (const { name } of held) wanted.delete(name);
  return [...wanted.values()];
}

/** Joins chunks into a file, and checks it against its checksum. */
export async function joinChunks(
  db: Db,
  uploader: Uploader,
  sha1s: string[],
  checksum: string,
): Promise<ChunkedFile> {
  const recent = new LRUCache<string, Uint8Array>({
    max: 4,
    async fetchMethod(sha1) {
      const chunk = await db
        .selectFrom('upload_chunks')
        .select(['data', 'gzipped'])
        .where('name', '=', nameOf(uploader, sha1))
        .executeTakeFirstOrThrow();
      return contentOf(chunk);
    },
  });

  const hash = createHash('sha1');
  const spans: { sha1: string; from: number; to: number }[] = [];
  let size = 0;
  for (const sha1 of sha1s) {
    const data = await recent.forceFetch(sha1);
    hash.update(data);
    spans.push({ sha1, from: size, to: size + data.length });
    size += data.length;
  }
  if (hash.digest('hex') !== checksum)
    throw new Problem('bad_request', "The chunks do not add up to the bundle's checksum. Upload it again.");

  return {
    size,
    async *read(start, end) {
      for (const { sha1, from } of spans.filter(({ from, to }) => from < end && to > start))
        yield (await recent.forceFetch(sha1)).subarray(Math.max(start - from, 0), end - from);
    },
  };
}
