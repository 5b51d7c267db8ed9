import { z } from 'zod';
import { defineOperation } from '../operation.ts';
import { projectArguments } from '../projects.ts';

export const revokeKey = defineOperation({
  name: 'revoke_key',
  summary: 'Revoke a key',
  scope: 'admin',
  method: 'DELETE',
  path: '/v1/projects/:slug/keys/:key',
  input: projectArguments.extend({ key: z.string() }),
});
