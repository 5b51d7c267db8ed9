import { deflateRawSync } from 'node:zlib';
import { hexId } from '../event/loose.ts';
import { MiB } from '../settings.ts';
import type { Store } from '../store/store.ts';
import type { Row } from '../store/tables.ts';
import { type ArchivedFile, readArchive, refuse } from './archive.ts';
import { joinChunks, type Uploader } from './chunks.ts';
import { commentOf, inlineMapOf, readMapJson } from './source-map-format.ts';
import { canonicalUrl, resolveUrl } from './urls.ts';

export interface Upload {
  uploader: Uploader;
  checksum: string;
  chunks: string[];
  projectIds: number[];
}

type Artifact = Omit<Row<'artifacts'>, 'bundle_id'>;
type Part = Omit<Row<'artifact_parts'>, 'bundle_id'>;

/** Files share a commit up to these bounds, so that neither many small ones nor a large one holds up ingest. */
const PART_BYTES = MiB;
const PARTS_PER_WRITE = 200;

/** Checks an upload and stores it as a new bundle of each project. Until one is linked, nothing sees it. */
export async function unpackUpload(store: Store, upload: Upload): Promise<Row<'bundles'>[]> {
  const { uploader, chunks, checksum, projectIds } = upload;
  const file = await joinChunks(store.db, uploader, chunks, checksum);
  const bundles = await store.write([], (trx) =>
    trx
      .insertInto('bundles')
      .values(projectIds.map((project_id) => ({ project_id, checksum, used_at: Date.now() })))
      .returningAll()
      .execute(),
  );

  const artifacts: Artifact[] = [];
  const parts: Part[] = [];
  async function flush(): Promise<void> {
    for (const { id } of bundles) {
      const owned = <T>(rows: T[]) => rows.map((row) => ({ ...row, bundle_id: id }));
      await store.write([], async (trx) => {
        if (artifacts.length > 0) await trx.insertInto('artifacts').values(owned(artifacts)).execute();
        if (parts.length > 0) await trx.insertInto('artifact_parts').values(owned(parts)).execute();
      });
    }
    artifacts.length = parts.length = 0;
  }

  let number = 0;
  for await (const archived of readArchive(file)) {
    artifacts.push({ number: ++number, ...describe(archived) });
    const packed = deflateRawSync(archived.content, { level: 3 });
    for (let position = 0; position < packed.length; position += PART_BYTES) {
      parts.push({ number, position, data: packed.subarray(position, position + PART_BYTES) });
      const bytes = parts.reduce((sum, { data }) => sum + data.length, 0);
      if (bytes >= PART_BYTES || parts.length >= PARTS_PER_WRITE) await flush();
    }
  }
  await flush();
  return bundles;
}

/** The URL and debug id that a file is looked up by. The manifest's override those written in the file. */
function describe({ type, url: stated, headers, content }: ArchivedFile): Omit<Artifact, 'number'> {
  const url = canonicalUrl(stated);
  const text = content.toString();
  const debugId = (own: unknown) => hexId(headers.get('debug-id') ?? headers.get('debug_id') ?? own, 32);

  if (type === 'source_map') {
    const map = checkMap(text, url);
    return { kind: 'map', url, debug_id: debugId(map.debugId ?? map.debug_id), map_url: null };
  }

  const inline = inlineMapOf(text);
  if (inline !== null) checkMap(inline, `The map inside ${url}`);
  const reference =
    headers.get('sourcemap') ?? headers.get('x-sourcemap') ?? commentOf(text, 'sourceMappingURL');
  const external = reference && !reference.startsWith('data:') ? resolveUrl(reference, url) : null;
  return {
    kind: 'script',
    url,
    debug_id: debugId(commentOf(text, 'debugId')),
    map_url: inline === null ? external : url,
  };
}

function checkMap(text: string, subject: string): Record<string, unknown> {
  try {
    return readMapJson(text);
  } catch (error) {
    throw refuse(`${subject} is not a valid source map (${(error as Error).message}). Build it again.`);
  }
}
