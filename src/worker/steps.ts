// The function behind each kind of job, and the jobs that a start asks for.

import { sql } from 'kysely';
import { BUILDER_VERSION } from '../../essence/build/index.ts';
import type { Context } from '../context.ts';
import { analyseIssue, compareIssue } from '../issues/analysis/index.ts';
import { GROUPING_VERSION } from '../issues/grouping/index.ts';
import { rekeyEvents, rekeyPins } from '../issues/grouping/rekey.ts';
import { deleteIssue } from '../issues/moving/delete.ts';
import { eraseUser } from '../issues/moving/erase.ts';
import { mergeIssue } from '../issues/moving/merge.ts';
import { regroupIssue } from '../issues/moving/regroup.ts';
import { fileStrayFeedback } from '../issues/recording/stray-feedback.ts';
import { fadeStatuses } from '../issues/status/fade.ts';
import { placeReleases } from '../issues/status/new-releases.ts';
import { reviewFixes } from '../issues/status/review.ts';
import { STOPPED_AFTER } from '../jobs/fetches.ts';
import type { Job } from '../jobs/job.ts';
import { every } from '../jobs/job.ts';
import type { JobKind } from '../jobs/kinds.ts';
import { NO_PROJECT } from '../jobs/kinds.ts';
import { diskOf, enqueue, enqueueIssues } from '../jobs/queue.ts';
import type { Steps } from '../jobs/run.ts';
import { purgeProject } from '../projects/delete.ts';
import { listProjects } from '../projects/projects.ts';
import { startBridge } from '../projects/sentry-access.ts';
import { fetchCheckout, watchCheckouts } from '../releases/checkouts.ts';
import { enforceRetention } from '../retention/index.ts';
import { indexSource } from '../source/index.ts';
import type { Db } from '../store/dialect.ts';
import { MINUTE } from '../time.ts';
import { upgradeIssue } from '../upgrade/issues.ts';
import { otherReadings } from '../upgrade/readings.ts';

/** Loaded on first use, since few relays have a Sentry token. */
const ofBridge = (kind: JobKind & `sentry-${string}`) => async (context: Context, job: Job<never>) =>
  (await import('../sentry/steps.ts')).BRIDGE_STEPS[kind](context, job);

/** `stopping` ends work that would outlast the relay. */
export function createSteps(stopping: AbortSignal): Steps {
  const steps = {
    analyse: analyseIssue,
    compare: compareIssue,
    review: reviewFixes,
    place: placeReleases,
    index: indexSource(stopping),
    fetch: fetchCheckout(stopping),

    merge: mergeIssue,
    regroup: regroupIssue,
    erase: eraseUser,
    'delete-issue': deleteIssue,
    'delete-project': purgeProject,

    upgrade: upgradeIssue,
    'rekey-pins': rekeyPins(otherReadings),
    'rekey-events': rekeyEvents(otherReadings),

    retention: every(({ retention }) => retention, enforceRetention),
    'fade-statuses': every(() => 10 * MINUTE, fadeStatuses),
    'stray-feedback': every(({ strayFeedback }) => strayFeedback / 10, fileStrayFeedback),
    watch: every(({ fetchEvery }) => Math.min(fetchEvery, STOPPED_AFTER / 3), watchCheckouts),
    'sentry-links': ofBridge('sentry-links'),
    'sentry-statuses': ofBridge('sentry-statuses'),
    'sentry-maps': ofBridge('sentry-maps'),
    'sentry-import': ofBridge('sentry-import'),
  } satisfies Record<JobKind, unknown>;
  // Each step reads only the cursors that it wrote.
  return steps as unknown as Steps;
}

/** Asks for the routine jobs and, after an upgrade, for what brings stored issues up to this release. */
export function enqueueAtStart({ store, settings }: Context): Promise<void> {
  return store.write([NO_PROJECT], async (trx) => {
    for (const kind of ['retention', 'fade-statuses', 'stray-feedback'] as const)
      await enqueue(trx, kind, NO_PROJECT);
    await enqueue(trx, 'watch', NO_PROJECT, [diskOf(settings)]);
    const projects = await listProjects(trx);
    for (const project of projects) if (project.sentry) await startBridge(trx, project.id);

    if (await raiseVersion(trx, 'builder', BUILDER_VERSION)) await enqueueIssues(trx, 'analyse', sql`true`);
    if (await raiseVersion(trx, 'grouping', GROUPING_VERSION))
      for (const { id } of projects) await enqueue(trx, 'rekey-pins', id);
  });
}

/** Says whether it was lower. */
async function raiseVersion(trx: Db, name: string, version: number): Promise<boolean> {
  const raised = await trx
    .insertInto('versions')
    .values({ name, version })
    .onConflict((row) => row.column('name').doUpdateSet({ version }).where('versions.version', '<', version))
    .returning('name')
    .executeTakeFirst();
  return raised !== undefined;
}
