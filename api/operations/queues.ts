import { z } from 'zod';
import { defineOperation } from '../operation.ts';

const totals = z.record(z.string(), z.int());

export const readStats = defineOperation({
  name: 'read_stats',
  summary: 'Queues and totals',
  scope: 'read',
  method: 'GET',
  path: '/v1/stats',
  input: z.object({}),
  answer: z.object({
    pending: z
      .int()
      .describe('Work still to do. At 0, all that was acknowledged shows in issues and essences.'),
    failed: z.int().describe('Parked envelopes and jobs.'),
    forwardPending: z.int(),
    webhookPending: z.int(),
    inbox: z.object({ envelopes: z.int(), bytes: z.int(), oldestSeconds: z.int() }),
    issues: z.int(),
    destinations: z
      .array(
        z.object({
          project: z.string(),
          kind: z.string(),
          pending: z.int(),
          oldestSeconds: z.int(),
          error: z.string().nullable(),
        }),
      )
      .describe('Each upstream or webhook that has messages waiting, and what went wrong with it.'),
    sentry: z
      .array(z.object({ project: z.string(), linked: z.int(), error: z.string().nullable() }))
      .describe(
        'Each project that has a Sentry token: how many issues know their Sentry issue, and what is wrong.',
      ),
    items: totals.describe('Items received, by type.'),
    dropped: totals.describe('By reason.'),
    delivered: totals,
    quarantined: z.int().describe('Times that an issue had to be pinned to an event with quarantined text.'),
  }),
  unscreened: true,
});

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

export const retryParked = defineOperation({
  name: 'retry_parked',
  summary: 'Try one parked envelope again, or all of them',
  scope: 'admin',
  method: 'POST',
  path: '/v1/parked/retry',
  input: z.strictObject({ id: z.int().optional() }),
  answer: z.object({ retried: z.int() }),
});
