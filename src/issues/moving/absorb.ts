// An issue whose stored events have all left gives the rest to its successor. `trx` must hold the project's lock.

import { sql } from 'kysely';
import { reanalyse } from '../../jobs/reanalyse.ts';
import type { Db } from '../../store/dialect.ts';
import { countEvents } from '../recording/count.ts';
import type { IssueRow } from '../stored/ids.ts';
import { removeIssue, updateIssue } from '../stored/write.ts';
import { addExpired, takeExpired } from '../tallies/expired.ts';
import { readSomeTallies, trimTallies } from '../tallies/index.ts';

const ROWS = 500;
const PARTS_PER_STEP = 8;

/** Moves some of what `from` knows of its expired events. Says whether that was all. */
export async function moveExpired(trx: Db, from: IssueRow, into: IssueRow): Promise<boolean> {
  for (let part = 0; part < PARTS_PER_STEP; part++) {
    const tallied = await readSomeTallies(trx, from.id, ROWS);
    if (tallied) {
      await countEvents(trx, from.project_id, [
        { issue: from, tallied, sign: -1 },
        { issue: into, tallied, sign: 1 },
      ]);
      continue;
    }
    const expired = await takeExpired(trx, from.id, { most: ROWS });
    if (expired.length === 0) return true;
    await addExpired(
      trx,
      into.project_id,
      expired.map((entry) => ({ ...entry, issue_id: into.id })),
    );
  }
  return false;
}

/** Gives an issue's ids, history, notes and Sentry issues to the one that takes its place, and removes it. */
export async function replaceIssue(
  trx: Db,
  from: IssueRow,
  into: IssueRow,
  dates: Partial<IssueRow>,
): Promise<void> {
  const { id, project_id, number } = from;
  await trimTallies(trx, into);
  await updateIssue(trx, into.id, {
    ...dates,
    // What is left has no tallies: it was imported from Sentry.
    events: into.events + from.events,
    users: into.users + from.users,
    visitor_cutoff: into.visitor_cutoff,
    unattributed: into.unattributed || from.unattributed,
  });

  for (const table of ['issue_aliases', 'issue_history', 'issue_notes'] as const)
    await trx.updateTable(table).set({ issue_id: into.id }).where('issue_id', '=', id).execute();
  await trx.insertInto('issue_aliases').values({ id, project_id, number, issue_id: into.id }).execute();
  await sql`insert into sentry_links (issue_id, project_id, sentry_id)
    select ${sql.lit(into.id)}, project_id, sentry_id from sentry_links where issue_id = ${id} on conflict do nothing`.execute(
    trx,
  );
  await removeIssue(trx, id);
  await reanalyse.issues(trx, [into.id]);
}
