// Follows a line back to the commit that last changed what it says.
import { MINUTE } from '../../time.ts';
import { RETRY_AFTER, remember } from './cache.ts';
import type { Checkout } from './checkout.ts';
import { findEarlier, readHunks } from './edits.ts';
import { git, gitLines } from './git.ts';

export interface Place {
  /** From the checkout's folder. */
  path: string;
  line: number;
}

export interface LineHistory {
  /** The commit that gave the line its names. Null where the search gave up. */
  sha: string | null;
  /** The history ends here, or the commit is listed as one to ignore, so it says nothing of who wrote the line. */
  blameless: boolean;
  /** The newest commit that changed more than the line's layout, which may be only an operator. */
  edited: string | null;
}

/** Each takes git a few processes. */
const MOST_STEPS = 12;

/** The commits that `.git-blame-ignore-revs` lists. A commit is listed only after it was made, so the head's list counts too. */
export function ignoredCommits({ folder }: Checkout, sha: string): Promise<Set<string>> {
  return remember(['ignored', folder, sha], async () => {
    const lists = await git(
      folder,
      ['cat-file', '--batch'],
      [sha, 'HEAD'].map((at) => `${at}:.git-blame-ignore-revs`),
    );
    const value = new Set(
      lists
        .toString()
        .toLowerCase()
        .match(/(?<=^\ufeff?[ \t]*)[\da-f]{40,64}(?=\s*(?:#|$))/gm),
    );
    return { value, bytes: lists.length * 2, ttl: MINUTE };
  });
}

export async function traceLine(checkout: Checkout, from: string, place: Place): Promise<LineHistory> {
  const ignored = await ignoredCommits(checkout, from);
  let at = { sha: from, path: checkout.prefix + place.path, line: place.line };
  let [edited, skipped]: [string | null, string[]] = [null, []];

  for (let step = 0; step < MOST_STEPS; step++) {
    const { sha, path, line, previousPath, isFirst } = await blame(checkout, at, skipped);
    if (isFirst || skipped.includes(sha)) return { sha, blameless: true, edited: edited ?? sha };

    // The file's own changes are few, and nearly always enough.
    const earlier =
      findEarlier(await readHunks(checkout, sha, [path, previousPath ?? path]), path, line) ??
      findEarlier(await readHunks(checkout, sha), path, line);
    if (earlier) {
      if (!earlier.same && !ignored.has(sha)) edited ??= sha;
      at = { sha: `${sha}^`, path: earlier.path, line: earlier.line };
    } else if (ignored.has(sha)) skipped = [...skipped, sha];
    else return { sha, blameless: false, edited: edited ?? sha };
  }
  return { sha: null, blameless: true, edited };
}

/** Git's own answer, which follows renamed files and passes over white space. Paths are from the top of the repository. */
function blame({ folder, prefix, shallow }: Checkout, at: Place & { sha: string }, skipped: string[]) {
  return remember(['blame', folder, at, skipped], async () => {
    const options = [
      '--porcelain',
      '-w',
      '--no-textconv',
      '--no-ignore-revs-file',
      ...skipped.map((sha) => `--ignore-rev=${sha}`),
    ];
    const file = '../'.repeat(prefix.split('/').length - 1) + at.path;
    const [first = '', ...rest] = await gitLines(folder, [
      'blame',
      ...options,
      `-L${at.line},${at.line}`,
      at.sha,
      '--',
      file,
    ]);
    const [sha = '', line] = first.split(' ');
    const field = (name: string) => rest.find((text) => text.startsWith(`${name} `))?.slice(name.length + 1);
    const value = {
      sha,
      line: Number(line),
      path: field('filename') ?? at.path,
      previousPath: field('previous')?.replace(/^\w+ /, ''),
      isFirst: rest.includes('boundary'),
    };
    // A fetch can deepen the history.
    return { value, bytes: 2048, ttl: shallow ? RETRY_AFTER : undefined };
  });
}
