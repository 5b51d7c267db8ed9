// Similar issues are found once, when an issue is pinned, through an index of its features. Reading them is a look-up.

import { sql } from 'kysely';
import type { SimilarIssue } from '../../../essence/model/facts.ts';
import { faultFrame } from '../../../essence/model/stack.ts';
import type { Match } from '../../../essence/model/terms.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { reanalyse } from '../../jobs/reanalyse.ts';
import { digest } from '../../store/blob.ts';
import type { Db } from '../../store/store.ts';
import { messageShape } from '../grouping/messages.ts';
import { pathOf, placeOf } from '../grouping/places.ts';
import { type Issue, shortIdOf } from '../stored/ids.ts';

const FRAME_FEATURES = 6;
const MESSAGE_FEATURES = 6;
/** A feature that half the project shares says little, so only its newest issues are looked at. */
const ISSUES_PER_FEATURE = 20;
const CANDIDATES = 20;
const MOST_SIMILAR = 10;
/** The share of two issues' frames, or word pairs, that has to be common to both. */
const LEAST_OVERLAP = 0.5;

/** Each starts with its kind: `f` for the family, `s` for a frame of the stack, `m` for two words of the message. */
export function featuresOf(event: ErrorEvent): string[] {
  const [thrown] = event.exceptions;
  const fault = faultFrame(thrown);
  const words =
    messageShape(thrown.value ?? '')
      .toLowerCase()
      .match(/\p{L}+/gu) ?? [];
  const pairs = [...new Set(words.slice(1).map((word, index) => `${words[index]} ${word}`))];
  const feature = (kind: string) => (text: string) => kind + digest(text).slice(0, 10);
  return [
    ...(fault?.inApp ? [feature('f')(JSON.stringify([thrown.type, placeOf(fault)]))] : []),
    ...pathOf(thrown.frames).slice(0, FRAME_FEATURES).map(feature('s')),
    // Both ends, since a runtime's message is all stock phrases until its last words.
    ...pairs
      .filter((_, index) => index < MESSAGE_FEATURES / 2 || index >= pairs.length - MESSAGE_FEATURES / 2)
      .map(feature('m')),
  ];
}

function compare(own: string[], other: string[]): { similarity: number; matched_by: Match } | null {
  const overlap = (kind: string): number => {
    const [a, b] = [own, other].map((features) => features.filter((feature) => feature[0] === kind)) as [
      string[],
      string[],
    ];
    const shared = a.filter((feature) => b.includes(feature)).length;
    return shared === 0 ? 0 : shared / (a.length + b.length - shared);
  };
  const [stack, message] = [overlap('s'), overlap('m')];
  const score = (value: number, matched_by: Match) => ({ similarity: Math.round(value * 100), matched_by });
  if (overlap('f') > 0) return score(0.8 + 0.19 * stack, 'fingerprint-family');
  if (stack >= LEAST_OVERLAP) return score(0.8 * stack, 'stack');
  return message >= LEAST_OVERLAP ? score(0.7 * message, 'message') : null;
}

/** Indexes an issue's pinned event and links it with the issues that are similar to it, both ways. `trx` must hold the project's lock. */
export async function indexSimilar(trx: Db, issue: Issue, own: string[]): Promise<void> {
  await reanalyse.similarTo(trx, [issue.id]);
  await trx
    .deleteFrom('similar_issues')
    .where((link) => link.or({ issue_id: issue.id, other_id: issue.id }))
    .execute();
  await trx.deleteFrom('issue_features').where('issue_id', '=', issue.id).execute();

  // An issue that has only ever been seen with quarantined text is offered as similar to none.
  const features = issue.pin_clean ? [...new Set(own)] : [];
  if (features.length === 0) return;

  const matches = await findMatches(trx, issue.project_id, features);
  await trx
    .insertInto('issue_features')
    .values(features.map((feature) => ({ project_id: issue.project_id, feature, issue_id: issue.id })))
    .execute();
  if (matches.length === 0) return;

  const links = matches.flatMap(({ id, ...match }) => [
    { issue_id: issue.id, other_id: id, ...match },
    { issue_id: id, other_id: issue.id, ...match },
  ]);
  await trx.insertInto('similar_issues').values(links).execute();
  await reanalyse.issues(
    trx,
    matches.map(({ id }) => id),
  );
}

async function findMatches(
  trx: Db,
  projectId: number,
  features: string[],
): Promise<{ id: number; similarity: number; matched_by: Match }[]> {
  const postings = features.map(
    (feature) => sql`select * from (
      select issue_id, ${sql.lit(feature[0] === 'f' ? 100 : 1)} as weight from issue_features
      where project_id = ${projectId} and feature = ${feature} order by issue_id desc limit ${sql.lit(ISSUES_PER_FEATURE)}
    ) as newest`,
  );
  const { rows } = await sql<{ issue_id: number; feature: string }>`
    select issue_id, feature from issue_features where issue_id in (
      select issue_id from (${sql.join(postings, sql` union all `)}) as postings
      group by issue_id order by sum(weight) desc, issue_id desc limit ${sql.lit(CANDIDATES)}
    )`.execute(trx);

  return [...new Set(rows.map(({ issue_id }) => issue_id))]
    .flatMap((id) => {
      const match = compare(
        features,
        rows.filter(({ issue_id }) => issue_id === id).map(({ feature }) => feature),
      );
      return match ? { id, ...match } : [];
    })
    .sort((a, b) => b.similarity - a.similarity || a.id - b.id)
    .slice(0, MOST_SIMILAR);
}

/** Resolved ones first, since they may hold the fix. */
export async function readSimilar(db: Db, issue: Issue, prefix: string): Promise<SimilarIssue[]> {
  const rows = await db
    .selectFrom('similar_issues')
    .innerJoin('issues', 'issues.id', 'similar_issues.other_id')
    .select(['id', 'number', 'title', 'status', 'pr', 'similarity', 'matched_by'])
    .where('issue_id', '=', issue.id)
    .orderBy(sql`status = 'RESOLVED'`, 'desc')
    .orderBy('similarity', 'desc')
    .orderBy('id')
    .limit(MOST_SIMILAR)
    .execute();
  return rows.map(({ id, number, title, status, pr, similarity, matched_by }) => {
    // A forger can make a look-alike of any issue that exists, to get a name of their choosing into its essence.
    const mayShowTitle = id < issue.id || status === 'RESOLVED' || title === issue.title;
    return {
      issueId: String(id),
      shortId: shortIdOf(prefix, number),
      title: mayShowTitle ? title : null,
      status,
      similarity: similarity / 100,
      matchedBy: matched_by,
      pr,
    };
  });
}
