import { z } from 'zod';
import { storedText } from '../arguments.ts';
import { defineOperation } from '../operation.ts';
import { slugInput } from '../projects.ts';
import { scopes, tokenSummary } from '../tokens.ts';

export const readOwnToken = defineOperation({
  name: 'read_own_token',
  summary: 'What the calling token may do',
  scope: 'any',
  method: 'GET',
  path: '/v1/me',
  input: z.object({}),
  answer: z.object({ scopes, strict: z.literal(true).optional() }),
});

export const listTokens = defineOperation({
  name: 'list_tokens',
  summary: 'List tokens',
  scope: 'admin',
  method: 'GET',
  path: '/v1/tokens',
  input: z.object({}),
  answer: z.object({ tokens: z.array(tokenSummary) }),
  unscreened: true,
});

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

export const revokeToken = defineOperation({
  name: 'revoke_token',
  summary: 'Revoke a token',
  scope: 'admin',
  method: 'DELETE',
  path: '/v1/tokens/:id',
  input: z.object({ id: z.coerce.number("must be a token's number").int() }),
});
