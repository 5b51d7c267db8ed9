// A commit that says `Fixes SHOP-7` resolves that issue in the release that carries it.

import { compareReleases } from '../../releases/order.ts';
import { findReleases } from '../../releases/releases.ts';
import type { Db } from '../../store/store.ts';
import { fixOf } from '../stored/fix.ts';
import { readHistory } from '../stored/history.ts';
import { findIssue } from '../stored/ids.ts';
import { changeStatus } from './change.ts';
import { readReaches } from './reach.ts';

/** A commit's word that it fixes an issue. */
export interface Claim {
  shortId: string;
  sha: string;
  release: string;
  pr: string | undefined;
}

const SHORT_ID = String.raw`[a-z\d][\w-]{0,49}-\d{1,15}\b`;
const CLAIM = new RegExp(
  String.raw`(?<!(?:\bnot|n't|\bpartly|\bpartially) )\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):?[ \t]+` +
    String.raw`((?:[#[(]?${SHORT_ID}[\])]?(?:[ ,&]|\band\b){0,6}){1,20})`,
  'gi',
);

/** The short ids that a message says it fixes. A revert quotes the subject of what it undoes, and fixes nothing. */
export function fixedBy(message: string): string[] {
  const lists = [...message.replace(/^Revert ".*/gm, '').matchAll(CLAIM)];
  return lists.flatMap(([, list = '']) => list.toUpperCase().match(new RegExp(SHORT_ID, 'gi')) ?? []);
}

export function claimsOf(commits: { sha: string; message: string }[], release: string): Claim[] {
  return commits.flatMap(({ sha, message }) => {
    // Where GitHub puts the number when it squashes or merges.
    const pr = /^(?:.*\((#\d+)\)$|Merge pull request (#\d+))/m.exec(message.split('\n', 1).join(''));
    return fixedBy(message).map((shortId) => ({ shortId, sha, release, pr: pr?.[1] ?? pr?.[2] }));
  });
}

/** `trx` must hold the project's lock. */
export async function resolveByCommit(trx: Db, projectId: number, claim: Claim): Promise<void> {
  const { shortId, sha, release } = claim;
  const issue = await findIssue(trx, shortId, [projectId]);
  if (!issue) return;
  // A commit is read again with each deploy, and sentry-cli sends it with later releases. It must not undo a regression.
  const history = await readHistory(trx, issue.id);
  if (history.some((entry) => entry.release === release || (entry.via === 'commit' && entry.actor === sha)))
    return;

  const resolved = issue.status === 'RESOLVED';
  const fix = fixOf(issue);
  const { releases } = (await readReaches(trx, [issue.id]))(issue.id);
  const known = await findReleases(trx, projectId, [release, fix?.release ?? null, ...releases]);
  const isLater = (version: string): boolean => {
    const [other, own] = [known.get(version), known.get(release)];
    return other?.registered === 1 && own !== undefined && compareReleases(other, own) > 0;
  };
  const named = resolved && fix?.kind === 'named' ? fix.release : null;
  if ([...releases].some(isLater) || (named && isLater(named))) return;

  const pr = resolved ? (issue.pr ?? claim.pr) : claim.pr;
  await changeStatus(trx, issue.id, { status: 'RESOLVED', release, pr, by: { via: 'commit', name: sha } });
}
