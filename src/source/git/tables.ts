// Finds the commits of a release that changed a constant or table which a failure reads.

import { isProjectSource } from '../../../essence/strict/files.ts';
import { withoutComments } from '../../../essence/strict/lexer.ts';
import { MINUTE } from '../../time.ts';
import { functionAt } from '../code/functions.ts';
import { importedBy } from '../code/imports.ts';
import { keysRead, keysSet, namesIn, type Table, tablesOf } from '../code/outline.ts';
import { remember } from './cache.ts';
import type { Checkout } from './checkout.ts';
import { changedLines, type Hunk, PLAIN_DIFF, parseHunks, readHunks } from './edits.ts';
import type { Located } from './frames.ts';
import { gitLines } from './git.ts';
import { ownOf, type Range, walkOf } from './history.ts';
import { readObjects } from './objects.ts';
import { parseSource, type SourceFile } from './source.ts';
import { readTree, type TrackedFile } from './tree.ts';

export interface TableChange {
  sha: string;
  path: string;
  table: Table;
}

/** Each takes a git process. With more, the failure reads too much for one change to stand out. */
const MOST_TABLES = 12;
/** Of one table. Past them it is plain that no commit is the only one. */
const MOST_COMMITS = 10;
const MOST_BETWEEN = 30;

/** `fault` and `stack` were found at the range's tip. */
export async function findTableChanges(
  checkout: Checkout,
  range: Range,
  fault: Located,
  stack: Located[],
): Promise<TableChange[]> {
  if (!fault.content || fault.line === null) return [];
  const lines = uncommented(fault.content, fault.path).split('\n');
  const { name, first, last } = functionAt(lines, fault.line - 1, fault.path);
  // Outside a function with a name, only the line itself is known to have run.
  const [start, end] = name === null ? [fault.line, fault.line] : [first + 1, last + 1];
  const named = new Set(namesIn(lines.slice(start - 1, end).join('\n')));
  const keys = keysRead(lines[fault.line - 1] ?? '');
  const hasKey = (row: string): boolean => keysSet(row).some((key) => keys.includes(key));

  const changed = await filesChanged(checkout, range);
  const read = (changed.has(fault.path) ? tablesOf(lines) : [])
    .filter((table) => named.has(table.name) && (table.end < start || table.start > end))
    .map((table) => ({ path: fault.path, table, counts: (_: string): boolean => true }));

  const imported = keys.length === 0 ? [] : await importedFiles(checkout, range.sha, stack, changed);
  const contents = await readObjects(
    checkout,
    imported.map(({ blob }) => blob),
    parseSource,
  );
  for (const { path, blob } of imported) {
    const rows = uncommented(contents.get(blob), path).split('\n');
    for (const table of tablesOf(rows)) {
      const isData =
        table.end > table.start || /[[{(]/.test(rows[table.start - 1] ?? '') || keys.includes(table.name);
      const isKnown = read.some((other) => other.path === path && other.table.start === table.start);
      if (isData && !isKnown && !holdsCode(rows.slice(table.start - 1, table.end)))
        read.push({ path, table, counts: hasKey });
    }
  }
  if (read.length > MOST_TABLES) return [];

  const changes: TableChange[] = [];
  for (const { path, table, counts } of read)
    for (const [sha, hunks] of await historyOf(checkout, range, path, table))
      if (
        changedLines(hunks, []).some(counts) &&
        (await ownOf(checkout, range, [sha])).length > 0 &&
        changedLines(hunks, await readHunks(checkout, sha)).some(counts)
      )
        changes.push({ sha, path, table });
  return changes;
}

/** An object of functions is a module, and an assignment inside it is no row. */
const holdsCode = (rows: string[]): boolean => rows.some((row) => /^\s*(?:return|if|for)\b[^:]/.test(row));

function filesChanged({ folder }: Checkout, range: Range): Promise<Set<string>> {
  const args = [
    'log',
    '--no-show-signature',
    '--format=',
    '--name-only',
    '--no-renames',
    '--relative',
    '-z',
    ...walkOf(range),
    '--',
    '.',
  ];
  return remember(['changed files', folder, args], async () => {
    const value = new Set((await gitLines(folder, args)).flatMap((line) => line.split('\0')));
    return { value, bytes: value.size * 200, ttl: 10 * MINUTE };
  });
}

/** What each commit of the range did to a table, the newest first. Git follows its lines as they move. */
function historyOf(
  { folder }: Checkout,
  range: Range,
  path: string,
  { start, end }: Table,
): Promise<[string, Hunk[]][]> {
  const options = [
    '--no-show-signature',
    '--format=%x00%H',
    '--min-parents=1',
    '--max-parents=1',
    `--max-count=${MOST_COMMITS}`,
    ...PLAIN_DIFF,
  ];
  const args = ['log', ...options, `-L${start},${end}:${path}`, ...walkOf(range)];
  return remember(['table', folder, args], async () => {
    const log = (await gitLines(folder, args)).join('\n');
    const commits = log
      .split('\0')
      .slice(1)
      .map((entry) => entry.split('\n'));
    return {
      value: commits.map(([sha = '', ...patch]): [string, Hunk[]] => [sha, parseHunks(patch)]),
      bytes: log.length * 3,
      ttl: 10 * MINUTE,
    };
  });
}

const uncommented = (content: SourceFile | undefined, path: string): string =>
  withoutComments(content?.lines.join('\n') ?? '', path);

/**
 * Those of `among` that a file on the stack imports. A minifier inlines calls, so a file that stands between a caller and
 * the failing file, by their imports, counts as on the stack. The failing file is the first of `stack`.
 */
async function importedFiles(
  checkout: Checkout,
  sha: string,
  stack: Located[],
  among: Set<string>,
): Promise<TrackedFile[]> {
  const tracked = [...(await readTree(checkout, sha)).values()]
    .flat()
    .filter(({ path }) => isProjectSource(path));
  const paths = tracked.map(({ path }) => path);
  const importsOf = (path: string, content: SourceFile | undefined): string[] =>
    importedBy([{ path, text: uncommented(content, path) }], paths);
  const files = new Map(stack.map(({ path, content }) => [path, content]));
  const imported = new Set([...files].flatMap(([path, content]) => importsOf(path, content)));

  const [fault, caller] = stack;
  const direct =
    caller?.frame.symbolicated && caller.path !== fault?.path ? importsOf(caller.path, caller.content) : [];
  const between = tracked
    .filter(({ path }) => direct.includes(path) && !files.has(path))
    .slice(0, MOST_BETWEEN);
  const contents = await readObjects(
    checkout,
    between.map(({ blob }) => blob),
    parseSource,
  );
  for (const { path, blob } of between) {
    const further = importsOf(path, contents.get(blob));
    if (further.includes(fault?.path ?? '')) for (const other of further) imported.add(other);
  }
  return tracked.filter(({ path }) => imported.has(path) && among.has(path));
}
