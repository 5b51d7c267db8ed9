// The table of operations, as calls to a running relay.

import { readFileSync } from 'node:fs';
import type { Answer, OperationName } from '../../api/index.ts';
import { unquote } from '../../api/pasted.ts';
import { command } from '../command.ts';
import { Problem } from '../problem.ts';
import { addressFile, adminTokenFile, DEFAULTS } from '../settings.ts';
import { MINUTE } from '../time.ts';
import type { RemoteOptions } from './options.ts';

type Remote = RemoteOptions & { headers?: Record<string, string> };

/** Runs an operation on a running relay, and gives the body. Any failure is a `Problem`. */
export async function call(remote: Remote, name: string, input: unknown = {}): Promise<string> {
  const [{ findOperation, OPERATIONS }, { pathArguments }] = await Promise.all([
    import('../../api/index.ts'),
    import('../../api/operation.ts'),
  ]);
  const operation = findOperation(name);
  if (!operation)
    throw new Problem(
      'bad_request',
      `No such operation. Pass one of ${OPERATIONS.map((one) => one.name).join(', ')}.`,
    );

  const given = new Map(Object.entries(input ?? {}).filter(([, value]) => value !== undefined));
  let { path, method } = operation;
  for (const [parameter, argument] of pathArguments(operation)) {
    if (!given.has(argument)) throw new Problem('bad_request', `${argument} is required.`);
    // A URL resolves `..` even when it is percent-encoded, which would reach another route.
    path = path.replace(
      `:${parameter}`,
      encodeURIComponent(String(given.get(argument)).replace(/^\.*$/, '-')),
    );
    given.delete(argument);
  }
  if (method !== 'GET') return request(remote, method, path, JSON.stringify(Object.fromEntries(given)));
  const query = new URLSearchParams(
    [...given].map(([key, value]): [string, string] => [key, String(value ?? '')]),
  );
  return request(remote, method, `${path}?${query}`);
}

export async function callJson<Name extends OperationName>(
  remote: RemoteOptions,
  name: Name,
  input?: object,
): Promise<Answer<Name>> {
  return JSON.parse(await call(remote, name, input)) as Answer<Name>;
}

export function addressOf({ url, data }: RemoteOptions): string {
  return url ?? saved(addressFile(data)) ?? `http://${DEFAULTS.host}:${DEFAULTS.port}`;
}

async function request(remote: Remote, method: string, path: string, body?: string): Promise<string> {
  const url = addressOf(remote);
  const headers = {
    authorization: `Bearer ${tokenOf(remote)}`,
    'content-type': 'application/json',
    ...remote.headers,
  };
  const answer = await fetch(`${url}${path}`, {
    method,
    headers,
    body,
    signal: AbortSignal.timeout(5 * MINUTE),
  }).catch(() => {
    throw new Problem(
      'unavailable',
      `No relay answers at ${url}. Start one with \`${command('serve', remote.data)}\`, or pass --url.`,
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
    message || `${url} answered ${answer.status}, and not as a relay does. Check --url.`,
  );
}

function tokenOf({ token, data }: RemoteOptions): string {
  const found = token ?? (process.env.ESSENCE_ADMIN_TOKEN || saved(adminTokenFile(data)));
  if (found === undefined)
    throw new Problem(
      'unauthorized',
      `No token, and none in ${adminTokenFile(data)}. Pass --token, or run this in the relay's folder.`,
    );
  const given = unquote(found).replace(/^bearer\s+/i, '');
  if (given.includes('://'))
    throw new Problem('bad_request', 'That is a DSN, which can only send events. Pass a token with --token.');
  if (!/^[ -~]+$/.test(given))
    throw new Problem(
      'bad_request',
      'The token is empty or holds a character that no token has. Copy it again.',
    );
  return given;
}

/** What `serve` left in a file of its data folder. */
function saved(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8').trim();
  } catch {
    return undefined;
  }
}
