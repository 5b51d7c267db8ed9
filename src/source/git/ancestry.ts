import type { Checkout } from './checkout.ts';
import { git, gitLines } from './git.ts';

/** Releases that are further apart than this are ordered without git. */
const MOST_WALKED = 20_000;
const MOST_MENTIONS = 200;

/** For each of these commits, those of the others that it descends from. */
export async function ancestryAmong({ folder }: Checkout, shas: string[]): Promise<Map<string, string[]>> {
  const bits = new Map(shas.map((sha, index) => [sha, 1n << BigInt(index)]));
  const walk = [
    'rev-list',
    '--parents',
    '--topo-order',
    '--reverse',
    `--max-count=${MOST_WALKED}`,
    '--stdin',
  ];
  const reached = new Map<string, bigint>();
  for (const line of await gitLines(folder, walk, shas)) {
    const [sha = '', ...parents] = line.split(' ');
    const through = (parent: string): bigint => (reached.get(parent) ?? 0n) | (bits.get(parent) ?? 0n);
    reached.set(
      sha,
      parents.reduce((all, parent) => all | through(parent), 0n),
    );
  }
  const ancestorsOf = (sha: string): string[] =>
    [...bits].filter(([, bit]) => (reached.get(sha) ?? 0n) & bit).map(([other]) => other);
  return new Map(shas.map((sha) => [sha, ancestorsOf(sha)]));
}

/** The commits up to `sha` that none of `earlier` has and whose messages hold `text`, newest first. Merges count too. */
export async function commitsMentioning(
  { folder }: Checkout,
  text: string,
  sha: string,
  earlier: string[],
): Promise<{ sha: string; message: string }[]> {
  const search = [
    `--max-count=${MOST_MENTIONS}`,
    '--regexp-ignore-case',
    '--fixed-strings',
    `--grep=${text}`,
  ];
  const output = await git(
    folder,
    ['rev-list', ...search, '--format=%B%x00', '--stdin'],
    [sha, ...earlier.map((other) => `^${other}`)],
  );
  const entries = output.toString().matchAll(/commit ([\da-f]+)\n([^\0]*)\0/g);
  return [...entries].map(([, sha = '', message = '']) => ({ sha, message }));
}
