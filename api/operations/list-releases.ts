import { z } from 'zod';
import { format, integer, text } from '../arguments.ts';
import { defineOperation } from '../operation.ts';

const byNews = <T extends z.ZodType>(schema: T) => z.object({ new: schema, fixed: schema, back: schema });

const release = z.object({
  version: z.string(),
  project: z.string(),
  commit: z.string().nullable(),
  firstSeen: z.iso.datetime(),
  running: z.array(z.string()).describe('The environments in which it runs now.'),
  deploys: z.array(z.object({ environment: z.string(), at: z.iso.datetime() })).describe('The latest three.'),
  sessions: z.int(),
  crashFreeRate: z.number().nullable(),
  counts: byNews(z.int()).describe('The issues that began in it, were fixed in it, and came back in it.'),
  issues: byNews(z.array(z.string())).describe(
    'The short ids of up to five of each, with the most users first.',
  ),
});

export const listReleases = defineOperation({
  name: 'list_releases',
  summary: 'List releases, newest first',
  scope: 'read',
  method: 'GET',
  path: '/v1/releases',
  tool: 'Releases, newest first: where each runs, crash-free rate, issues new, fixed and back.',
  input: z.object({
    project: text.optional(),
    limit: integer(1, 100).optional(),
    cursor: text.optional(),
    format,
  }),
  answer: z.object({ releases: z.array(release), nextCursor: z.string().nullable() }),
});
