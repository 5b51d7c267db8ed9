import { z } from 'zod';
import { STATUSES } from '../../essence/index.ts';
import { id } from '../arguments.ts';
import { expectedStatus, statusArguments } from '../fixes.ts';
import { defineOperation } from '../operation.ts';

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
