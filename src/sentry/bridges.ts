// The jobs of a project that has a Sentry token. Ingest never waits for them.

import type { Step } from '../jobs/job.ts';
import { backoff, LONGEST_WAIT } from '../jobs/lease.ts';
import { listProjects } from '../projects/projects.ts';
import { SECOND } from '../time.ts';
import { SentryTrouble } from './api.ts';
import type { Bridge } from './issues.ts';
import { bridgeOf } from './issues.ts';

/** Between one job's steps, which keeps it to five a second. */
const PACE = SECOND / 5;

/** When a job takes its next step: soon if there may be more to do. */
export function nextTurn({ store }: Bridge, more: boolean): number {
  return Date.now() + (more ? PACE : Math.max(PACE, store.timings.retry));
}

/** The job ends when its project no longer has a token. Trouble makes it rest, and shows in the stats under `name`. */
export function bridgeStep<Cursor>(
  name: string,
  work: (bridge: Bridge, cursor: Cursor | null) => ReturnType<Step<Cursor>>,
): Step<Cursor> {
  return async (context, { projectId, cursor, attempts }) => {
    const { store, log } = context;
    const [project] = await listProjects(store.db, [projectId]);
    const bridge = project && bridgeOf(context, project);
    if (!bridge) return undefined;

    return work(bridge, cursor).catch((error: unknown) => {
      if (store.engine.isOutage(error)) throw error;
      const trouble = error instanceof SentryTrouble ? error : undefined;
      if (!trouble) log.warn({ err: error, task: name }, 'Work for the Sentry bridge failed.');
      else if (attempts === 1) log.warn({ project: project.slug, task: name }, trouble.message);
      return {
        trouble: `${name}: ${trouble?.message ?? "It failed, and will be tried again. The relay's log says why."}`,
        at: trouble?.until ?? Date.now() + backoff(store.timings.retry, attempts, LONGEST_WAIT),
      };
    });
  };
}
