// Source files from the bundles that were uploaded with native and JVM debug files.
import { LRUCache } from 'lru-cache';
import type { Source } from '../../essence/model/facts.ts';
import { findInSourceBundle } from '../artifacts/debug-files/lookup.ts';
import { type Artifact, readArtifact } from '../artifacts/lookup.ts';
import { MiB } from '../settings.ts';
import type { SourceFile } from '../source/index.ts';
import { parseSource, sourceAt } from '../source/index.ts';
import { keyOfFile } from './debug-files.ts';
import type { Uploads } from './symbolicator.ts';

/** How many of an event's frames get source from one bundle. */
export const MOST_SOURCES = 100;

/** A file that its bundle lacks has no lines. */
const files = new LRUCache<string, SourceFile>({
  maxSize: 32 * MiB,
  sizeCalculation: ({ lines }, key) =>
    lines.reduce((sum, line) => sum + 2 * line.length + 80, key.length + 100),
});

/** A file and the lines around one of its lines, from the first source bundle among `uploaded` that has them. */
export async function bundledSource(
  { context, scrub }: Uploads,
  uploaded: Artifact[],
  path: string,
  line: number,
): Promise<{ file: SourceFile; source: Source } | undefined> {
  const { db } = context.store;
  for (const bundle of uploaded.filter(({ kind }) => kind === 'source-bundle')) {
    const key = `${keyOfFile(bundle)} ${path}`;
    let file = files.get(key);
    if (!file) {
      const stored = await findInSourceBundle(db, bundle, path);
      file = parseSource(stored ? await readArtifact(db, stored) : '');
      files.set(key, file);
    }
    const found = sourceAt(file, line);
    if (found)
      return {
        file,
        source: {
          before: found.before.map(scrub.sourceLine),
          line: scrub.sourceLine(found.line),
          after: found.after.map(scrub.sourceLine),
        },
      };
  }
  return undefined;
}
