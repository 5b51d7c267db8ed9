import { id, issueArguments } from '../arguments.ts';
import { issueDetail } from '../issues.ts';
import { defineOperation } from '../operation.ts';

export const mergeIssue = defineOperation({
  name: 'merge_issue',
  summary: 'Merge an issue into another of its project. Its id and its future events follow.',
  scope: 'triage',
  method: 'POST',
  path: '/v1/issues/:id/merge',
  input: issueArguments.extend({ into: id.describe('The issue that stays.') }),
  answer: issueDetail.partial(),
});
