import { posix } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { storable } from '../../event/loose.ts';
import { withoutAccount } from '../../event/scrub/accounts.ts';
import type { Row } from '../../store/schema.ts';
import { type Db, inChunks } from '../../store/store.ts';
import { type Artifact, linked, markUsed } from '../lookup.ts';
import { URL_LENGTH } from '../urls.ts';

/** One spelling for a source file's path, which a compiler and a bundle may write in two. Stored frames have no account names. */
export function sourceName(path: string): string {
  return storable(withoutAccount(posix.normalize(path.replaceAll('\\', '/'))), URL_LENGTH);
}

/** A project's files with these debug ids, the newest first. Finding one counts as using it. */
export async function findDebugFiles(db: Db, projectId: number, debugIds: string[]): Promise<Artifact[]> {
  const files = await linked(db, projectId).where('debug_id', 'in', debugIds).execute();
  if (files.length > 0) await markUsed(db, [...new Set(files.map(({ bundle_id }) => bundle_id))]);
  return files;
}

export function findInSourceBundle(
  db: Db,
  { bundle_id }: Artifact,
  path: string,
): Promise<Row<'artifacts'> | undefined> {
  return db
    .selectFrom('artifacts')
    .selectAll()
    .where((file) => file.and({ bundle_id, kind: 'source', url: sourceName(path) }))
    .executeTakeFirst();
}

/** Some parts of a file that was stored in parts, by their numbers. Those that it does not have are left out. */
export async function readParts(
  db: Db,
  { bundle_id, number }: Artifact,
  positions: number[],
): Promise<Map<number, Buffer>> {
  const parts = await inChunks(positions, (some) =>
    db
      .selectFrom('artifact_parts')
      .select(['position', 'data'])
      .where((part) => part.and({ bundle_id, number }))
      .where('position', 'in', some)
      .execute(),
  );
  return new Map(parts.map(({ position, data }) => [position, inflateRawSync(data)]));
}

/** All of a file that was stored in parts. */
export async function* streamParts(db: Db, file: Artifact): AsyncGenerator<Buffer> {
  for (let position = 0; ; position++) {
    const part = (await readParts(db, file, [position])).get(position);
    if (!part) return;
    yield part;
  }
}
