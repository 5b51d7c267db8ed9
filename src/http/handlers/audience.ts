import { readBreakdown, readBreakdownText } from '../../issues/reading/breakdown.ts';
import { listEvents } from '../../issues/reading/events.ts';
import { getIssue } from '../../issues/stored/ids.ts';
import type { Handlers } from './handler.ts';

export const audienceHandlers = {
  async issue_breakdown({ issueId, key, format }, { store: { db }, view }) {
    const issue = await getIssue(db, issueId, view.within);
    return (format === 'text' ? readBreakdownText : readBreakdown)(db, view, issue, key);
  },

  list_events: async ({ issueId, ...options }, { store: { db }, view }) =>
    listEvents(db, view, await getIssue(db, issueId, view.within), options),
} satisfies Handlers;
