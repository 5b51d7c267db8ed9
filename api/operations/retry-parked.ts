import { z } from 'zod';
import { defineOperation } from '../operation.ts';

export const retryParked = defineOperation({
  name: 'retry_parked',
  summary: 'Try one parked envelope again, or all of them',
  scope: 'admin',
  method: 'POST',
  path: '/v1/parked/retry',
  input: z.strictObject({ id: z.int().optional() }),
  answer: z.object({ retried: z.int() }),
});
