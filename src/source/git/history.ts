// The commits that a release added.
import type { Commit } from '../../../essence/model/facts.ts';
import { storable } from '../../event/loose.ts';
import { MINUTE, SECOND } from '../../time.ts';
import { remember } from './cache.ts';
import type { Checkout } from './checkout.ts';
import { gitLines } from './git.ts';
import { readObjects } from './objects.ts';

export type CommitFacts = Pick<Commit, 'sha' | 'message' | 'author' | 'at'>;

/** The commits up to `sha` that none of `earlier` has, and that were made between two times. */
export interface Range {
  sha: string;
  earlier: string[];
  since: number;
  until: number;
}

const MESSAGE_LENGTH = 2000;

/** A range as arguments for git. */
export function walkOf({ sha, earlier, since }: Range): string[] {
  const recent = since > 0 ? [`--max-age=${Math.floor(since / SECOND)}`] : [];
  return [...recent, sha, ...earlier.map((other) => `^${other}`)];
}

/** Those of these commits, all of which the range's tip has, that are in the range. A merge or a root commit never is. */
export async function ownOf(checkout: Checkout, range: Range, shas: string[]): Promise<CommitFacts[]> {
  const commits = await readObjects(checkout, shas, parseCommit);
  const own: CommitFacts[] = [];
  for (const sha of new Set(shas)) {
    const { parents, ...commit } = commits.get(sha) ?? { parents: 0, message: '', author: '', at: null };
    const inTime = (commit.at ?? 0) >= range.since && (commit.at ?? 0) <= range.until;
    if (parents === 1 && inTime && (await isBeyond(checkout, sha, range.earlier)))
      own.push({ sha, ...commit });
  }
  return own;
}

/** Whether none of `others` has the commit. */
export function isBeyond({ folder }: Checkout, sha: string, others: string[]): Promise<boolean> {
  return remember(['beyond', folder, sha, others], async () => {
    const [first] = await gitLines(folder, [
      'rev-list',
      '--max-count=1',
      sha,
      ...others.map((other) => `^${other}`),
    ]);
    return { value: first !== '' };
  });
}

/** The newest commits of a range that changed a file. */
export function commitsTouching(
  { folder }: Checkout,
  range: Range,
  path: string,
  most: number,
): Promise<string[]> {
  const args = [
    'rev-list',
    `--max-count=${most}`,
    '--min-parents=1',
    '--max-parents=1',
    ...walkOf(range),
    '--',
    path,
  ];
  return remember(['touching', folder, args], async () => ({
    value: (await gitLines(folder, args)).filter(Boolean),
    ttl: 10 * MINUTE,
  }));
}

/** The commit of the nearest tag before this one. */
export function previousTag({ folder }: Checkout, sha: string): Promise<string | undefined> {
  return remember(['tag before', folder, sha], async () => {
    // Git fails when there is none.
    const [tag] = await gitLines(folder, ['describe', '--tags', '--abbrev=0', `${sha}^`]).catch(() => []);
    const [commit] = tag
      ? await gitLines(folder, ['rev-parse', '--verify', `refs/tags/${tag}^{commit}`])
      : [];
    return { value: commit, ttl: MINUTE };
  });
}

export async function timeOf(checkout: Checkout, sha: string): Promise<number | null> {
  return (await readObjects(checkout, [sha], parseCommit)).get(sha)?.at ?? null;
}

function parseCommit(text: string): Omit<CommitFacts, 'sha'> & { parents: number } {
  const [headers = ''] = text.split('\n\n', 1);
  const committed = /^committer .*> (\d{1,12}) /m.exec(headers)?.[1];
  return {
    parents: headers.match(/^parent /gm)?.length ?? 0,
    message: storable(text.slice(headers.length).trim(), MESSAGE_LENGTH),
    author: storable(/^author (.*?) ?</m.exec(headers)?.[1] ?? ''),
    at: committed ? Number(committed) * SECOND : null,
  };
}
