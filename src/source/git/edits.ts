// What one commit did to some lines: whether it changed them, or only moved them or laid them out anew.
import { withoutComments } from '../../../essence/strict/lexer.ts';
import { namesIn, withoutLayout } from '../code/outline.ts';
import { remember } from './cache.ts';
import type { Checkout } from './checkout.ts';
import { gitLines } from './git.ts';

/** Lines that follow each other in one version of a file. They have no comments. */
interface Run {
  /** From the top of the repository. */
  path: string;
  start: number;
  lines: string[];
}

export interface Hunk {
  removed: Run;
  added: Run;
}

/** Where a line stood before a commit. `same` says that its operators are as they were, as well as its names. */
export interface Earlier {
  path: string;
  line: number;
  same: boolean;
}

/** No program that a repository's configuration names is run, and none of its settings changes the output. */
export const PLAIN_DIFF = [
  '--no-textconv',
  '--no-ext-diff',
  '--no-color',
  '--src-prefix=a/',
  '--dst-prefix=b/',
];
/** A formatter spreads one statement over this many lines at most. */
const LONGEST_REFLOW = 12;
/** A line with fewer names stands in many places, and is known again only by its neighbours. */
const FEWEST_NAMES = 3;

/** What a commit changed in these files, named from the top of the repository, or else in the checkout's folder. */
export function readHunks({ folder, prefix }: Checkout, sha: string, paths: string[] = []): Promise<Hunk[]> {
  return remember(['hunks', folder, sha, paths], async () => {
    const up = '../'.repeat(prefix.split('/').length - 1);
    const within = paths.length > 0 ? paths.map((path) => up + path) : ['.'];
    const patch = await gitLines(folder, [
      'diff-tree',
      '-r',
      '-U0',
      '-w',
      '-M',
      ...PLAIN_DIFF,
      `${sha}^`,
      sha,
      '--',
      ...within,
    ]);
    return { value: parseHunks(patch), bytes: patch.reduce((sum, line) => sum + 2 * line.length + 50, 0) };
  });
}

/** Context lines are passed over, so only a patch without them gives true line numbers. */
export function parseHunks(patch: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let [before, after, hunk]: [string, string, Hunk | undefined] = ['', '', undefined];
  for (const line of patch) {
    const [, from, to] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
    if (from) {
      hunk = {
        removed: { path: before, start: Number(from), lines: [] },
        added: { path: after, start: Number(to), lines: [] },
      };
      hunks.push(hunk);
    } else if (line.startsWith('diff ')) hunk = undefined;
    else if (hunk && /^[-+]/.test(line))
      hunk[line[0] === '-' ? 'removed' : 'added'].lines.push(line.slice(1));
    else if (line.startsWith('--- ')) before = line.slice('--- a/'.length).trimEnd();
    else if (line.startsWith('+++ ')) after = line.slice('+++ b/'.length).trimEnd();
  }
  for (const run of hunks.flatMap(({ removed, added }) => [removed, added]))
    if (run.lines.length > 0) run.lines = withoutComments(run.lines.join('\n'), run.path).split('\n');
  return hunks;
}

/** Where an added line came from, if the same commit removed one with the same names. The nearest is taken. */
export function findEarlier(hunks: Hunk[], path: string, line: number): Earlier | undefined {
  const own = hunks.find(
    ({ added }) => added.path === path && line >= added.start && line < added.start + added.lines.length,
  );
  if (!own) return undefined;
  const at = line - own.added.start;
  const added = own.added.lines.map(namesIn);
  const names = added[at] ?? [];
  const [first] = names;
  if (!first) return undefined;

  let best: (Earlier & { score: number }) | undefined;
  for (const hunk of hunks) {
    if (!hunk.removed.lines.some((text) => text.includes(first))) continue;
    const removed = hunk.removed.lines.map(namesIn);
    for (let from = Math.max(0, at - LONGEST_REFLOW); from <= at; from++) {
      for (let source = 0; source < removed.length; source++) {
        const match = align(added, from, at, removed, source);
        if (!match) continue;
        const neighbours = [-1, 1].filter(
          (step) => added[at + step]?.length && String(added[at + step]) === String(removed[match.at + step]),
        ).length;
        if (hunk !== own && neighbours === 0 && match.names < FEWEST_NAMES) continue;
        const score = (hunk === own ? 4 : 0) + neighbours + 1 / (2 + Math.abs(match.at - at));
        if (best && best.score >= score) continue;
        const same =
          withoutLayout(own.added.lines.slice(from, match.addedEnd).join('')) ===
          withoutLayout(hunk.removed.lines.slice(source, match.removedEnd).join(''));
        best = { path: hunk.removed.path, line: hunk.removed.start + match.at, same, score };
      }
    }
  }
  return best;
}

/**
 * Reads names from both runs until both reach the end of a line together. That holds for a line that kept its names, and
 * for lines that were split or joined. It has to take in the added line `wanted`, and `at` is where that one began.
 */
function align(added: string[][], from: number, wanted: number, removed: string[][], source: number) {
  if (added[from]?.[0] === undefined || added[from]?.[0] !== removed[source]?.[0]) return undefined;
  const [ours, theirs]: [string[], { name: string; line: number }[]] = [[], []];
  let [addedEnd, removedEnd, offset] = [from, source, 0];
  do {
    if (addedEnd - from > 2 * LONGEST_REFLOW || removedEnd - source > 2 * LONGEST_REFLOW) return undefined;
    const takeOurs = ours.length <= theirs.length;
    const names = takeOurs ? added[addedEnd] : removed[removedEnd];
    if (!names) return undefined;
    if (takeOurs && addedEnd === wanted) offset = ours.length;
    if (takeOurs) ours.push(...names);
    else theirs.push(...names.map((name) => ({ name, line: removedEnd })));
    if (takeOurs) addedEnd++;
    else removedEnd++;
  } while (ours.length !== theirs.length);

  if (addedEnd <= wanted || ours.some((name, index) => name !== theirs[index]?.name)) return undefined;
  return { at: theirs[offset]?.line ?? source, addedEnd, removedEnd, names: ours.length };
}

/** The lines of `part` that its commit really changed. `whole` is all that the commit did, which shows what only moved. */
export function changedLines(part: Hunk[], whole: Hunk[]): string[] {
  const sideOf = (hunks: Hunk[], side: keyof Hunk): string[] => hunks.flatMap((hunk) => hunk[side].lines);
  const [removed, added] = [sideOf(part, 'removed'), sideOf(part, 'added')];
  if (withoutLayout(removed.join('')) === withoutLayout(added.join(''))) return [];

  const lacking = (lines: string[], others: string[]): string[] => {
    const known = new Set(['', ...others.map(withoutLayout)]);
    return lines.filter((line) => !known.has(withoutLayout(line)));
  };
  return [...lacking(added, [...removed, ...sideOf(whole, 'removed')]), ...lacking(removed, added)];
}
