import type { Input } from '../../../api/index.ts';
import type { HydrationPart } from '../../../essence/index.ts';
import { renderList } from '../../../essence/render/list.ts';
import { getIssue } from '../../issues/ids.ts';
import { readDetail, readEssence, readHydration } from '../../issues/read/issue.ts';
import { listIssues } from '../../issues/read/list.ts';
import { deleteIssue } from '../../issues/triage.ts';
import type { Caller, Handlers } from './handler.ts';

const named = ({ store, view }: Caller, issueId: string) => getIssue(store.db, issueId, view.within);

const hydration =
  (part: HydrationPart) =>
  async ({ issueId, ...options }: Input<'hydrate_trace'>, caller: Caller) =>
    readHydration(caller, caller.view, await named(caller, issueId), part, options);

export const issueHandlers = {
  async list_issues(filter, { store, view }) {
    const page = await listIssues(store.db, view, filter);
    return filter.format === 'text' ? renderList(page, Date.now()) : page;
  },

  read_issue: async ({ issueId }, caller) =>
    readDetail(caller.store.db, caller.view, await named(caller, issueId)),

  issue_essence: async ({ issueId, format = 'json' }, caller) =>
    readEssence(caller, caller.view, await named(caller, issueId), format),

  hydrate_frames: hydration('frames'),
  hydrate_event: hydration('event'),
  hydrate_changes: hydration('changes'),
  hydrate_trace: hydration('trace'),
  hydrate_logs: hydration('logs'),

  async delete_issue({ issueId }, caller) {
    await deleteIssue(caller.store, await named(caller, issueId));
  },
} satisfies Handlers;
