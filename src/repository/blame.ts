import type { Commit } from '../../essence/index.ts';
import { storable } from '../event/loose.ts';
import { SECOND } from '../time.ts';
import { RETRY_AFTER, remember } from './cache.ts';
import type { Checkout } from './checkout.ts';
import { gitLines } from './git.ts';
import { readObjects } from './objects.ts';

/** Each file takes a process that walks its history. */
const MAX_FILES = 4;
const MAX_LINES = 10;
const MESSAGE_LENGTH = 2000;

interface Place {
  path: string;
  line: number;
}

interface Blamed {
  sha: string;
  line: number;
  /** History ends at this commit. */
  boundary: boolean;
}

/** The commit that last changed each of the first places, in their order. One file's failure spares the others. */
export async function blame(
  checkout: Checkout,
  sha: string,
  all: Place[],
  onFailure: (error: unknown) => void,
): Promise<Omit<Commit, 'url'>[]> {
  const places = all.slice(0, MAX_LINES);
  const paths = [...new Set(places.map(({ path }) => path))].slice(0, MAX_FILES);
  const files = await Promise.all(
    paths.map((path) => {
      const lines = places.flatMap((place) => (place.path === path ? place.line : []));
      return blameFile(checkout, sha, path, lines).catch((error) => void onFailure(error));
    }),
  );

  const blamed = places.flatMap(({ path, line }) => {
    const entry = files[paths.indexOf(path)]?.find((candidate) => candidate.line === line);
    return entry ? { ...entry, file: checkout.prefix + path } : [];
  });
  const commits = await readObjects(
    checkout,
    blamed.map((entry) => entry.sha),
    parseCommit,
  );
  return blamed.flatMap(({ boundary, ...entry }) => {
    const commit = commits.get(entry.sha);
    // Where a shallow clone ends, one commit seems to have written everything before it.
    return commit && !(boundary && commit.hasParent) ? { ...entry, ...commit.facts } : [];
  });
}

function blameFile(
  { folder, shallow }: Checkout,
  sha: string,
  path: string,
  lines: number[],
): Promise<Blamed[]> {
  return remember(['blame', folder, sha, path, lines], async () => {
    const options = ['--line-porcelain', '-w', '--no-textconv', '--no-ignore-revs-file'];
    const ranges = lines.map((line) => `-L${line},${line}`);
    const entries: Blamed[] = [];
    for (const text of await gitLines(folder, ['blame', ...options, ...ranges, sha, '--', path])) {
      const [, commit, line] = /^([\da-f]{40,64}) \d+ (\d+)/.exec(text) ?? [];
      const last = entries.at(-1);
      if (commit) entries.push({ sha: commit, line: Number(line), boundary: false });
      else if (last && text === 'boundary') last.boundary = true;
    }
    // A fetch can deepen the history.
    const provisional = shallow && entries.some(({ boundary }) => boundary);
    return { value: entries, bytes: entries.length * 1024, ttl: provisional ? RETRY_AFTER : undefined };
  });
}

function parseCommit(text: string) {
  const [headers = ''] = text.split('\n\n', 1);
  const committed = /^committer .*> (\d{1,12}) /m.exec(headers)?.[1];
  return {
    hasParent: /^parent /m.test(headers),
    facts: {
      message: storable(text.slice(headers.length).trim(), MESSAGE_LENGTH),
      author: storable(/^author (.*?) ?</m.exec(headers)?.[1] ?? ''),
      at: committed ? Number(committed) * SECOND : null,
    },
  };
}
