import { issueArguments, updateArguments } from '../../api/arguments.ts';
import { defineTool } from '../tool.ts';

export const updateIssue = defineTool({
  name: 'update_issue',
  description: "Resolve, ignore or reopen an issue. pr is the fix's pull request.",
  input: issueArguments.extend(updateArguments.shape),
  writes: true,
  run: (reader, { issueId, ...update }) => reader.updateIssue(issueId, update),
});
