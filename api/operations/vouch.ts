import { z } from 'zod';
import { issueArguments, text } from '../arguments.ts';
import { defineOperation } from '../operation.ts';

export const vouch = defineOperation({
  name: 'vouch',
  summary: 'Let strict readers see an event that you have read',
  scope: 'admin',
  method: 'POST',
  path: '/v1/issues/:id/vouch',
  input: issueArguments.extend({ eventId: text }),
  answer: z.object({ issueId: z.string(), eventId: z.string() }),
});

export const withdrawVouch = defineOperation({
  name: 'withdraw_vouch',
  summary: "Mask an event again, or without eventId all of the issue's",
  scope: 'admin',
  method: 'DELETE',
  path: '/v1/issues/:id/vouch',
  input: issueArguments.extend({ eventId: text.optional() }),
});
