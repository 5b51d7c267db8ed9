import { issueArguments } from '../arguments.ts';
import { defineOperation } from '../operation.ts';

export const deleteIssue = defineOperation({
  name: 'delete_issue',
  summary: 'Delete an issue and its events',
  scope: 'admin',
  method: 'DELETE',
  path: '/v1/issues/:id',
  input: issueArguments,
});
