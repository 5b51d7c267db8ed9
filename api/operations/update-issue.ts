import { format, issueArguments } from '../arguments.ts';
import { statusArguments } from '../fixes.ts';
import { issueDetail } from '../issues.ts';
import { defineOperation } from '../operation.ts';

export const updateIssue = defineOperation({
  name: 'update_issue',
  summary: 'Resolve, ignore or reopen an issue',
  scope: 'triage',
  method: 'PATCH',
  path: '/v1/issues/:id',
  tool: "Resolve, ignore or reopen an issue. Give the fix's pr, and its release: a version or next.",
  input: issueArguments.extend({ ...statusArguments.shape, format }),
  answer: issueDetail.partial(),
});
