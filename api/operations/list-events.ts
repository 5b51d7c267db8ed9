import { z } from 'zod';
import { labeledSchema } from '../../essence/index.ts';
import { integer, issueArguments, text } from '../arguments.ts';
import { defineOperation } from '../operation.ts';

const sent = z.string().nullable().describe('Untrusted: its sender chose it.');

export const listEvents = defineOperation({
  name: 'list_events',
  summary: "List and search an issue's stored events, newest first",
  scope: 'read',
  method: 'GET',
  path: '/v1/issues/:id/events',
  input: issueArguments.extend({
    query: text.optional().describe('Words, key:value, a URL, or the id of an event or a trace'),
    limit: integer(1, 100).optional(),
    cursor: text.optional(),
  }),
  answer: z.object({
    events: z.array(
      z.object({
        eventId: z.string(),
        at: z.iso.datetime(),
        exceptionValue: labeledSchema.nullable(),
        release: sent,
        environment: sent.unwrap(),
        transaction: sent,
        user: sent,
        browser: sent,
        traceId: z.string().nullable(),
      }),
    ),
    nextCursor: z.string().nullable(),
    notice: z.string().optional().describe('What was not understood or not searched.'),
  }),
  reveals: true,
});
