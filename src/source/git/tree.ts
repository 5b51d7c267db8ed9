import { isLibraryPath } from '../../event/paths.ts';
import { remember } from './cache.ts';
import type { Checkout } from './checkout.ts';
import { git } from './git.ts';
import { indexByName, type PathIndex } from './paths.ts';
import { isReadable } from './readable.ts';

export interface TrackedFile {
  /** From the checkout's folder. */
  path: string;
  blob: string;
}

/** Links and submodules have other modes. */
const REGULAR_FILE = /^100\d{3} blob (\w+)\t(.+)$/;
/** A path is a slice of git's listing, and keeps all of that in memory. */
const ENTRY_BYTES = 100;
const FILE_BYTES = 200;

/** Every regular file of a commit, in order of their paths. */
export async function listFiles({ folder }: Checkout, sha: string): Promise<TrackedFile[]> {
  const listing = (await git(folder, ['ls-tree', '-r', '-z', sha])).toString();
  return listing.split('\0').flatMap((entry) => {
    const [, blob, path] = REGULAR_FILE.exec(entry) ?? [];
    return blob && path ? { path, blob } : [];
  });
}

/**
 * Leaves out the libraries that were checked in. Packages are installed beside a `package.json`, so a `node_modules`
 * without one, such as `packages/node_modules/`, holds the project's own.
 */
export function withoutLibraries(files: TrackedFile[]): TrackedFile[] {
  const paths = new Set(files.map(({ path }) => path));
  return files.filter(({ path }) => {
    const [, parent, inside] = /^(.+?\/)node_modules\/(.+)/.exec(path) ?? [];
    return !isLibraryPath(parent && !paths.has(`${parent}package.json`) ? parent + inside : path);
  });
}

/** The files of a commit that may be read. */
export function readTree(checkout: Checkout, sha: string): Promise<PathIndex<TrackedFile>> {
  return remember(['tree', checkout.folder, sha], async () => {
    const all = await listFiles(checkout, sha);
    const files = withoutLibraries(all).filter(({ path }) => isReadable(path));
    return { value: indexByName(files), bytes: all.length * ENTRY_BYTES + files.length * FILE_BYTES };
  });
}
