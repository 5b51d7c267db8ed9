import { z } from 'zod';
import { defineOperation } from '../operation.ts';
import { scopes } from '../tokens.ts';

export const readOwnToken = defineOperation({
  name: 'read_own_token',
  summary: 'What the calling token may do',
  scope: 'any',
  method: 'GET',
  path: '/v1/me',
  input: z.object({}),
  answer: z.object({ scopes, strict: z.literal(true).optional() }),
});
