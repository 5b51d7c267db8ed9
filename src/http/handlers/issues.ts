import type { Input } from '../../../api/index.ts';
import type { HydrationPart } from '../../../essence/model/terms.ts';
import { renderList } from '../../../essence/render/list.ts';
import { readBreakdown, readBreakdownText } from '../../issues/reading/breakdown.ts';
import { listEvents } from '../../issues/reading/events.ts';
import { readDetail, readEssence, readHydration } from '../../issues/reading/issue.ts';
import { listIssues } from '../../issues/reading/list.ts';
import { getIssue } from '../../issues/stored/ids.ts';
import { resolveReference, Unmatched } from '../../sentry/references.ts';
import type { Caller, Handlers } from './handler.ts';

const named = ({ store, view }: Caller, issueId: string) => getIssue(store.db, issueId, view.within);

const hydration =
  (part: HydrationPart) =>
  async ({ issueId, ...options }: Input<'hydrate_trace'>, caller: Caller) =>
    readHydration(caller, caller.view, await named(caller, issueId), part, options);

/** The query may name an issue as Sentry does. What only looks like such a short id is still searched for as a word. */
async function search(caller: Caller, filter: Input<'list_issues'>): ReturnType<typeof listIssues> {
  const { store, view } = caller;
  try {
    const query = filter.query && (await resolveReference(caller, view.within, filter.query));
    return await listIssues(store.db, view, { ...filter, query });
  } catch (error) {
    if (!(error instanceof Unmatched)) throw error;
    const page = filter.query?.includes('://') ? undefined : await listIssues(store.db, view, filter);
    return page?.total ? page : { issues: [], nextCursor: null, total: 0, notice: error.notice };
  }
}

export const issueHandlers = {
  async list_issues(filter, caller) {
    const page = await search(caller, filter);
    return filter.format === 'text' ? renderList(page, Date.now()) : page;
  },

  read_issue: async ({ issueId }, caller) =>
    readDetail(caller.store.db, caller.view, await named(caller, issueId)),

  issue_essence: async ({ issueId, format = 'json' }, caller) =>
    (await readEssence(caller, caller.view, await named(caller, issueId), format)).text,

  hydrate_frames: hydration('frames'),
  hydrate_event: hydration('event'),
  hydrate_changes: hydration('changes'),
  hydrate_trace: hydration('trace'),
  hydrate_logs: hydration('logs'),

  async issue_breakdown({ issueId, key, format }, { store: { db }, view }) {
    const issue = await getIssue(db, issueId, view.within);
    return (format === 'text' ? readBreakdownText : readBreakdown)(db, view, issue, key);
  },

  list_events: async ({ issueId, ...options }, { store: { db }, view }) =>
    listEvents(db, view, await getIssue(db, issueId, view.within), options),
} satisfies Handlers;
