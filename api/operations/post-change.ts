import { z } from 'zod';
import { CHANGE_KINDS } from '../../essence/index.ts';
import { moment, storedText } from '../arguments.ts';
import { defineOperation } from '../operation.ts';
import { slugInput } from '../projects.ts';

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
