import { essenceSchema, SCHEMA_VERSION, TOKEN_CEILING, TRUST_RULE } from '../../essence/index.ts';
import { format, issueArguments, text } from '../arguments.ts';
import { defineOperation } from '../operation.ts';

export const issueEssence = defineOperation({
  name: 'issue_essence',
  summary: "Read an issue's essence",
  scope: 'read',
  method: 'GET',
  path: '/v1/issues/:id/essence',
  tool: `Start here: one issue in at most ${TOKEN_CEILING} tokens, with its failing line and the price of each hydrate tool. To fix a bug, read it as text. ${TRUST_RULE}`,
  input: issueArguments.extend({
    format,
    schemaVersion: text
      .refine((version) => version === SCHEMA_VERSION, `is not known. Known versions: ${SCHEMA_VERSION}`)
      .optional(),
  }),
  answer: essenceSchema,
  reveals: true,
  cacheable: true,
});
