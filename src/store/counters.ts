import { sql } from 'kysely';
import type { Db } from './store.ts';

/** Running totals of what became of data after its 200. They are stored, so they cover every relay and restart. */
export type CounterName =
  | `items:${string}`
  | `dropped:${'invalid' | 'over_limit' | 'duplicate' | 'outbox_full' | 'outbox_expired' | 'refused_upstream' | 'retention'}`
  | `delivered:${'envelope' | 'webhook'}`
  | 'quarantined';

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
