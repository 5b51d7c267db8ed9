import { z } from 'zod';
import { defineOperation } from '../operation.ts';
import { ALERT_KINDS, projectArguments } from '../projects.ts';

export const testAlerts = defineOperation({
  name: 'test_alerts',
  summary: "Send a test to each of a project's alerts and to its webhook",
  scope: 'admin',
  method: 'POST',
  path: '/v1/projects/:slug/alerts/test',
  input: projectArguments,
  answer: z.object({
    results: z.array(
      z.object({
        kind: z.enum(ALERT_KINDS),
        host: z.string(),
        delivered: z.boolean(),
        error: z.string().nullable(),
      }),
    ),
  }),
  unscreened: true,
});
