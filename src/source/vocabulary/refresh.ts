// Keeps each project's vocabulary in step with its source. Most checks find that nothing has changed.

import type { Step } from '../../jobs/job.ts';
import { IS_PARKED } from '../../jobs/lease.ts';
import { enqueue } from '../../jobs/queue.ts';
import { reanalyse } from '../../jobs/reanalyse.ts';
import { buildVocabulary } from './build.ts';
import { editionOf, sourcesOf } from './sources.ts';

/**
 * The job without a key checks whether the source has changed. A build is a job of its own, keyed by its edition, so that
 * one which keeps failing is parked and does not hold up the next. `stopping` ends a build early.
 */
export function indexSource(stopping: AbortSignal): Step {
  return async (context, { projectId, key }) => {
    const { db } = context.store;
    const project = await db
      .selectFrom('projects')
      .select('vocabulary')
      .where('id', '=', projectId)
      .executeTakeFirst();
    const sources = await sourcesOf(context, projectId);
    const edition = editionOf(sources);
    // A vocabulary is kept while its repository cannot be read.
    if (!project || edition === project.vocabulary || (sources.unreadable && project.vocabulary))
      return undefined;
    if (edition !== '' && edition !== key)
      return async (trx) => void (await enqueue(trx, 'index', projectId, [edition]));

    try {
      await buildVocabulary(context.store, sources, stopping);
    } catch (error) {
      if (stopping.aborted) return { at: Date.now() + context.store.timings.retry };
      throw error;
    }
    return async (trx) => {
      await trx
        .deleteFrom('jobs')
        .where((job) => job.and({ project_id: projectId, kind: 'index' }))
        .where(IS_PARKED)
        .execute();
      // The new commits may be those of a release that an essence lacked.
      await reanalyse.active(trx, projectId);
      return undefined;
    };
  };
}
