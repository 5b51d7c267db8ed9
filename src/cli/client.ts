import { readFileSync } from 'node:fs';
import { unquote } from '../../api/pasted.ts';
import type { Reader } from '../../mcp/reader.ts';
import { Problem } from '../problem.ts';
import { adminTokenFile } from '../settings.ts';
import { MINUTE } from '../time.ts';
import type { RemoteOptions } from './options.ts';

type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';

/** Calls a running relay and gives the body. A GET's `input` is its query. Any failure is a `Problem`. */
export async function request(
  remote: RemoteOptions,
  method: Method,
  path: string,
  input: object = {},
): Promise<string> {
  const given = Object.entries(input).filter(([, value]) => value !== undefined);
  const query =
    method === 'GET'
      ? `?${new URLSearchParams(given.map(([key, value]): [string, string] => [key, String(value)]))}`
      : '';
  const headers = { authorization: `Bearer ${tokenOf(remote)}`, 'content-type': 'application/json' };
  const body = method === 'GET' ? undefined : JSON.stringify(input);

  const answer = await fetch(`${remote.url}${path}${query}`, {
    method,
    headers,
    body,
    signal: AbortSignal.timeout(5 * MINUTE),
  }).catch(() => {
    throw new Problem(
      'unavailable',
      `No relay answers at ${remote.url}. Start one with \`essence-relay serve\`, or pass --url.`,
    );
  });
  const text = await answer.text();
  const isOurs =
    answer.status === 204 ||
    /^(application\/json|text\/plain)/.test(answer.headers.get('content-type') ?? '');
  if (answer.ok && isOurs) return text;

  const message =
    /^\{"error":\{/.test(text) && (JSON.parse(text) as { error: { message?: string } }).error.message;
  throw new Problem(
    'bad_request',
    message || `${remote.url} answered ${answer.status}, and not as a relay does. Check --url.`,
  );
}

export async function requestJson<T>(
  remote: RemoteOptions,
  method: Method,
  path: string,
  input?: object,
): Promise<T> {
  return JSON.parse(await request(remote, method, path, input)) as T;
}

/** A path whose variable parts cannot reach into another route: route`/v1/issues/${id}`. */
export function route(words: TemplateStringsArray, ...parts: (string | number)[]): string {
  // A URL resolves `..` even when it is percent-encoded.
  const segment = (part: string | number | undefined): string =>
    encodeURIComponent(String(part).replace(/^\.*$/, '-'));
  return words.reduce((path, word, index) => path + segment(parts[index - 1]) + word);
}

export function restReader(remote: RemoteOptions): Reader {
  return {
    // A client lists tools as it starts, when the relay may not be up yet. The read-only ones are safe to offer.
    mayTriage: () =>
      requestJson<{ scopes: string[] }>(remote, 'GET', '/v1/me').then(
        ({ scopes }) => scopes.includes('triage') || scopes.includes('admin'),
        () => false,
      ),
    listIssues: (filter) => request(remote, 'GET', '/v1/issues', filter),
    essence: (issueId, options) => request(remote, 'GET', route`/v1/issues/${issueId}/essence`, options),
    hydrate: (issueId, part, options) =>
      request(remote, 'GET', route`/v1/issues/${issueId}/${part}`, options),
    updateIssue: (issueId, update) => request(remote, 'PATCH', route`/v1/issues/${issueId}`, update),
  };
}

function tokenOf({ token, data }: RemoteOptions): string {
  const given = unquote(token ?? (process.env.ESSENCE_ADMIN_TOKEN || savedToken(data))).replace(
    /^bearer\s+/i,
    '',
  );
  if (given.includes('://'))
    throw new Problem('bad_request', 'That is a DSN, which can only send events. Pass a token with --token.');
  if (!/^[ -~]+$/.test(given))
    throw new Problem(
      'bad_request',
      'The token is empty or holds a character that no token has. Copy it again.',
    );
  return given;
}

function savedToken(data: string): string {
  try {
    return readFileSync(adminTokenFile(data), 'utf8');
  } catch {
    throw new Problem(
      'unauthorized',
      `No token, and none in ${adminTokenFile(data)}. Pass --token, or run this in the relay's folder.`,
    );
  }
}
