import { parseMoment } from '../../../api/arguments.ts';
import { listReleases } from '../../issues/reading/releases.ts';
import { getProject } from '../../projects/projects.ts';
import { postChange } from '../../releases/changes.ts';
import { iso } from '../../time.ts';
import type { Handlers } from './handler.ts';

export const releaseHandlers = {
  list_releases: (input, { store, view }) => listReleases(store.db, view, input),

  async post_change({ project, kind, summary, at, reference = null }, caller) {
    const when = at === undefined ? Date.now() : parseMoment(at, Date.now());
    const { id: projectId } = await getProject(caller.store.db, project, caller.grant.within);
    const id = await postChange(caller.store, projectId, { kind, summary, at: when, reference });
    caller.wake();
    return { id, at: iso(when) };
  },
} satisfies Handlers;
