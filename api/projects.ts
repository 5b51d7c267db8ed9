// Project settings as people type them, for the command line and the API alike.
import { z } from 'zod';
import { parseDsn } from '../envelope/index.ts';
import { unquote } from './pasted.ts';

const pasted = z.string().max(2000).overwrite(unquote);

export const slugInput = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^[a-z\d][a-z\d_-]{0,49}$/,
    'must be up to 50 letters, digits, dashes or underscores, such as shop-api',
  );

export const dsnInput = pasted.refine(
  (dsn) => parseDsn(dsn) !== null,
  'must be a DSN such as https://PUBLIC_KEY@o1.ingest.sentry.io/42',
);

const urlInput = pasted.refine(
  (url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ''),
  'must be a URL that starts with http:// or https://',
);

const fieldNames = z.array(z.string().trim().max(100).regex(/\p{L}/u, 'must hold a letter')).max(200);

const scrubInput = z.strictObject({
  fields: fieldNames,
  exempt: fieldNames,
  keepEmails: z.boolean(),
  keepIps: z.boolean(),
});

export const settingsInput = z.strictObject({
  upstreamDsn: dsnInput.nullish().describe('Forward everything to this Sentry.'),
  repo: pasted.nullish().describe('A git checkout, for source context and blame.'),
  webhookUrl: urlInput
    .nullish()
    .describe('Receives the essence when an issue is new, regresses or escalates.'),
  scrub: scrubInput.partial().optional(),
});

export const projectArguments = z.object({ slug: z.string() });

export const projectAnswer = z.object({
  id: z.int().describe('The number at the end of its DSN.'),
  slug: z.string(),
  publicKey: z.string(),
  dsn: z.string(),
  publicKeys: z.array(z.string()).describe('All the keys that it accepts, newest first.'),
  upstreamDsn: z.string().nullish().describe('This and the settings below are shown only to an admin.'),
  repo: z.string().nullish(),
  webhookUrl: z.string().nullish(),
  webhookSecret: z.string().optional(),
  scrub: scrubInput.optional(),
});

export type ProjectAnswer = z.infer<typeof projectAnswer>;
