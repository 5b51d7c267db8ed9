// The tallies of who an issue hits. `record/tallies.ts` calls these along with its own.
import type { Db } from '../../store/store.ts';
import type { AudienceTally, Batch, Profile } from './profile.ts';
import { sampleTally } from './sample.ts';
import { scopesTally } from './scopes.ts';
import { valuesTally } from './values.ts';

const TALLIES: AudienceTally[] = [valuesTally, sampleTally, scopesTally];

/** Trimming reads all of an issue's rows, so it waits for this many events. Until then a tally may be over its cap. */
export const TRIM_EVERY = 200;

/** Each issue's `events` already counts its batch. */
export async function addToAudience(trx: Db, batches: Batch[]): Promise<void> {
  for (const tally of TALLIES) await tally.add(trx, batches);
  for (const { issue, profiles } of batches)
    if (issue.events % TRIM_EVERY < profiles.length) await trimAudience(trx, issue.id);
}

export async function trimAudience(trx: Db, issueId: number): Promise<void> {
  for (const tally of TALLIES) await tally.trim(trx, issueId);
}

export async function takeFromAudience(trx: Db, issueId: number, profiles: Profile[]): Promise<void> {
  const issue = await trx.selectFrom('issues').select('tallied').where('id', '=', issueId).executeTakeFirst();
  if (issue?.tallied) {
    for (const tally of TALLIES) await tally.take(trx, issueId, profiles);
    return;
  }
  // The backfill may or may not have counted these events, so it starts again on this issue.
  for (const table of TALLIES.flatMap(({ tables }) => tables))
    await trx.deleteFrom(table).where('issue_id', '=', issueId).execute();
  await trx
    .updateTable('events')
    .set({ tallied: 0 })
    .where('issue_id', '=', issueId)
    .where('tallied', '=', 1)
    .execute();
}

export async function restoreAudience(trx: Db, batch: Batch): Promise<void> {
  for (const tally of TALLIES) await tally.restore(trx, batch);
  await trimAudience(trx, batch.issue.id);
}

export async function mergeAudience(trx: Db, fromId: number, intoId: number): Promise<void> {
  for (const tally of TALLIES) await tally.merge(trx, fromId, intoId);
  await trimAudience(trx, intoId);
}
