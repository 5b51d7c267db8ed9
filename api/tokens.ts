import { z } from 'zod';
import { SCOPES } from './scopes.ts';

export const scopes = z
  .array(z.enum(SCOPES, `must be one of ${SCOPES.join(', ')}`))
  .min(1, 'must name at least one scope');

export const tokenSummary = z.object({
  id: z.int(),
  name: z.string().nullable(),
  scopes: z.array(z.enum(SCOPES)),
  project: z.string().nullable().describe('The first of its projects.'),
  projects: z.array(z.string()).nullable().describe('Null when it is not bound.'),
  strict: z.boolean(),
  labelled: z.boolean(),
  createdAt: z.iso.datetime(),
  lastUsedAt: z.iso.datetime().nullable().describe('A use on another relay shows within a minute.'),
});

export type TokenSummary = z.infer<typeof tokenSummary>;
