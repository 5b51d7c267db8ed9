import { z } from 'zod';
import { defineOperation } from '../operation.ts';
import { tokenSummary } from '../tokens.ts';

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
