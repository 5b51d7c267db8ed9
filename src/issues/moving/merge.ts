// Two issues that are one bug become one. The issue that stays keeps its status and its pinned event.

import { sql } from 'kysely';
import type { Context } from '../../context.ts';
import type { Step } from '../../jobs/job.ts';
import { runJob } from '../../jobs/queue.ts';
import { Problem } from '../../problem.ts';
import { headlineOf } from '../recording/headline.ts';
import type { Actor } from '../stored/history.ts';
import { addToHistory } from '../stored/history.ts';
import type { Issue } from '../stored/ids.ts';
import { findIssue } from '../stored/ids.ts';
import { hasEvents, ofIssue, readEventPage, readPinned } from '../stored/pages.ts';
import { readIssueRow, updateIssue } from '../stored/write.ts';
import { profileOf } from '../tallies/profile.ts';
import { moveExpired, replaceIssue } from './absorb.ts';
import { moveEvents } from './events.ts';

type Merge = [from: number, into: number, by: Actor];

/** Resolves when they are one. */
export async function requestMerge(context: Context, source: Issue, target: Issue, by: Actor): Promise<void> {
  if (source.project_id !== target.project_id)
    throw new Problem(
      'bad_request',
      'These issues are of two projects. Only issues of one project can be merged.',
    );
  await runJob(
    context,
    'merge',
    source.project_id,
    JSON.stringify([source.id, target.id, by] satisfies Merge),
  );
}

export const mergeIssue: Step = async ({ store: { db } }, { projectId, key }) => {
  const [fromId, intoId, by] = JSON.parse(key) as Merge;
  // An earlier merge may have given either id to another issue, or both to one.
  const source = await findIssue(db, String(fromId), [projectId]);
  const target = await findIssue(db, String(intoId), [projectId]);
  if (!source || !target || source.id === target.id) return undefined;
  const profiles = (await readEventPage(db, ofIssue(source.id))).events.map(({ event }) => profileOf(event));
  const { search } = headlineOf(await readPinned(db, source));

  return async (trx) => {
    const [from, into] = [await readIssueRow(trx, source.id), await readIssueRow(trx, target.id)];
    if (!from || !into) return undefined;
    // The keys go first, so that new events no longer add to what is left to move.
    await trx
      .updateTable('issue_hashes')
      .set({ issue_id: into.id })
      .where('issue_id', '=', from.id)
      .execute();
    const cameBack = into.began_at > into.first_seen;
    await moveEvents(trx, from, [{ profiles, to: into }]);
    const first_seen = Math.min(from.first_seen, into.first_seen);
    const dates = {
      first_seen,
      began_at: cameBack ? into.began_at : first_seen,
      last_seen: Math.max(from.last_seen, into.last_seen),
    };
    await updateIssue(trx, into.id, dates);
    Object.assign(into, dates);
    if ((await hasEvents(trx, from.id)) || !(await moveExpired(trx, from, into))) return {};

    await sql`insert into issue_waits (project_id, awaited, issue_id)
      select project_id, awaited, ${sql.lit(into.id)} from issue_waits where issue_id = ${from.id} on conflict do nothing`.execute(
      trx,
    );
    await replaceIssue(trx, from, into, {});
    await trx
      .updateTable('issue_aliases')
      .set({ search, user_hash: source.pin_user_hash })
      .where('id', '=', from.id)
      .execute();
    await addToHistory(trx, into, by, { action: 'MERGED', release: null, pr: null, merged: from.number });
    return undefined;
  };
};
