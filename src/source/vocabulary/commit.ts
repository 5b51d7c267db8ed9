// A repository is indexed whole at one commit, its base. Any other commit adds only the files in which it differs.
import { isProjectSource } from '../../../essence/strict/files.ts';
import type { Checkout } from '../git/checkout.ts';
import { readBatch } from '../git/objects.ts';
import { headReaches } from '../git/reach.ts';
import { isReadable } from '../git/readable.ts';
import { listFiles, type TrackedFile, withoutLibraries } from '../git/tree.ts';
import { isManifest } from './dependencies.ts';
import type { SourceFile } from './extract.ts';
import { tableName } from './sources.ts';
import type { Part } from './tables.ts';

const GENERATED = /[.-](?:min|bundle)\.js$/;
/** Once the head differs from the base in more files than this, or in a twentieth of them, it becomes the base. */
const MOST_CHANGED = 300;
const FILES_AT_ONCE = 800;

/** The head is the first of `commits`. `stored` are the names of the project's tables. */
export async function partsOfCommits(
  checkout: Checkout,
  commits: string[],
  stored: string[],
): Promise<Part[]> {
  const [head = ''] = commits;
  const ending = `-${tableName(checkout.prefix)}`;
  const last = stored.find((name) => name.endsWith(ending))?.slice(0, -ending.length);
  const listings = new Map<string, Promise<TrackedFile[]>>();
  const filesOf = (sha: string): Promise<TrackedFile[]> => {
    const files = listings.get(sha) ?? listFiles(checkout, sha).then(withoutLibraries);
    if (sha === head || sha === last) listings.set(sha, files);
    return files;
  };
  async function changed(from: string, to: string): Promise<TrackedFile[]> {
    const before = new Map((await filesOf(from)).map(({ path, blob }) => [path, blob]));
    return (await filesOf(to)).filter(({ path, blob }) => before.get(path) !== blob);
  }

  const serves =
    last !== undefined &&
    (await headReaches(checkout, last)) &&
    (await changed(last, head)).length <= Math.min(MOST_CHANGED, (await filesOf(head)).length / 20);
  const base = serves ? last : head;
  return [
    { name: base + ending, files: () => readFiles(checkout, filesOf(base)) },
    ...commits
      .filter((sha) => sha !== base)
      .map((sha) => ({
        name: tableName(checkout.prefix, base, sha),
        files: () => readFiles(checkout, changed(base, sha)),
      })),
  ];
}

async function* readFiles(
  { folder, prefix }: Checkout,
  listed: Promise<TrackedFile[]>,
): AsyncGenerator<SourceFile> {
  const isWanted = ({ path }: TrackedFile): boolean =>
    isManifest(path) || /\.sql$/i.test(path) || (isReadable(path) && !GENERATED.test(path));
  const files = (await listed).filter(({ path }) => isProjectSource(path));
  for (const { path } of files) yield { path: prefix + path };
  if (prefix) for (const { path } of files) yield { path };

  const wanted = files.filter(isWanted);
  for (let start = 0; start < wanted.length; start += FILES_AT_ONCE) {
    // A batch holds only so many bytes. One that brings nothing is left with files that are too large.
    for (let missing = wanted.slice(start, start + FILES_AT_ONCE); missing.length > 0; ) {
      const contents = await readBatch(folder, [...new Set(missing.map(({ blob }) => blob))]);
      if (contents.size === 0) break;
      for (const { path, blob } of missing)
        if (contents.has(blob)) yield { path: prefix + path, text: contents.get(blob)?.toString() };
      missing = missing.filter(({ blob }) => !contents.has(blob));
    }
  }
}
