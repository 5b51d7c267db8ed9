import { sql } from 'kysely';
import { MiB } from '../settings.ts';
import { count } from '../store/counters.ts';
import type { Db, Store } from '../store/store.ts';
import { inProjects } from '../store/within.ts';
import type { Aged, Kind } from './kinds.ts';

/** Small enough that ingest waits only milliseconds for the lock. */
const BATCH_ROWS = 500;
const BATCH_BYTES = 8 * MiB;
/** Roughly what a row's keys and index entries take. */
const ROW_OVERHEAD = 200;

/** Some of the rows from up to the time `until`. Naming the projects lets an index that leads with them find these. */
export async function expiredRows(
  db: Db,
  kind: Kind,
  until: number,
  most = kind.most ?? BATCH_ROWS,
): Promise<Aged[]> {
  const { rows } = await sql<Aged>`select ${columnsOf(kind)} from ${sql.table(kind.table)}
    where ${inProjects(null)} and ${upTo(kind, until)} limit ${most}`.execute(db);
  return rows;
}

/** Oldest first. */
export async function oldestRows(
  db: Db,
  kind: Kind,
  projectId: number,
  most = kind.most ?? BATCH_ROWS,
): Promise<Aged[]> {
  const { rows } = await sql<Aged>`select ${columnsOf(kind)} from ${sql.table(kind.table)}
    where project_id = ${projectId} and ${kind.only ?? sql`true`} order by ${sql.ref(kind.time)} limit ${most}`.execute(
    db,
  );
  return rows;
}

/**
 * Deletes the first of these rows, and gives the bytes that it set out to free. To make room, pass how many are `wanted`:
 * events then go before their time, so their ids are kept.
 */
export async function deleteBatch(
  store: Store,
  kind: Kind,
  oldest: Aged[],
  wanted?: number,
): Promise<number> {
  const byProject = new Map<number, Aged[]>();
  let bytes = 0;
  for (const row of oldest) {
    if (bytes >= Math.min(wanted ?? Infinity, BATCH_BYTES)) break;
    bytes += row.bytes + ROW_OVERHEAD;
    byProject.get(row.project_id)?.push(row) ?? byProject.set(row.project_id, [row]);
  }

  for (const [projectId, rows] of byProject) {
    const keys = rows.map(({ key }) => key);
    const chosen = sql<boolean>`project_id = ${projectId} and ${sql.ref(kind.key)} in (${sql.join(keys)})
      and ${upTo(kind, Math.max(...rows.map(({ at }) => at)))}`;
    const remove = await kind.prepare?.(store, projectId, chosen, keys, wanted !== undefined);
    await store.write([projectId], async (trx) => {
      // Another relay may have chosen the same rows, so only those that this one deleted are counted.
      const gone = remove
        ? await remove(trx)
        : Number(
            (await sql`delete from ${sql.table(kind.table)} where ${chosen}`.execute(trx)).numAffectedRows,
          );
      await kind.after?.(trx, projectId, rows);
      if (kind.counter) await count(trx, projectId, [[kind.counter, gone]]);
    });
  }
  return bytes;
}

function columnsOf(kind: Kind) {
  return sql`project_id, ${sql.ref(kind.key)} as key, ${sql.ref(kind.time)} as at, ${kind.bytes} as bytes`;
}

function upTo({ time, only }: Kind, until: number) {
  return sql`${sql.ref(time)} <= ${until} and ${only ?? sql`true`}`;
}
