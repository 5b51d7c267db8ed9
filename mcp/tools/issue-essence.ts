import { essenceArguments, issueArguments } from '../../api/arguments.ts';
import { TOKEN_CEILING, TRUST_RULE } from '../../essence/index.ts';
import { defineTool } from '../tool.ts';

export const issueEssence = defineTool({
  name: 'issue_essence',
  description: `Start here: one issue in at most ${TOKEN_CEILING} tokens, with its failing line and the price of each hydrate tool. To fix a bug, pass format=text. ${TRUST_RULE}`,
  input: issueArguments.extend(essenceArguments.shape),
  run: (reader, { issueId, ...options }) => reader.essence(issueId, options),
});
