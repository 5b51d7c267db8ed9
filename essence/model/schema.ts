import { z } from 'zod';
import {
  BREADCRUMB_KINDS,
  CHANGE_KINDS,
  HYDRATION_PARTS,
  LEVELS,
  MATCHES,
  MOST,
  SCHEMA_VERSION,
  STATUSES,
  TOKEN_CEILING,
  TRUST_LEVELS,
} from './terms.ts';

const trust = z.enum(TRUST_LEVELS);
const count = z.int().min(0);
const fraction = z.number().min(0).max(1);
const timestamp = z.iso.datetime();
const issueId = z.string().regex(/^[0-9]+$/);
const slug = z.string().regex(/^[A-Za-z0-9_.-]{1,80}$/);

export const labeledSchema = z
  .strictObject({
    value: z.string(),
    trust,
    flagged: z.string().optional().describe('The rule that quarantined the value.'),
  })
  .describe('Free text, with where it came from.');

const frame = z.strictObject({
  file: z.string(),
  function: z.string().nullable(),
  line: count.nullable(),
  column: count.nullable(),
  inApp: z.boolean(),
  context: z.string().optional().describe('Source lines. The failing one starts with "> ".'),
  symbolicated: z.boolean().describe('Whether a source map gave the position.'),
  trust: trust.describe('Covers file, function and context.'),
});

export const essenceSchema = z.strictObject({
  schemaVersion: z.literal(SCHEMA_VERSION),
  issueId,
  shortId: slug,
  projectSlug: slug,
  title: z.string().describe("Computed by the producer. It holds no sender's free text."),
  culprit: z.string().nullable().describe("The fault frame's file."),
  exceptionType: z.string().nullable().describe('Null for a plain message.'),
  exceptionValue: labeledSchema.nullable(),
  cause: z
    .strictObject({
      type: z.string(),
      value: labeledSchema,
      at: z.string().optional().describe('Its own in-app file:line.'),
      others: z.int().min(1).optional().describe('Further members of the group.'),
    })
    .optional()
    .describe("The root of a chain, or a group's first member."),
  level: z.enum(LEVELS),
  status: z.enum(STATUSES),
  actionability: fraction,
  frames: z.array(frame).max(MOST.frames).describe('Innermost first.'),
  hiddenFrameCount: count,
  breadcrumbs: z
    .array(
      z.strictObject({
        kind: z.enum(BREADCRUMB_KINDS),
        text: labeledSchema,
        repeat: z.int().min(1),
        relativeMs: z.int(),
      }),
    )
    .max(MOST.breadcrumbs)
    .describe('Oldest first.'),
  blastRadius: z.strictObject({
    events: count,
    usersAffected: count,
    firstSeen: timestamp,
    lastSeen: timestamp,
    environments: z.array(z.string()).max(MOST.environments),
    crashFreeRate: fraction.nullable().describe("The release's. Null without sessions."),
  }),
  release: z
    .strictObject({ version: z.string(), commit: z.string().nullable(), deployedAt: timestamp.nullable() })
    .nullable(),
  suspectCommits: z
    .array(
      z.strictObject({
        sha: z.string(),
        message: z.string(),
        author: z.string(),
        url: z.string().nullable(),
      }),
    )
    .max(MOST.suspects),
  changeCorrelations: z
    .array(
      z.strictObject({
        kind: z.enum(CHANGE_KINDS),
        summary: z.string(),
        at: timestamp,
        deltaSeconds: count.describe('How long before the issue began or came back.'),
        reference: z.string().nullable(),
      }),
    )
    .max(MOST.changes),
  similarIssues: z
    .array(
      z.strictObject({
        issueId,
        title: z.string(),
        similarity: fraction,
        matchedBy: z.enum(MATCHES),
        resolvedByPr: z.string().nullable(),
      }),
    )
    .max(MOST.similar),
  hydration: z
    .array(
      z.strictObject({
        tool: z.enum(HYDRATION_PARTS.map((part) => `hydrate_${part}` as const)),
        available: z.boolean(),
        estimatedTokens: count,
        reason: z.string().min(1),
      }),
    )
    .max(HYDRATION_PARTS.length),
  securityNotice: z.string().nullable(),
  estimatedTokens: count
    .max(TOKEN_CEILING)
    .describe('The cost of this document as served, this field included.'),
  generatedAt: timestamp,
});

export type Essence = z.infer<typeof essenceSchema>;
export type Labeled = z.infer<typeof labeledSchema>;

/** What a hydration tool answers: a page, or the reason why there is none. */
export const pageSchema = z.union([
  z.strictObject({
    issueId,
    eventId: z.string().optional().describe('On the first page.'),
    sections: z.array(
      z.strictObject({
        name: z.string(),
        trust: trust.describe('Covers each item that states no trust of its own.'),
        items: z.array(
          z.union([
            z.string(),
            z.record(z.string(), z.union([z.string().describe('Text.'), z.number(), z.boolean()])),
          ]),
        ),
      }),
    ),
    continues: z
      .literal(true)
      .optional()
      .describe('The last item was too long for a page, and goes on in the next.'),
    omitted: count.describe('Items on later pages.'),
    nextCursor: z.string().nullable(),
    securityNotice: z.string().optional(),
    estimatedTokens: count,
  }),
  z.strictObject({ issueId, available: z.literal(false), reason: z.string(), estimatedTokens: count }),
]);
