// After grouping has changed, these jobs give each issue today's keys. They never merge or split: where the events of two
// issues now have one key, the older issue takes the new events.

import type { ErrorEvent } from '../../event/model.ts';
import { refineEvent } from '../../event/refine/index.ts';
import type { Step } from '../../jobs/job.ts';
import { enqueue } from '../../jobs/queue.ts';
import type { Db } from '../../store/dialect.ts';
import type { Position } from '../stored/pages.ts';
import { ofIssue, readEventPage, readPinned } from '../stored/pages.ts';
import { readIssueRow } from '../stored/write.ts';
import type { GroupingKeys } from './index.ts';
import { groupingKeys } from './index.ts';
import { openMatcher } from './match.ts';

const ISSUES_PER_STEP = 50;

/** First from the pinned events, which the project's inbox waits for. The cursor is the last issue that was done. */
export const rekeyPins: Step<number> = async ({ store: { db } }, { projectId, cursor }) => {
  const ids = await issuesAfter(db, projectId, cursor ?? 0, ISSUES_PER_STEP);
  const found: Keyed[] = [];
  for (const id of ids) found.push(keyed(id, await readPinned(db, { id })));

  return async (trx) => {
    await learnKeys(trx, projectId, found);
    if (ids.length === ISSUES_PER_STEP) return { cursor: ids.at(-1) };
    await enqueue(trx, 'rekey-events', projectId);
    return undefined;
  };
};

/** Then from the stored events, since a merged or long-lived issue has more keys than its pinned event shows. */
export const rekeyEvents: Step<{ done: number; after: Position | null }> = async (
  { store: { db } },
  { projectId, cursor },
) => {
  const [id] = await issuesAfter(db, projectId, cursor?.done ?? 0, 1);
  if (id === undefined) return undefined;
  const { events, after } = await readEventPage(db, ofIssue(id), cursor?.after);
  const found = events.map(({ event }) => keyed(id, event));

  return async (trx) => {
    await learnKeys(trx, projectId, found);
    return { cursor: { done: after ? id - 1 : id, after } };
  };
};

interface Keyed {
  issueId: number;
  keys: GroupingKeys;
}

const keyed = (issueId: number, event: ErrorEvent): Keyed => ({
  issueId,
  keys: groupingKeys(refineEvent(event)),
});

async function issuesAfter(db: Db, projectId: number, after: number, most: number): Promise<number[]> {
  const rows = await db
    .selectFrom('issues')
    .select('id')
    .where('project_id', '=', projectId)
    .where('id', '>', after)
    .orderBy('id')
    .limit(most)
    .execute();
  return rows.map(({ id }) => id);
}

async function learnKeys(trx: Db, projectId: number, found: Keyed[]): Promise<void> {
  for (const { issueId, keys } of new Map(
    found.map((entry) => [`${entry.issueId} ${entry.keys.hash}`, entry]),
  ).values()) {
    if (!(await readIssueRow(trx, issueId))) continue;
    await trx
      .deleteFrom('issue_hashes')
      .where((row) => row.and({ project_id: projectId, hash: keys.hash }))
      .where('issue_id', '>', issueId)
      .execute();
    const matcher = await openMatcher(trx, projectId, [keys]);
    matcher.learn(keys, Math.min(issueId, matcher.find(keys) ?? issueId));
    await matcher.save();
  }
}
