import { identifier, own } from '../../../essence/trust/safe.ts';
import { getIssue } from '../../issues/stored/ids.ts';
import { vouch, withdrawVouch } from '../../issues/stored/vouches.ts';
import { refuseStrict } from '../../projects/tokens.ts';
import type { Handlers } from './handler.ts';

export const vouchHandlers = {
  async vouch({ issueId, eventId }, { store: { db }, grant }) {
    refuseStrict(grant, 'vouch for an event');
    const issue = await getIssue(db, issueId, grant.within);
    return { issueId: own`${issue.id}`, eventId: identifier(await vouch(db, issue, eventId)) };
  },

  async withdraw_vouch({ issueId, eventId }, { store: { db }, grant }) {
    await withdrawVouch(db, await getIssue(db, issueId, grant.within), eventId);
  },
} satisfies Handlers;
