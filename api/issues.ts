// What the operations on issues answer.
import { z } from 'zod';
import { LEVELS, labeledSchema, STATUSES } from '../essence/index.ts';
import { fixEvidence, fixSummary, historyEntry } from './fixes.ts';

export const issueSummary = z.object({
  issueId: z.string(),
  shortId: z.string(),
  projectSlug: z.string(),
  title: z.string(),
  culprit: z.string().nullable(),
  exceptionValue: labeledSchema.nullable(),
  level: z.enum(LEVELS),
  status: z.enum(STATUSES),
  events: z.int(),
  usersAffected: z.int(),
  actionability: z.number(),
  firstSeen: z.iso.datetime(),
  lastSeen: z.iso.datetime(),
  firstRelease: z.string().nullable().describe('The release of its earliest event that names one.'),
  noise: z.boolean().describe("It is most likely not the app's fault."),
  causedBy: z
    .array(z.object({ issueId: z.string(), shortId: z.string(), share: z.number() }))
    .describe('The issues of servers that it called and that failed first, the deepest first.'),
  fix: fixSummary.nullable(),
  notes: z.int().describe('How many notes it has.'),
});

export const issueDetail = issueSummary.extend({
  pr: z.string().nullable().describe('The pull request that was given when it was resolved.'),
  untilEscalating: z.boolean().describe('It is ignored only until it escalates.'),
  fixEvidence: fixEvidence.nullable(),
  history: z.array(historyEntry).describe('Its changes of status and its merges, the latest first.'),
  pinnedEventId: z.string(),
  sentry: z
    .array(z.object({ id: z.string(), shortId: z.string().nullable(), url: z.string().nullable() }))
    .describe('The issues in Sentry that have its events.'),
  environments: z.array(labeledSchema),
  hourly: z
    .array(z.object({ hour: z.iso.datetime(), events: z.int() }))
    .describe('The hours with events, in the week up to its last one.'),
});

export type IssueSummary = z.infer<typeof issueSummary>;
export type IssueDetail = z.infer<typeof issueDetail>;
