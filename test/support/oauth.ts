// Relays that offer OAuth, and a client that walks through it by hand.

import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { afterAll, beforeAll, expect } from 'vitest';
import { createDatabase } from './database.ts';
import { ADMIN_TOKEN, startRelay } from './relay.ts';

export const REDIRECT = 'http://127.0.0.1:33418/callback';

/**
 * For the enclosing suite: two relays on one database, behind a proxy that takes turns between them. It passes on only
 * what lies under `path`. The result is the first relay, with the proxy's address as `publicUrl`.
 */
export function usePublicRelay(kind = 'sqlite', path = '') {
  const relay = {};
  const relays = [];
  let turn = 0;
  const proxy = createServer((request, response) => {
    const { method, url, headers } = request;
    if (!url.startsWith(`${path}/`)) return void response.writeHead(404).end();
    const target = relays[turn++ % relays.length].url + url;
    const passed = forward(target, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(passed.on('error', () => response.destroy()));
  });

  beforeAll(async () => {
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const publicUrl = `http://127.0.0.1:${proxy.address().port}${path}`;
    const database = await createDatabase(kind);
    for (const _ of kind === 'sqlite' ? [1] : [1, 2])
      relays.push(await startRelay(database, { flags: ['--public-url', publicUrl] }));
    Object.assign(relay, relays[0], { publicUrl });
  });
  afterAll(async () => {
    proxy.close().closeAllConnections();
    await Promise.all(relays.map(({ stop }) => stop()));
    await relay.database?.remove();
  });
  return relay;
}

const formOf = (fields) =>
  new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined));

export async function register(url, metadata) {
  const response = await fetch(`${url}/register`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ client_name: 'Test agent', redirect_uris: [REDIRECT], ...metadata }),
  });
  return { status: response.status, ...(await response.json()) };
}

/** A registered client, and a person who has signed in with `token`. Each step takes fields that replace its own. */
export async function oauthClient(url, token = ADMIN_TOKEN, metadata = {}) {
  const post = (path, fields, headers) =>
    fetch(url + path, { method: 'POST', body: formOf(fields), headers, redirect: 'manual' });
  const { client_id } = await register(url, metadata);
  const cookie = (await post('/sign-in', { token })).headers.getSetCookie()[0].split(';')[0];
  const code_verifier = randomBytes(32).toString('base64url');
  const asking = {
    client_id,
    redirect_uri: REDIRECT,
    response_type: 'code',
    code_challenge: createHash('sha256').update(code_verifier).digest('base64url'),
    code_challenge_method: 'S256',
    state: 'a b&c',
  };

  const open = (fields) =>
    fetch(`${url}/oauth/authorize?${formOf({ ...asking, ...fields })}`, {
      headers: { cookie },
      redirect: 'manual',
    });
  const consent = (fields, headers) =>
    post('/oauth/authorize', { ...asking, everywhere: 'on', ...fields }, { cookie, ...headers });
  async function code(fields) {
    const response = await consent(fields);
    expect(response.status, await response.text()).toBe(303);
    return new URL(response.headers.get('location')).searchParams.get('code');
  }
  async function tokens(fields) {
    const response = await post('/oauth/token', { client_id, ...fields });
    return { status: response.status, ...(await response.json()) };
  }
  const exchange = (code, fields) =>
    tokens({ grant_type: 'authorization_code', code, code_verifier, redirect_uri: REDIRECT, ...fields });

  return {
    open,
    consent,
    code,
    exchange,
    connect: async (fields) => exchange(await code(fields)),
    refresh: (refresh_token, fields) => tokens({ grant_type: 'refresh_token', refresh_token, ...fields }),
    revoke: (token) => post('/oauth/revoke', { client_id, token }),
  };
}
