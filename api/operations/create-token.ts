import { z } from 'zod';
import { storedText } from '../arguments.ts';
import { defineOperation } from '../operation.ts';
import { slugInput } from '../projects.ts';
import { scopes } from '../tokens.ts';

export const createToken = defineOperation({
  name: 'create_token',
  summary: 'Create a token. It is shown only this once.',
  scope: 'admin',
  method: 'POST',
  path: '/v1/tokens',
  input: z.strictObject({
    scopes,
    project: slugInput.nullish(),
    projects: z
      .array(slugInput)
      .min(1, 'must name at least one project')
      .max(100)
      .nullish()
      .describe('Binds it to several projects, so that it can follow a trace across them.'),
    name: storedText.max(100).nullish(),
    strict: z.boolean().nullish().describe('It reads only the strict view.'),
  }),
  answer: z.object({ id: z.int(), token: z.string() }),
  creates: true,
  unscreened: true,
});
