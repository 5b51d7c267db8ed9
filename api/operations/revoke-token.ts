import { z } from 'zod';
import { defineOperation } from '../operation.ts';

export const revokeToken = defineOperation({
  name: 'revoke_token',
  summary: 'Revoke a token',
  scope: 'admin',
  method: 'DELETE',
  path: '/v1/tokens/:id',
  input: z.object({ id: z.coerce.number("must be a token's number").int() }),
});
