// A commit's files, in runs that are each indexed once. A new commit shares all but the runs that it changed.
import { hash } from 'node:crypto';
import { isProjectSource } from '../../../essence/strict/files.ts';
import { isLibraryPath } from '../../event/paths.ts';
import type { Checkout } from '../git/checkout.ts';
import { readBatch } from '../git/objects.ts';
import { holdsSettings, isReadable } from '../git/readable.ts';
import { listFiles, type TrackedFile } from '../git/tree.ts';
import { isManifest } from './dependencies.ts';
import { type SourceFile, vocabularyOf } from './extract.ts';
import { tableName } from './sources.ts';
import type { Part } from './tables.ts';

const GENERATED = /[.-](?:min|bundle)\.js$/;

export async function partsOfCommit(checkout: Checkout, sha: string, seen: Set<string>): Promise<Part[]> {
  const runs: TrackedFile[][] = [[]];
  for (const file of await listFiles(checkout, sha)) {
    if (isLibraryPath(file.path) || !isProjectSource(file.path)) continue;
    runs.at(-1)?.push(file);
    // One path in 256 ends a run. The path alone decides, so a file that is added moves no other into another run.
    if (hash('md5', file.path, 'buffer')[0] === 0) runs.push([]);
  }
  return runs
    .map((files) => ({ files, name: tableName(checkout.prefix, files) }))
    .filter(({ name }) => !seen.has(name))
    .map(({ files, name }) => ({ name, index: async () => vocabularyOf(await readRun(checkout, files)) }));
}

async function readRun({ folder, prefix }: Checkout, files: TrackedFile[]): Promise<Iterable<SourceFile>> {
  const isWanted = (path: string): boolean =>
    isManifest(path) ||
    /\.sql$/i.test(path) ||
    (isReadable(path) && !holdsSettings(path) && !GENERATED.test(path));
  const wanted = new Set(files.filter(({ path }) => isWanted(path)));
  const contents = new Map<string, Buffer>();
  // A batch holds only so many bytes. One that brings nothing is left with files that are too large.
  for (let before = -1; contents.size > before; ) {
    before = contents.size;
    const missing = [...wanted].flatMap(({ blob }) => (contents.has(blob) ? [] : blob));
    if (missing.length > 0)
      for (const [blob, bytes] of await readBatch(folder, missing)) contents.set(blob, bytes);
  }

  return (function* () {
    for (const file of files) {
      yield { path: file.path, text: wanted.has(file) ? contents.get(file.blob)?.toString() : undefined };
      if (prefix) yield { path: prefix + file.path };
    }
  })();
}
