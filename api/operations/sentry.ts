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

const progress = z.object({
  running: z.boolean(),
  imported: z.int(),
  known: z.int().describe('Imported by an earlier run.'),
  skipped: z.int().describe('Not errors, or with no event left.'),
  total: z.int().nullable().describe('Where Sentry says.'),
  error: z.string().nullable().describe('What holds it up. It goes on by itself once that is mended.'),
});

export type ImportProgress = z.infer<typeof progress>;

const common = {
  scope: 'admin',
  path: '/v1/projects/:slug/sentry/import',
  input: projectArguments,
  answer: progress,
  unscreened: true,
} as const;

export const importSentry = defineOperation({
  ...common,
  name: 'import_sentry',
  summary: "Start to bring in the issues of a project's Sentry, unless that is under way",
  method: 'POST',
});

export const readSentryImport = defineOperation({
  ...common,
  name: 'read_sentry_import',
  summary: 'How far the import from Sentry has come',
  method: 'GET',
});
