// Project settings as people type them, for the command line and the API alike.

import { z } from 'zod';
import { parseDsn } from '../envelope/index.ts';
import { NOISE_RULES } from '../essence/model/noise.ts';
import { choice } from './arguments.ts';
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

export const ALERT_KINDS = ['webhook', 'slack', 'discord', 'teams'] as const;
export const NEWS = ['new', 'regressed', 'escalating'] as const;

const LABELLED = "The webhook gets the labelled view, with a sender's own words, and not the strict one.";

const alertInput = z.strictObject({
  kind: z.string().trim().toLowerCase().pipe(z.enum(ALERT_KINDS)),
  url: urlInput,
  environments: z
    .array(z.string().trim().min(1).max(200))
    .max(50)
    .optional()
    .describe('Only issues seen in one of these. Left out or empty, all.'),
  on: z
    .array(z.enum([...NEWS, ...NEWS.map((news) => `issue.${news}` as const)]))
    .optional()
    .describe('Only these kinds of news. Left out or empty, all.'),
  labelled: z.boolean().optional().describe(LABELLED),
});

export type Alert = z.infer<typeof alertInput>;

const sentryName = z
  .union([z.string(), z.int().transform(String)])
  .pipe(pasted.regex(/^[\w-]{1,100}$/, "must be a slug or a number, as in Sentry's URLs"));

const sentryInput = z.strictObject({
  token: pasted
    .overwrite((token) => token.replace(/^bearer\s+/i, ''))
    .regex(/^[!-~]+$/, 'must be a Sentry auth token, without spaces')
    .refine((token) => !token.includes('://'), 'must be an auth token, not a DSN')
    .optional()
    .describe('Never shown again. Left out, the stored one stays.'),
  url: urlInput
    .overwrite((url) => url.replace(/(\/api\/0)?\/*$/, ''))
    .refine((url) => !/[@?#]/.test(url), 'must be the address of Sentry itself, such as https://us.sentry.io')
    .optional(),
  org: sentryName.optional(),
  project: sentryName.optional(),
  syncStatus: z.boolean().optional().describe('Resolving or ignoring on either side reaches the other.'),
});

export type SentryInput = z.infer<typeof sentryInput>;

const pathStart = pasted.overwrite((path) => path.replaceAll('\\', '/'));

const pathMappingInput = z.strictObject({
  from: pathStart.describe("What a frame's path or URL begins with, such as /srv/app/build."),
  to: pathStart.describe('The folder of the repository that it stands for, such as services/api/src.'),
});

export type PathMapping = z.infer<typeof pathMappingInput>;

export const settingsInput = z.strictObject({
  upstreamDsn: dsnInput.nullish().describe('Forward everything to this Sentry.'),
  repo: pasted
    .nullish()
    .describe(
      "The git repository, for source and suspects: a URL to fetch from, or a folder on the relay's machine.",
    ),
  repoToken: pasted
    .regex(/^\P{Cc}+$/u, 'must be a token or password on one line')
    .nullish()
    .describe('The password for a repo over HTTP. Never shown again, and cleared when the host changes.'),
  pathMappings: z
    .array(pathMappingInput)
    .max(50)
    .nullish()
    .describe('How the paths of frames become paths in the repository. Replaces the whole list.'),
  webhookUrl: urlInput
    .nullish()
    .describe('Receives the essence when an issue is new, regresses or escalates.'),
  webhookLabelled: z.boolean().optional().describe(LABELLED),
  scrub: scrubInput.partial().optional(),
  noiseRulesOff: z
    .array(choice(NOISE_RULES))
    .max(100)
    .nullish()
    .describe('The rules that mark nothing as noise here. Replaces the whole list.'),
  alerts: z.array(alertInput).max(20).nullish().describe('Replaces the whole list.'),
  sentry: sentryInput
    .nullish()
    .describe("The upstream's web API. What is left out stays, or else comes from the upstream DSN."),
  discardRateLimited: z
    .boolean()
    .optional()
    .describe(
      'Drop what the upstream rate-limits, which is the default. False holds it, and spends the next quota.',
    ),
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
  hasRepoToken: z.boolean().optional(),
  pathMappings: z.array(pathMappingInput).optional(),
  webhookUrl: z.string().nullish(),
  webhookSecret: z.string().optional(),
  webhookLabelled: z.boolean().optional(),
  scrub: scrubInput.optional(),
  noiseRulesOff: z.array(z.enum(NOISE_RULES)).optional(),
  alerts: z.array(alertInput).optional(),
  sentry: z
    .object({ url: z.string(), org: z.string(), project: z.string(), syncStatus: z.boolean() })
    .nullish(),
  discardRateLimited: z.boolean().optional(),
});

export type ProjectAnswer = z.infer<typeof projectAnswer>;
