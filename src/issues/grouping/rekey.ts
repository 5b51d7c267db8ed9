// After grouping has changed, these jobs give each issue today's keys. They never merge or split: where the events of two
// issues now have one key, the older issue takes the new events.

import { MESSAGE_LENGTH, storable } from '../../event/loose.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { refineEvent } from '../../event/refine/index.ts';
import { createScrubber } from '../../event/scrub/scrubber.ts';
import type { Step } from '../../jobs/job.ts';
import { enqueue } from '../../jobs/queue.ts';
import { listProjects } from '../../projects/projects.ts';
import type { Db } from '../../store/dialect.ts';
import type { Position } from '../stored/pages.ts';
import { ofIssue, readEventPage, readPinned } from '../stored/pages.ts';
import { readIssueRow } from '../stored/write.ts';
import type { GroupingKeys } from './index.ts';
import { groupingKeys } from './index.ts';
import { openMatcher } from './match.ts';

const ISSUES_PER_STEP = 50;

/** Other ways in which a stored event might be read if it came today, where what was stored does not tell. */
type Readings = (event: ErrorEvent) => ErrorEvent[];

/** First from the pinned events, which the project's inbox waits for. The cursor is the last issue that was done. */
export const rekeyPins =
  (readings: Readings): Step<number> =>
  async ({ store: { db } }, { projectId, cursor }) => {
    const ids = await issuesAfter(db, projectId, cursor ?? 0, ISSUES_PER_STEP);
    const keyed = await keying(db, projectId, readings);
    const found: Keyed[] = [];
    for (const id of ids) found.push(...keyed(id, await readPinned(db, { id })));

    return async (trx) => {
      await learnKeys(trx, projectId, found);
      if (ids.length === ISSUES_PER_STEP) return { cursor: ids.at(-1) };
      await enqueue(trx, 'rekey-events', projectId);
      return undefined;
    };
  };

/** Then from the stored events, since a merged or long-lived issue has more keys than its pinned event shows. */
export const rekeyEvents =
  (readings: Readings): Step<{ done: number; after: Position | null }> =>
  async ({ store: { db } }, { projectId, cursor }) => {
    const [id] = await issuesAfter(db, projectId, cursor?.done ?? 0, 1);
    if (id === undefined) return undefined;
    const { events, after } = await readEventPage(db, ofIssue(id), cursor?.after);
    const keyed = await keying(db, projectId, readings);
    const found = events.flatMap(({ event }) => keyed(id, event));

    return async (trx) => {
      await learnKeys(trx, projectId, found);
      return { cursor: { done: after ? id - 1 : id, after } };
    };
  };

interface Keyed {
  issueId: number;
  keys: GroupingKeys;
  /** Of another reading. It takes nothing from any other issue. */
  isGuess: boolean;
}

/** Gives what finds the keys that a stored event would have if it came today, when its messages may be scrubbed of more. */
async function keying(db: Db, projectId: number, readings: Readings) {
  const [project] = await listProjects(db, [projectId]);
  const scrub = project && createScrubber(project.scrub);
  const rescrub = (text: string | null): string | null =>
    text && scrub ? scrub.text(storable(text, MESSAGE_LENGTH)) : text;

  return (issueId: number, stored: ErrorEvent): Keyed[] => {
    const exceptions = stored.exceptions.map((thrown) => ({ ...thrown, value: rescrub(thrown.value) }));
    const event = refineEvent({
      ...stored,
      template: rescrub(stored.template),
      exceptions: exceptions as ErrorEvent['exceptions'],
    });
    return [
      { issueId, keys: groupingKeys(event), isGuess: false },
      ...readings(event).map((other) => ({ issueId, keys: groupingKeys(refineEvent(other)), isGuess: true })),
    ];
  };
}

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
  for (const { issueId, keys, isGuess } of new Map(
    found.map((entry) => [`${entry.issueId} ${entry.keys.hash} ${entry.isGuess}`, entry]),
  ).values()) {
    if (!(await readIssueRow(trx, issueId))) continue;
    if (!isGuess)
      await trx
        .deleteFrom('issue_hashes')
        .where((row) => row.and({ project_id: projectId, hash: keys.hash }))
        .where('issue_id', '>', issueId)
        .execute();
    const matcher = await openMatcher(trx, projectId, [keys]);
    const holder = matcher.find(keys) ?? issueId;
    if (!isGuess || holder === issueId) matcher.learn(keys, Math.min(issueId, holder));
    await matcher.save();
  }
}
