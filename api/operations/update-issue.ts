import { choice, format, id, issueArguments } from '../arguments.ts';
import { issueDetail } from '../issues.ts';
import { defineOperation } from '../operation.ts';

export const updateIssue = defineOperation({
  name: 'update_issue',
  summary: 'Resolve, ignore or reopen an issue',
  scope: 'triage',
  method: 'PATCH',
  path: '/v1/issues/:id',
  tool: "Resolve, ignore or reopen an issue. pr is the fix's pull request.",
  input: issueArguments.extend({
    status: choice(['RESOLVED', 'IGNORED', 'ONGOING']),
    pr: id.refine((pr) => pr.length <= 200, 'must be a URL or number of at most 200 characters').optional(),
    format,
  }),
  answer: issueDetail.partial(),
});
