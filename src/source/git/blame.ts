import { RETRY_AFTER, remember } from './cache.ts';
import type { Checkout } from './checkout.ts';
import { gitLines } from './git.ts';

/** Each file takes a process that walks its history. */
const MAX_FILES = 4;
const MAX_LINES = 10;

export interface Place {
  path: string;
  line: number;
}

/** The commit that last changed each of the first places. One file's failure spares the others. */
export async function blame<P extends Place>(
  checkout: Checkout,
  sha: string,
  all: P[],
  onFailure: (error: unknown) => void,
): Promise<Map<P, string>> {
  const places = all.slice(0, MAX_LINES);
  const paths = [...new Set(places.map(({ path }) => path))].slice(0, MAX_FILES);
  const files = await Promise.all(
    paths.map((path) => {
      const lines = places.flatMap((place) => (place.path === path ? place.line : []));
      return blameFile(checkout, sha, path, lines).catch((error) => void onFailure(error));
    }),
  );
  return new Map(
    places.flatMap((place) => {
      const commit = files[paths.indexOf(place.path)]?.get(place.line);
      return commit ? [[place, commit]] : [];
    }),
  );
}

function blameFile(
  { folder, shallow }: Checkout,
  sha: string,
  path: string,
  lines: number[],
): Promise<Map<number, string>> {
  return remember(['blame', folder, sha, path, lines], async () => {
    const options = ['--porcelain', '-w', '--no-textconv', '--no-ignore-revs-file'];
    const ranges = lines.map((line) => `-L${line},${line}`);
    const commits = new Map<number, string>();
    for (const text of await gitLines(folder, ['blame', ...options, ...ranges, sha, '--', path])) {
      const [, commit, line] = /^([\da-f]{40,64}) \d+ (\d+)/.exec(text) ?? [];
      if (commit) commits.set(Number(line), commit);
    }
    // A fetch can deepen the history.
    return { value: commits, bytes: commits.size * 1024, ttl: shallow ? RETRY_AFTER : undefined };
  });
}
