// A client of Sentry's web API. No error of its own holds the token, or any text that Sentry sent.
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { readJson } from '../../envelope/index.ts';
import { causeOf } from '../forward/destination.ts';
import { type Headers, type HttpAnswer, open, readText, retryAt } from '../forward/http.ts';
import type { SentryAccess } from '../projects/sentry-access.ts';
import { MiB } from '../settings.ts';
import { MINUTE, SECOND } from '../time.ts';

/** Something on Sentry's side that stops the work for now. Its message says what to do. */
export class SentryTrouble extends Error {
  constructor(
    message: string,
    /** Of Sentry's answer, where there was one. */
    readonly status?: number,
    /** When Sentry allows the next request, where it said. */
    readonly until?: number,
  ) {
    super(message);
  }
}

export interface ApiRequest {
  of: 'organization' | 'project';
  /** What follows the organization or the project, with its closing slash. */
  path: string;
  query?: Record<string, string | string[] | undefined>;
  /** Makes it a PUT. */
  body?: object;
  /** The scope that it takes, for the message when the token lacks it. */
  needs: string;
}

const MAX_JSON_BYTES = 16 * MiB;
/** Sentry counts most requests by the second. A longer wait is left to the 429 that follows. */
const LONGEST_PAUSE = 2 * SECOND;

/** Gives null for a 404. The caller must read or destroy the body. */
export async function fetchStream(
  access: SentryAccess,
  request: ApiRequest,
): Promise<HttpAnswer<Readable> | null> {
  const { of, path, query = {}, body } = request;
  const owner = of === 'project' ? `projects/${access.org}/${access.project}` : `organizations/${access.org}`;
  const url = new URL(`${access.url}/api/0/${owner}/${path}`);
  for (const [name, values = []] of Object.entries(query))
    for (const value of [values].flat()) url.searchParams.append(name, value);

  const answer = await open(url.href, {
    method: body ? 'PUT' : 'GET',
    headers: {
      authorization: `Bearer ${access.token}`,
      'content-type': body && 'application/json',
      'user-agent': 'essence-relay',
    },
    body: body && JSON.stringify(body),
  }).catch(unreachable);
  if (answer.status < 300) return answer;

  await readText(answer.body).catch(unreachable);
  if (answer.status === 404) return null;
  throw troubleOf(access, request, answer);
}

/** Gives null for a 404. */
export async function fetchJson<T>(
  access: SentryAccess,
  request: ApiRequest,
  shape: z.ZodType<T>,
): Promise<HttpAnswer<T> | null> {
  const answer = await fetchStream(access, request);
  if (!answer) return null;
  const text = await readText(answer.body, MAX_JSON_BYTES).catch(unreachable);
  const parsed = shape.safeParse(readJson(Buffer.from(text)));
  if (!parsed.success)
    throw new SentryTrouble("The answer was not one of Sentry's API. Check sentry.url.", answer.status);

  const pause =
    answer.headers['x-sentry-rate-limit-remaining'] === '0' ? resetAt(answer.headers) - Date.now() : 0;
  if (pause > 0 && pause <= LONGEST_PAUSE) await sleep(pause);
  return { ...answer, body: parsed.data };
}

/** Even the last page has a `next` link. Only its cursor is used, since the token would go wherever the link points. */
export function nextCursor({ link = '' }: Headers): string | undefined {
  const next = link.split(/,\s*(?=<)/).find((entry) => entry.includes('rel="next"'));
  return next?.includes('results="true"') ? /;\s*cursor="([^"]+)"/.exec(next)?.[1] : undefined;
}

function unreachable(error: unknown): never {
  throw new SentryTrouble(`Sentry could not be reached (${causeOf(error)}).`);
}

function resetAt(headers: Headers): number {
  return Math.min(Number(headers['x-sentry-rate-limit-reset']) * SECOND || 0, Date.now() + 60 * MINUTE);
}

function troubleOf(
  { token }: SentryAccess,
  { needs }: ApiRequest,
  { status, headers }: HttpAnswer<unknown>,
): SentryTrouble {
  if (status === 429)
    return new SentryTrouble(
      'Sentry is rate limiting (429).',
      status,
      retryAt(headers) ?? Math.max(resetAt(headers), Date.now() + SECOND),
    );

  const advice: Record<number, string> = {
    401: 'The token is wrong or revoked. Give the project a new one.',
    403: `The token needs the scope ${needs}.`,
  };
  const why =
    advice[status] && token.startsWith('sntrys_')
      ? `This is an organization token, which can only upload. Use an internal integration's token with the scope ${needs}.`
      : (advice[status] ??
        (status < 400 ? 'Set sentry.url to the address that it redirects to.' : 'It will be tried again.'));
  return new SentryTrouble(`Sentry answered ${status}. ${why}`, status);
}
