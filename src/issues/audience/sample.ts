// A sample of each issue's visitors, with the traits of the first event that each of them had.
import { sql } from 'kysely';
import { changeFacts, showing } from '../../store/stale.ts';
import { chunksOf, type Db, inChunks } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import type { AudienceTally, Batch } from './profile.ts';
import { baselineGrew, NO_TRAITS } from './visitors.ts';

export const VISITORS_PER_ISSUE = 200;
/** How many rows a comparison reads of the traffic, and of the other issues' samples. */
export const BASELINE_VISITORS = 1000;

export const sampleTally: AudienceTally = {
  tables: ['issue_visitors'],
  add,
  restore: (trx, batch) => add(trx, [batch]),

  async take(trx, issueId, profiles) {
    for (const visitors of chunksOf(profiles.map(({ visitor }) => visitor)))
      await trx
        .deleteFrom('issue_visitors')
        .where('issue_id', '=', issueId)
        .where('visitor', 'in', visitors)
        .execute();
    await setCutoff(trx, issueId, null);
  },

  async merge(trx, fromId, intoId) {
    await sql`insert into issue_visitors (issue_id, visitor, project_id, traits)
      select ${sql.lit(intoId)}, visitor, project_id, traits from issue_visitors where issue_id = ${fromId}
      on conflict do nothing`.execute(trx);
  },

  async trim(trx, issueId) {
    const last = await trx
      .selectFrom('issue_visitors')
      .select('visitor')
      .where('issue_id', '=', issueId)
      .orderBy('visitor')
      .limit(1)
      .offset(VISITORS_PER_ISSUE - 1)
      .executeTakeFirst();
    if (!last) return;
    await trx
      .deleteFrom('issue_visitors')
      .where('issue_id', '=', issueId)
      .where('visitor', '>', last.visitor)
      .execute();
    await setCutoff(trx, issueId, last.visitor);
  },
};

async function add(trx: Db, batches: Batch[]): Promise<void> {
  const rows: Row<'issue_visitors'>[] = [];
  for (const { issue, profiles } of batches) {
    for (const { visitor, traits } of profiles)
      if (traits !== NO_TRAITS && visitor <= (issue.visitor_cutoff ?? Infinity))
        rows.push({ issue_id: issue.id, visitor, project_id: issue.project_id, traits });
  }
  const added = await inChunks(rows, (chunk) =>
    trx
      .insertInto('issue_visitors')
      .values(chunk)
      .onConflict((row) => row.doNothing())
      .returning('project_id')
      .execute(),
  );
  const projectId = added[0]?.project_id;
  if (projectId === undefined) return;

  // These visitors are part of the baseline of the project's other issues.
  const baseline = trx.selectFrom('issue_visitors').select('visitor').where('project_id', '=', projectId);
  const { size } = await trx
    .selectFrom(baseline.limit(BASELINE_VISITORS + added.length).as('baseline'))
    .select(({ fn }) => fn.countAll<number>().as('size'))
    .executeTakeFirstOrThrow();
  if (size - added.length < BASELINE_VISITORS) await baselineGrew(trx, projectId, size - added.length, size);
}

async function setCutoff(trx: Db, issueId: number, visitor_cutoff: number | null): Promise<void> {
  await changeFacts(trx, showing.nothing, (facts) =>
    facts.updateTable('issues').set({ visitor_cutoff }).where('id', '=', issueId).execute(),
  );
}
