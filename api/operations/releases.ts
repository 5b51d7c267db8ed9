import { z } from 'zod';
import { CHANGE_KINDS } from '../../essence/index.ts';
import { format, integer, moment, storedText, text } from '../arguments.ts';
import { defineOperation } from '../operation.ts';
import { slugInput } from '../projects.ts';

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
  unhandledRate: z
    .number()
    .nullable()
    .describe('The share of its sessions with an unhandled error and no crash.'),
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

export const postChange = defineOperation({
  name: 'post_change',
  summary: 'Record a flag flip, config change or migration',
  scope: 'upload',
  method: 'POST',
  path: '/v1/changes',
  input: z.object({
    project: slugInput,
    kind: z.enum(CHANGE_KINDS),
    summary: storedText.trim().min(1).max(1000),
    at: moment.optional().describe('When it took effect. Now, by default.'),
    reference: storedText.trim().min(1).max(200).optional().describe('A URL, ticket or flag key.'),
  }),
  answer: z.object({ id: z.int(), at: z.iso.datetime() }),
  creates: true,
});
