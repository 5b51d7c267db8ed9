// The project's own sources in the source maps of one upload.

import { readArtifact } from '../../artifacts/lookup.ts';
import { inlineMapOf, readMapJson } from '../../artifacts/source-map-format.ts';
import { type Loose, object } from '../../event/loose.ts';
import { readSourcePath } from '../../event/source-paths.ts';
import { digest } from '../../store/blob.ts';
import type { Db } from '../../store/store.ts';
import type { SourceFile } from './extract.ts';

/** A larger source is generated. */
const LONGEST_SOURCE = 1024 * 1024;

export async function* uploadedFiles(db: Db, bundleId: number): AsyncGenerator<SourceFile> {
  const maps = await db
    .selectFrom('artifacts')
    .selectAll()
    .where('bundle_id', '=', bundleId)
    .where((row) => row.or([row('kind', '=', 'map'), row('map_url', '=', row.ref('url'))]))
    .execute();

  // A module that several chunks share is in each of their maps.
  const seen = new Set<string>();
  for (const artifact of maps) {
    const stored = await readArtifact(db, artifact);
    for (const file of ownSources(
      readMapJson(artifact.kind === 'map' ? stored : (inlineMapOf(stored) ?? '')),
    )) {
      const key = file.path + digest(file.text ?? '');
      if (seen.has(key)) continue;
      seen.add(key);
      yield { ...file, uploaded: true };
    }
  }
}

function ownSources(map: Loose): SourceFile[] {
  if (Array.isArray(map.sections))
    return map.sections.flatMap((section) => ownSources(object(object(section)?.map) ?? {}));
  const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  const ignored = new Set([...list(map.ignoreList), ...list(map.x_google_ignoreList)]);
  const root = typeof map.sourceRoot === 'string' ? map.sourceRoot.replace(/(?<=[^/])$/, '/') : '';
  return list(map.sources).flatMap((source, index) => {
    const { file, inApp } = readSourcePath(root + source);
    if (typeof source !== 'string' || !inApp || ignored.has(index)) return [];
    const text = list(map.sourcesContent)[index];
    return { path: file, text: typeof text === 'string' && text.length <= LONGEST_SOURCE ? text : undefined };
  });
}
