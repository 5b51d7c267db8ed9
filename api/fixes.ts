// What the operations say and take about an issue's status, its fix and its history.
import { z } from 'zod';
import { labeledSchema, STATUSES } from '../essence/index.ts';
import { VERDICTS } from '../essence/model/fix.ts';
import { choice, flag, id } from './arguments.ts';

const SETTABLE = ['RESOLVED', 'IGNORED', 'ONGOING'] as const;
const ACTIONS = [...SETTABLE, 'REGRESSED', 'MERGED'] as const;
const VIAS = ['token', 'commit', 'event', 'sentry'] as const;

export type SettableStatus = (typeof SETTABLE)[number];
export type Action = (typeof ACTIONS)[number];
export type Via = (typeof VIAS)[number];

export const statusArguments = z.object({
  status: choice(SETTABLE),
  pr: id.refine((pr) => pr.length <= 200, 'must be a URL or number of at most 200 characters').optional(),
  release: id
    .refine((release) => release.length <= 200, 'must be a version of at most 200 characters, or next')
    .optional(),
  untilEscalating: flag.optional(),
});

export const expectedStatus = choice(STATUSES)
  .optional()
  .describe('Answer 409 and change nothing unless this is still the status.');

export const fixSummary = z.object({
  release: z
    .string()
    .nullable()
    .describe('The version that holds it, `next` until that one ships, or null where none is known.'),
  verdict: z.enum(VERDICTS),
});

export const fixEvidence = z.object({
  traffic: z
    .object({ unit: z.enum(['session', 'request']), served: z.int(), expected: z.number() })
    .nullable()
    .describe('What the fix has served, and how many events that much traffic brought before.'),
  lateEvents: z.int().describe('The events since it was resolved that did not reopen it.'),
  lateSources: z.array(
    z.object({ release: labeledSchema.nullable(), environment: labeledSchema, events: z.int() }),
  ),
});

export const historyEntry = z.object({
  at: z.iso.datetime(),
  action: z.enum(ACTIONS),
  via: z.enum(VIAS),
  by: z.string().nullable().describe("A token's name, a commit's hash, or a person's name in Sentry."),
  release: z.string().nullable(),
  pr: z.string().nullable(),
  merged: z.string().optional().describe('The short id of the issue that was merged into it.'),
});

export type FixSummary = z.infer<typeof fixSummary>;
export type FixEvidence = z.infer<typeof fixEvidence>;
export type HistoryEntry = z.infer<typeof historyEntry>;
