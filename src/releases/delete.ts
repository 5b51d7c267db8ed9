import { Problem } from '../problem.ts';
import { changeFacts, showing } from '../store/stale.ts';
import type { Db } from '../store/store.ts';
import type { Release } from './releases.ts';
import { reviewNow } from './reviews.ts';

/** Removes a release with its commits and deploys, unless an issue was seen in it. `trx` must hold the project's lock. */
export async function deleteRelease(trx: Db, { id, project_id, version }: Release): Promise<void> {
  const seen = await trx
    .selectFrom('issues')
    .innerJoin('issue_facets', 'issue_facets.issue_id', 'issues.id')
    .select('issues.id')
    .where((row) => row.and({ project_id, kind: 'release', value: version }))
    .limit(1)
    .executeTakeFirst();
  if (seen)
    throw new Problem(
      'bad_request',
      `This release cannot be deleted, because issue ${seen.id} was seen in it.`,
    );
  await trx
    .deleteFrom('sightings')
    .where((row) => row.and({ project_id, release: version }))
    .execute();
  await reviewNow(trx, project_id);
  await changeFacts(trx, showing.project(project_id), (facts) =>
    facts.deleteFrom('releases').where('id', '=', id).execute(),
  );
}
