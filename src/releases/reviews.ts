// What runs where decides whether a resolved issue's fix holds, so a change to it queues the project's fixes for review.
import { type RawBuilder, sql } from 'kysely';
import type { Db } from '../store/store.ts';
import { MINUTE } from '../time.ts';

/** A verdict this young follows every batch of traffic. An older one waits a hundredth of its age. */
const YOUNG = 10 * MINUTE;

export async function reviewNow(trx: Db, projectId: number): Promise<void> {
  const now = Date.now();
  await queue(trx, projectId, sql`${now}`, sql`(fix_review_at is null or fix_review_at > ${now})`);
}

export async function reviewAfterTraffic(trx: Db, projectId: number): Promise<void> {
  const now = sql.lit(Date.now());
  const wait = sql`case when ${now} - fix_judged_at > ${YOUNG} then (${now} - fix_judged_at) / 100 else 0 end`;
  await queue(trx, projectId, sql`${now} + ${wait}`, sql`fix_review_at is null`);
}

async function queue(trx: Db, projectId: number, at: RawBuilder<unknown>, only: RawBuilder<unknown>) {
  await sql`update issues set fix_review_at = ${at}
    where project_id = ${projectId} and status = 'RESOLVED' and ${only}`.execute(trx);
}
