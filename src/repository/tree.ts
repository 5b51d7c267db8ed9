import { isLibraryPath } from '../event/paths.ts';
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
const FILE_BYTES = 200;

/** The files of a commit that may be read. */
export function readTree({ folder }: Checkout, sha: string): Promise<PathIndex<TrackedFile>> {
  return remember(['tree', folder, sha], async () => {
    const listing = (await git(folder, ['ls-tree', '-r', '-z', sha])).toString();
    const files = listing.split('\0').flatMap((entry) => {
      const [, blob, path] = REGULAR_FILE.exec(entry) ?? [];
      return blob && path && !isLibraryPath(path) && isReadable(path) ? { path, blob } : [];
    });
    return { value: indexByName(files), bytes: listing.length + files.length * FILE_BYTES };
  });
}
