import { sql } from 'kysely';
import type { Step } from '../../jobs/job.ts';
import type { Db } from '../../store/dialect.ts';
import { deleteSome } from '../../store/purge.ts';
import type { Store } from '../../store/store.ts';
import { ofIssue } from '../stored/pages.ts';
import { readIssueRow, removeIssue } from '../stored/write.ts';
import { TALLY_ENTRIES } from '../tallies/table.ts';
import { deleteEvents } from './events.ts';

const EVENTS_PER_STEP = 1000;

export const deleteIssue: Step =
  async ({ store }, { key }) =>
  async (trx) =>
    (await purgeIssue(store, trx, Number(key))) ? undefined : {};

/** Deletes some of an issue's events and rows, and with the last of them the issue. Says whether it is gone. */
export async function purgeIssue(store: Store, trx: Db, id: number): Promise<boolean> {
  const issue = await readIssueRow(trx, id);
  if (!issue) return true;
  const { project_id, pin_event_id } = issue;
  // Its keys go first, so that a further event opens a new issue.
  await trx.deleteFrom('issue_hashes').where('issue_id', '=', id).execute();

  const some = trx.selectFrom('events').select('event_id').where(ofIssue(id)).limit(EVENTS_PER_STEP);
  const events = await deleteEvents(
    trx,
    project_id,
    sql`project_id = ${project_id} and event_id in ${some}`,
    false,
  );
  const eventIds = [pin_event_id, ...events.map(({ event_id }) => event_id)];
  await trx
    .deleteFrom('feedback')
    .where('project_id', '=', project_id)
    .where('event_id', 'in', eventIds)
    .execute();
  if (events.length === EVENTS_PER_STEP) return false;

  for (const table of [...TALLY_ENTRIES.map(([name]) => name), 'expired_tallies'])
    if (!(await deleteSome(store, trx, table, ofIssue(id)))) return false;
  await removeIssue(trx, id);
  return true;
}
