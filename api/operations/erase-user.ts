import { z } from 'zod';
import { defineOperation } from '../operation.ts';
import { projectArguments } from '../projects.ts';

export const eraseUser = defineOperation({
  name: 'erase_user',
  summary: "Erase one user's events, spans, logs and feedback",
  scope: 'admin',
  method: 'DELETE',
  path: '/v1/projects/:slug/users/:id',
  input: projectArguments.extend({
    id: z
      .string()
      .trim()
      .min(1)
      .describe(
        'The id that the SDK sent or, for a user without one, the email address or else the user name.',
      ),
  }),
  answer: z.object({
    events: z.int(),
    issues: z.int().describe("Those that were deleted, since no other user's event was stored for them."),
    spans: z.int().describe('Batches of spans that arrived together, as `logs` is of log lines.'),
    logs: z.int(),
    feedback: z.int(),
  }),
});
