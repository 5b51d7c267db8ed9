// The part of the migrations that SQL cannot do, since it has to read events. No other code knows formats 1 and 2.

import { sql } from 'kysely';
import { name } from '../event/loose.ts';
import type { ErrorEvent } from '../event/model.ts';
import { packWhole } from '../issues/stored/events.ts';
import type { IssueRow } from '../issues/stored/ids.ts';
import type { Position } from '../issues/stored/pages.ts';
import { ofIssue, readEventPage, readPinned } from '../issues/stored/pages.ts';
import { readIssueRow, updateIssue } from '../issues/stored/write.ts';
import { trimTallies, writeRows } from '../issues/tallies/index.ts';
import type { Profile } from '../issues/tallies/profile.ts';
import { profileOf } from '../issues/tallies/profile.ts';
import type { Tallied } from '../issues/tallies/table.ts';
import { TALLY_ENTRIES, tallyEvents } from '../issues/tallies/table.ts';
import type { Step } from '../jobs/job.ts';
import { reanalyse } from '../jobs/reanalyse.ts';
import { stageOf } from '../releases/environment-names.ts';
import { pack } from '../store/blob.ts';
import type { Db } from '../store/dialect.ts';

/** Format 1 named only the debug ids of scripts. */
type OldEvent = ErrorEvent & { debugIds?: [path: string, debugId: string][] };

/** Counts an issue's events into the tallies that their format lacked, a page at a time. */
export const upgradeIssue: Step<Position> = async ({ store: { db } }, { projectId, key, cursor }) => {
  const id = Number(key);
  const { events, after } = await readEventPage(db, sql`${ofIssue(id)} and user_hash is null`, cursor);

  return async (trx) => {
    const issue = await readIssueRow(trx, id);
    if (!issue) return undefined;
    const [format1, format2]: [Profile[], Profile[]] = [[], []];
    // Format 2 tallied a user without an id by name.
    const renamed: { username: string; profile: Profile }[] = [];
    for (const { event } of events) {
      const profile = profileOf(event);
      const row = await trx
        .updateTable('events')
        .set({ ...profile.columns, data: addImages(event) ? packWhole(event).data : undefined })
        .where((row) => row.and({ project_id: projectId, event_id: event.id }))
        .returning(sql<number>`tallied`.as('tallied'))
        .executeTakeFirst();
      if (row) (row.tallied ? format2 : format1).push(profile);
      const username = name(event.user.username);
      if (row?.tallied && username && name(event.user.id) === null) renamed.push({ username, profile });
    }
    for (const value of new Set(renamed.map(({ username }) => username)))
      await trx
        .deleteFrom('issue_values')
        .where((row) => row.and({ issue_id: id, key: 'user', value }))
        .execute();

    const users = renamed.map(({ profile }) => ({
      ...profile,
      values: new Map([...profile.values].filter(([key]) => key === 'user')),
    }));
    const [some, all] = [tallyEvents(format1), tallyEvents([...format1, ...format2])];
    const lacking: Tallied = {
      issue_scopes: some.issue_scopes,
      issue_values: tallyEvents([...format1, ...users]).issue_values,
      issue_users: all.issue_users,
      issue_visitors: all.issue_visitors,
    };
    for (const [table] of TALLY_ENTRIES)
      await writeRows(
        trx,
        table,
        (lacking[table] ?? []).map((row) => ({ ...row, issue_id: id, project_id: projectId })),
      );
    await trimTallies(trx, issue);
    if (after) return { cursor: after };
    await finish(trx, issue);
    return undefined;
  };
};

/** Says whether it had any to add. */
function addImages(event: OldEvent): boolean {
  if (!event.debugIds?.length) return false;
  event.images = event.debugIds.map(([codeFile, debugId]) => ({ type: 'sourcemap', codeFile, debugId }));
  event.debugIds = undefined;
  return true;
}

async function finish(trx: Db, issue: IssueRow): Promise<void> {
  const own = ofIssue(issue.id);
  // A user with no scope was known only by name, until one of their events was read.
  await sql`delete from issue_users where ${own} and environment = ''
    and user_hash in (select user_hash from issue_users where ${own} and environment <> '')`.execute(trx);
  // The events of these rows have expired. There was at least one.
  for (const table of ['issue_users', 'issue_scopes', 'issue_visitors'] as const)
    await trx.updateTable(table).set({ events: 1 }).where(own).where('events', '=', 0).execute();

  const users = sql`count(distinct user_hash) as users from issue_users where ${own} and environment <> ''`;
  await sql`update issue_scopes set users = exact.users from (
      select environment, '' as release, ${users} group by 1
      union all select '', release, ${users} and release <> '' group by 2
      union all select environment, release, ${users} and release <> '' group by 1, 2
    ) as exact
    where ${own} and (issue_scopes.environment, issue_scopes.release) = (exact.environment, exact.release)`.execute(
    trx,
  );

  const pinned = await readPinned(trx, issue);
  if (addImages(pinned))
    await trx
      .updateTable('pins')
      .set({ data: pack(pinned) })
      .where(own)
      .execute();
  const { stored } = await trx
    .selectFrom('events')
    .select(({ fn }) => fn.countAll<number>().as('stored'))
    .where(own)
    .executeTakeFirstOrThrow();
  await updateIssue(trx, issue.id, {
    pin_user_hash: pinned.userKey,
    pin_stage: stageOf(pinned.environment),
    unattributed: stored < issue.events ? 1 : 0,
    visitor_cutoff: issue.visitor_cutoff,
  });
  await reanalyse.issues(trx, [issue.id]);
}
