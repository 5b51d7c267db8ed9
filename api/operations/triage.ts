import { z } from 'zod';
import { STATUSES } from '../../essence/index.ts';
import { format, id, issueArguments, text } from '../arguments.ts';
import { expectedStatus, statusArguments } from '../fixes.ts';
import { issueDetail } from '../issues.ts';
import { defineOperation } from '../operation.ts';
import { noteText } from './notes.ts';

export const updateIssue = defineOperation({
  name: 'update_issue',
  summary: 'Resolve, ignore or reopen an issue, or leave a note on it',
  scope: 'triage',
  method: 'PATCH',
  path: '/v1/issues/:id',
  tool: "Resolve, ignore or reopen an issue, or leave a short note. Give the fix's pr, and its release: a version or next.",
  input: issueArguments.extend({ ...statusArguments.partial().shape, note: noteText.optional(), format }),
  answer: issueDetail.partial(),
});

const MOST_IDS = 100;
const error = `must be a list of 1 to ${MOST_IDS} issue ids`;

export const updateIssues = defineOperation({
  name: 'update_issues',
  summary: 'Resolve, ignore or reopen several issues: all of them, or none',
  scope: 'triage',
  method: 'PATCH',
  path: '/v1/issues',
  input: statusArguments.extend({
    ids: z.array(id, error).min(1, error).max(MOST_IDS, error),
    expectedStatus,
  }),
  answer: z.object({
    issues: z.array(z.object({ issueId: z.string(), shortId: z.string(), status: z.enum(STATUSES) })),
  }),
});

export const mergeIssue = defineOperation({
  name: 'merge_issue',
  summary: 'Merge an issue into another of its project. Its id and its future events follow.',
  scope: 'triage',
  method: 'POST',
  path: '/v1/issues/:id/merge',
  input: issueArguments.extend({ into: id.describe('The issue that stays.') }),
  answer: issueDetail.partial(),
});

export const deleteIssue = defineOperation({
  name: 'delete_issue',
  summary: 'Delete an issue and its events',
  scope: 'admin',
  method: 'DELETE',
  path: '/v1/issues/:id',
  input: issueArguments,
});

export const vouch = defineOperation({
  name: 'vouch',
  summary: 'Let strict readers see an event that you have read',
  scope: 'admin',
  method: 'POST',
  path: '/v1/issues/:id/vouch',
  input: issueArguments.extend({ eventId: text }),
  answer: z.object({ issueId: z.string(), eventId: z.string() }),
});

export const withdrawVouch = defineOperation({
  name: 'withdraw_vouch',
  summary: "Mask an event again, or without eventId all of the issue's",
  scope: 'admin',
  method: 'DELETE',
  path: '/v1/issues/:id/vouch',
  input: issueArguments.extend({ eventId: text.optional() }),
});
