import { enqueue } from '../jobs/queue.ts';
import { reanalyse } from '../jobs/reanalyse.ts';
import { Problem } from '../problem.ts';
import type { Db } from '../store/store.ts';
import type { Release } from './releases.ts';

/** Removes a release with its commits and deploys, unless an issue was seen in it. `trx` must hold the project's lock. */
export async function deleteRelease(trx: Db, { id, project_id, version }: Release): Promise<void> {
  const seen = await trx
    .selectFrom('issues')
    .innerJoin('issue_scopes', 'issue_id', 'issues.id')
    .select('issues.id')
    .where((row) => row.and({ project_id, environment: '', release: version }))
    .limit(1)
    .executeTakeFirst();
  if (seen)
    throw new Problem(
      'bad_request',
      `This release cannot be deleted, because issue ${seen.id} was seen in it.`,
    );
  await trx
    .deleteFrom('release_environments')
    .where((row) => row.and({ project_id, release: version }))
    .execute();
  await trx.deleteFrom('releases').where('id', '=', id).execute();
  await enqueue(trx, 'place', project_id);
  await reanalyse.project(trx, project_id);
}
