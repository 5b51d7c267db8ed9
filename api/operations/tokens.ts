import { z } from 'zod';
import { storedText } from '../arguments.ts';
import { defineOperation } from '../operation.ts';
import { slugInput } from '../projects.ts';
import { scopes, tokenSummary } from '../tokens.ts';

const LABELLED = "It reads the labelled view, with a sender's own words, even over MCP.";
const tokenId = z.coerce.number("must be a token's number").int();

export const readOwnToken = defineOperation({
  name: 'read_own_token',
  summary: 'What the calling token may do',
  scope: 'any',
  method: 'GET',
  path: '/v1/me',
  input: z.object({}),
  answer: z.object({
    scopes,
    strict: z.literal(true).optional(),
    firstTry: z
      .array(z.string())
      .optional()
      .describe(
        'The projects that it reads labelled although it is strict: they have no repository, and only this machine sends to them.',
      ),
  }),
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
    agent: z
      .boolean()
      .nullish()
      .describe(
        'It is strict, except for a project that has no repository and that only this machine sends to.',
      ),
    labelled: z.boolean().nullish().describe(LABELLED),
  }),
  answer: z.object({ id: z.int(), token: z.string() }),
  creates: true,
  unscreened: true,
});

export const updateToken = defineOperation({
  name: 'update_token',
  summary: 'Give a token the labelled view over MCP, or take that back',
  scope: 'admin',
  method: 'PATCH',
  path: '/v1/tokens/:id',
  input: z.strictObject({ id: tokenId, labelled: z.boolean().describe(LABELLED) }),
});

export const revokeToken = defineOperation({
  name: 'revoke_token',
  summary: 'Revoke a token',
  scope: 'admin',
  method: 'DELETE',
  path: '/v1/tokens/:id',
  input: z.object({ id: tokenId }),
});
