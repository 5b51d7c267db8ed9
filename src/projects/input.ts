// Project settings as people type them, for the command line and the API alike.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { unquote } from '../../api/pasted.ts';
import { parseDsn } from '../../envelope/index.ts';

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

export const repoInput = pasted
  .overwrite((path) => resolve(path))
  .refine(
    (path) => !path.includes('\0') && statSync(path, { throwIfNoEntry: false })?.isDirectory() === true,
    "must be a folder on the relay's machine that holds a git checkout",
  );

const fieldNames = z.array(z.string().trim().max(100).regex(/\p{L}/u, 'must hold a letter')).max(200);

export const scrubInput = z.strictObject({
  fields: fieldNames,
  exempt: fieldNames,
  keepEmails: z.boolean(),
  keepIps: z.boolean(),
});

export const settingsInput = z.strictObject({
  upstreamDsn: dsnInput.nullish().describe('Forward everything to this Sentry.'),
  repo: repoInput.nullish().describe('A git checkout, for source context and blame.'),
  webhookUrl: urlInput
    .nullish()
    .describe('Receives the essence when an issue is new, regresses or escalates.'),
  scrub: scrubInput.partial().optional(),
});
