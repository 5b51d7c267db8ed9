import { z } from 'zod';
import { defineOperation } from '../operation.ts';

const parkedEnvelope = z.object({
  id: z.int(),
  project: z.string(),
  eventId: z.string().nullable(),
  receivedAt: z.iso.datetime(),
  bytes: z.int(),
  attempts: z.int(),
  error: z.string().nullable(),
});

const parkedIssue = z.object({
  issueId: z.string(),
  project: z.string(),
  work: z.enum(['rebuild', 'regroup']),
  error: z.string(),
});

export const listParked = defineOperation({
  name: 'list_parked',
  summary: 'List envelopes and jobs that kept failing',
  scope: 'admin',
  method: 'GET',
  path: '/v1/parked',
  input: z.object({}),
  answer: z.object({
    parked: z.array(parkedEnvelope),
    issues: z.array(parkedIssue).optional().describe('Left out when there are none.'),
    jobs: z
      .array(z.object({ project: z.string(), work: z.string(), error: z.string() }))
      .optional()
      .describe('Any other work, such as a merge. Left out when there is none.'),
  }),
  unscreened: true,
});
