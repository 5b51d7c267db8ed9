import { sql } from 'kysely';
import type { Context } from '../context.ts';
import { DAY } from '../time.ts';
import { deleteBatch, expiredRows } from './batch.ts';
import { CHANGES, DELETED_EVENTS, EVENTS, ISSUES, type Kind, TIERS } from './kinds.ts';
import { deleteExcess } from './size.ts';

/** Deletes a little of what is too old or too much. Says whether there may be more. */
export async function enforceRetention(context: Context): Promise<boolean> {
  // Age goes first, so that nothing recent is deleted for room that old data was about to give up.
  return (await deleteExpired(context)) || deleteExcess(context);
}

/** Deletes a batch of each kind, and stops at one that has more. */
async function deleteExpired({ store, settings }: Context): Promise<boolean> {
  const now = Date.now();
  const expiring = [...TIERS.flat(), CHANGES, DELETED_EVENTS].map((kind): [Kind, number] => [
    kind,
    now - settings.retentionDays * DAY,
  ]);
  if (settings.expireIssuesDays) {
    const silentSince = now - settings.expireIssuesDays * DAY;
    // Its events go first, a batch at a time.
    const only = sql<boolean>`issue_id in (select id from issues where last_seen <= ${silentSince})`;
    expiring.push([{ ...EVENTS, time: 'at', only }, silentSince], [ISSUES, silentSince]);
  }

  for (const [kind, cutoff] of expiring) {
    const rows = await expiredRows(store.db, kind, cutoff);
    if (rows.length === 0) continue;
    await deleteBatch(store, kind, rows);
    if ((await expiredRows(store.db, kind, cutoff, 1)).length > 0) return true;
  }
  return false;
}
