import type { Input } from '../../../api/index.ts';
import { allows } from '../../../api/tokens.ts';
import type { HydrationPart } from '../../../essence/index.ts';
import { renderList } from '../../../essence/render/list.ts';
import { own } from '../../../essence/trust/safe.ts';
import { bearerOf } from '../../issues/history.ts';
import { getIssue } from '../../issues/ids.ts';
import { readDetail, readEssence, readHydration } from '../../issues/read/issue.ts';
import { listIssues } from '../../issues/read/list.ts';
import { deleteIssue, triage } from '../../issues/triage.ts';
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

  async update_issue({ issueId, format, ...change }, caller) {
    const { status } = change;
    const issue = await triage(caller, await named(caller, issueId), {
      ...change,
      by: bearerOf(caller.grant),
    });
    const { hourly: _, environments: __, ...detail } = await readDetail(caller.store.db, caller.view, issue);
    if (format === 'text') return own`${detail.shortId} is ${status}.`;
    // A token that may only triage learns nothing of the issue.
    return allows(caller.grant, 'read')
      ? detail
      : { issueId: detail.issueId, shortId: detail.shortId, status };
  },

  async delete_issue({ issueId }, caller) {
    await deleteIssue(caller.store, await named(caller, issueId));
  },
} satisfies Handlers;
