import { sql } from 'kysely';
import { releaseKey } from '../../artifacts/urls.ts';
import type { Db } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';

/**
 * Queues a regrouping of each issue that waited for this upload. One that is under way starts over. The regrouping notes
 * again what is still missing after it. `trx` must hold the project's lock.
 */
export async function queueRegroupings(
  trx: Db,
  bundle: Row<'bundles'>,
  version: string,
  dist: string,
): Promise<void> {
  const debugIds = trx.selectFrom('artifacts').select('debug_id').where('bundle_id', '=', bundle.id);
  const answered = sql<boolean>`project_id = ${bundle.project_id}
    and awaited in (select debug_id from ${debugIds.as('uploaded')} union all select ${releaseKey(version, dist)})`;
  const now = Date.now();

  await trx
    .insertInto('replays')
    .columns(['issue_id', 'project_id', 'due_at'])
    .expression(
      trx
        .selectFrom('issue_waits')
        .select(['issue_id', 'project_id', sql.lit(now).as('due_at')])
        .distinct()
        .where(answered),
    )
    .onConflict((row) =>
      row
        .column('issue_id')
        .doUpdateSet({ due_at: now, cursor: null, attempts: 0, error: null, turn: sql`replays.turn + 1` }),
    )
    .execute();
  await trx.deleteFrom('issue_waits').where(answered).execute();
}
