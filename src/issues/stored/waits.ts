// The uploads that issues wait for, so that a late one regroups them. `trx` must hold the project's lock.

import { sql } from 'kysely';
import { releaseKey } from '../../artifacts/urls.ts';
import { enqueueIssues } from '../../jobs/queue.ts';
import type { Db } from '../../store/dialect.ts';
import type { Row } from '../../store/schema.ts';
import { inChunks } from '../../store/store.ts';

export async function keepWaits(
  trx: Db,
  project_id: number,
  events: { issueId: number; awaited: string[] }[],
): Promise<void> {
  const rows = new Map<string, Row<'issue_waits'>>();
  for (const { issueId, awaited: keys } of events)
    for (const awaited of keys) rows.set(`${issueId} ${awaited}`, { project_id, awaited, issue_id: issueId });
  await inChunks([...rows.values()], (chunk) =>
    trx
      .insertInto('issue_waits')
      .values(chunk)
      .onConflict((row) => row.doNothing())
      .execute(),
  );
}

/** Regroups each issue that waited for this upload. The regrouping notes again what is still missing after it. */
export async function queueRegroupings(
  trx: Db,
  bundle: Row<'bundles'>,
  version: string,
  dist: string,
): Promise<void> {
  const answered = sql<boolean>`project_id = ${bundle.project_id} and awaited in (
    select debug_id from artifacts where bundle_id = ${bundle.id} union all select ${releaseKey(version, dist)})`;
  await enqueueIssues(trx, 'regroup', sql`id in (select issue_id from issue_waits where ${answered})`);
  await trx.deleteFrom('issue_waits').where(answered).execute();
}
