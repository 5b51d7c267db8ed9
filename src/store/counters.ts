import { sql } from 'kysely';
import type { Db } from './store.ts';

export const DROP_REASONS = [
  'invalid',
  'invalid_otlp',
  'over_limit',
  'duplicate',
  'outbox_full',
  'outbox_expired',
  'refused_upstream',
  'rate_limited_upstream',
  'stale_check_in',
  'retention',
  'old_issue',
] as const;

/** Running totals of what became of data after its 200. They are stored, so they cover every relay and restart. */
export type CounterName =
  | `items:${string}`
  | `dropped:${(typeof DROP_REASONS)[number]}`
  | `delivered:${'envelope' | 'webhook'}`
  | 'quarantined';

/** Adds a project's totals to those of all deleted projects, before it is deleted itself. */
export async function retireCounters(trx: Db, projectId: number): Promise<void> {
  await sql`insert into past_counters select name, count from counters where project_id = ${projectId}
    on conflict (name) do update set count = past_counters.count + excluded.count`.execute(trx);
}

export async function count(
  trx: Db,
  projectId: number,
  amounts: Iterable<[CounterName, number]>,
): Promise<void> {
  const rows = [...amounts]
    .filter(([, amount]) => amount > 0)
    .map(([name, amount]) => ({ project_id: projectId, name, count: amount }));
  if (rows.length === 0) return;
  await trx
    .insertInto('counters')
    .values(rows)
    .onConflict((row) =>
      row.columns(['project_id', 'name']).doUpdateSet({ count: sql`counters.count + excluded.count` }),
    )
    .execute();
}
