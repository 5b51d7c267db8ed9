// The commits that a release added, and what each of them changed.
import type { Commit } from '../../../essence/model/facts.ts';
import { storable } from '../../event/loose.ts';
import { isLibraryPath } from '../../event/paths.ts';
import { MINUTE, SECOND } from '../../time.ts';
import { remember } from './cache.ts';
import type { Checkout } from './checkout.ts';
import { gitLines } from './git.ts';
import { readObjects } from './objects.ts';

export type CommitFacts = Pick<Commit, 'sha' | 'message' | 'author' | 'at'>;

/** For each file that a commit changed, by its path from the checkout's folder: the names in its changed lines. */
export type Diff = Map<string, Set<string>>;

const MOST_COMMITS = 500;
/** Reading what changed is the costly part, so it is done for this many of the newest. */
const MOST_DIFFS = 150;
const MESSAGE_LENGTH = 2000;
/** A longer line is generated, and a file with more changed names holds nearly any. */
const LINE_LENGTH = 500;
const NAMES_IN_A_FILE = 2000;
const NAME_BYTES = 64;

/** Files that name things without making the app do anything. */
const INERT =
  /\.(?:md|rst|txt|lock|sum|map|snap|svg)$|[-.]lock\.\w+$|(?:^|\/)(?:tests?|__tests__|spec|docs?)\/|[._](?:test|spec)\.\w+$|(?:^|\/)test_/i;

export function namesIn(code: string): string[] {
  return code.match(/[\p{L}_$][\p{L}\p{N}_$]+/gu) ?? [];
}

/**
 * The commits up to `sha` that touch the checkout's folder and that none of `earlier` has, newest first. Merges are
 * left out, and so is the root commit, which "changed" every line.
 */
export function commitsUpTo({ folder }: Checkout, sha: string, earlier: string[]): Promise<string[]> {
  return remember(['commits', folder, sha, earlier], async () => {
    const options = [
      `--max-count=${MOST_COMMITS}`,
      '--min-parents=1',
      '--max-parents=1',
      '--stdin',
      '--',
      '.',
    ];
    const value = (
      await gitLines(folder, ['rev-list', ...options], [sha, ...earlier.map((other) => `^${other}`)])
    ).filter(Boolean);
    // A fetch can deepen the history.
    return { value, bytes: value.length * 100, ttl: 10 * MINUTE };
  });
}

/** Those of `others` that do not already have the commit `sha`, and so can be earlier than it. */
export async function withoutDescendants(
  { folder }: Checkout,
  sha: string,
  others: string[],
): Promise<string[]> {
  const kept: string[] = [];
  for (const other of new Set(others)) {
    const lacksIt = await remember(['lacks', folder, other, sha], async () => ({
      value: (await gitLines(folder, ['rev-list', '--max-count=1', sha, `^${other}`]))[0] !== '',
    }));
    if (lacksIt) kept.push(other);
  }
  return kept;
}

export async function readCommits(checkout: Checkout, shas: string[]): Promise<CommitFacts[]> {
  const commits = await readObjects(checkout, shas, parseCommit);
  return shas.flatMap((sha) => {
    const commit = commits.get(sha);
    return commit ? { sha, ...commit } : [];
  });
}

/** By commit. Changes of white space do not count. */
export function readDiffs({ folder }: Checkout, all: string[]): Promise<Map<string, Diff>> {
  const shas = all.slice(0, MOST_DIFFS);
  return remember(['diffs', folder, shas], async () => {
    const options = [
      '-r',
      '-p',
      '-U0',
      '-w',
      '--relative',
      '--no-prefix',
      '--no-textconv',
      '--no-ext-diff',
      '--irreversible-delete',
    ];
    const diffs = new Map<string, Diff>();
    let [diff, path, inHunks, bytes]: [Diff | undefined, string, boolean, number] = [undefined, '', false, 0];
    for (const line of await gitLines(folder, ['diff-tree', '--stdin', ...options], shas)) {
      if (/^[\da-f]{40,64}$/.test(line)) {
        diff = new Map();
        diffs.set(line, diff);
      } else if (line.startsWith('diff ')) inHunks = false;
      else if (line.startsWith('@@')) inHunks = !INERT.test(path) && !isLibraryPath(path);
      else if (!inHunks && line.startsWith('+++ ')) path = line.slice(4).trimEnd();
      else if (inHunks && diff && /^[-+]/.test(line)) {
        const names = diff.get(path) ?? new Set();
        diff.set(path, names);
        if (line.length > LINE_LENGTH || names.size > NAMES_IN_A_FILE) continue;
        bytes -= names.size * NAME_BYTES;
        for (const name of namesIn(line)) names.add(name);
        bytes += names.size * NAME_BYTES + line.length;
      }
    }
    return { value: diffs, bytes };
  });
}

function parseCommit(text: string): Omit<CommitFacts, 'sha'> {
  const [headers = ''] = text.split('\n\n', 1);
  const committed = /^committer .*> (\d{1,12}) /m.exec(headers)?.[1];
  return {
    message: storable(text.slice(headers.length).trim(), MESSAGE_LENGTH),
    author: storable(/^author (.*?) ?</m.exec(headers)?.[1] ?? ''),
    at: committed ? Number(committed) * SECOND : null,
  };
}
