import { hexId } from '../event/loose.ts';
import type { Row } from '../store/schema.ts';
import type { Store } from '../store/store.ts';
import { type ArchivedFile, readArchive, refuse } from './archive.ts';
import { joinChunks, type Uploader } from './chunks.ts';
import { type DebugFileLabel, storeDebugFile } from './debug-files/unpack.ts';
import { commentOf, inlineMapOf, readMapJson } from './source-map-format.ts';
import { canonicalUrl, resolveUrl } from './urls.ts';
import { bundleWriter, type NewArtifact } from './writer.ts';

export interface Upload {
  uploader: Uploader;
  checksum: string;
  chunks: string[];
  projectIds: number[];
  /** Left out for a bundle of scripts and source maps. */
  debugFile?: DebugFileLabel;
}

/** What a bundle is known again by. One debug file may come under several ids, as a mapping does with each build. */
export function bundleKey({ checksum, debugFile }: Upload): string {
  return debugFile ? `${checksum} ${debugFile.debugId ?? debugFile.name}` : checksum;
}

/** Checks an upload and stores it as a new bundle of each project. Until one is linked, nothing sees it. */
export async function unpackUpload(store: Store, upload: Upload): Promise<Row<'bundles'>[]> {
  const { uploader, chunks, checksum, projectIds, debugFile } = upload;
  const file = await joinChunks(store.db, uploader, chunks, checksum);
  const bundles = await store.write([], (trx) =>
    trx
      .insertInto('bundles')
      .values(
        projectIds.map((project_id) => ({ project_id, checksum: bundleKey(upload), used_at: Date.now() })),
      )
      .returningAll()
      .execute(),
  );

  const writer = bundleWriter(store, bundles);
  if (debugFile) await storeDebugFile(file, debugFile, writer);
  else
    for await (const archived of readArchive(file))
      await writer.addWhole(describe(archived), archived.content);
  await writer.flush();
  return bundles;
}

/** The URL and debug id that a file is looked up by. The manifest's override those written in the file. */
function describe({ type, url: stated, headers, content }: ArchivedFile): NewArtifact {
  const url = canonicalUrl(stated);
  const text = content.toString();
  const debugId = (own: unknown) => hexId(headers.get('debug-id') ?? headers.get('debug_id') ?? own, 32);

  // sentry-cli takes a map that begins with a byte order mark for a script.
  if (type === 'source_map' || (url.endsWith('.map') && /^\uFEFF\s*(?:\{|\)\]\})/.test(text))) {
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
