import { issueArguments } from '../arguments.ts';
import { issueDetail } from '../issues.ts';
import { defineOperation } from '../operation.ts';

export const readIssue = defineOperation({
  name: 'read_issue',
  summary: 'Read an issue',
  scope: 'read',
  method: 'GET',
  path: '/v1/issues/:id',
  input: issueArguments,
  answer: issueDetail,
});
