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
