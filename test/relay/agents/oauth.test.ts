import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createDatabase, onBothDatabases } from '../../support/database.ts';
import { errorEvent } from '../../support/events.ts';
import { startInProcess } from '../../support/in-process.ts';
import { connectMcp } from '../../support/mcp.ts';
import { oauthClient, REDIRECT, register, usePublicRelay } from '../../support/oauth.ts';
import { ADMIN_TOKEN, startRelay } from '../../support/relay.ts';

const REFUSED = { status: 400, error: 'invalid_grant' };

/** The status with which /mcp answers a token. */
async function ping(url, token) {
  const response = await fetch(`${url}/mcp`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${token}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' }),
  });
  return response.status;
}

function later(seconds) {
  vi.setSystemTime(Date.now() + seconds * 1000);
  onTestFinished(() => vi.useRealTimers());
}

onBothDatabases('OAuth', (kind) => {
  const relay = usePublicRelay(kind, '/errors');
  const listed = async (name) =>
    (await relay.get('/v1/tokens')).tokens.filter((token) => token.name?.startsWith(name));

  it('gives a strict grant for the chosen projects, which is listed and revoked as a token', async () => {
    const [chosen, other] = [await relay.createProject(), await relay.createProject()];
    for (const project of [chosen, other]) await project.send(errorEvent());
    const client = await oauthClient(relay.publicUrl, undefined, { client_name: 'Listed' });
    const {
      access_token: token,
      refresh_token,
      scope,
    } = await client.connect({ everywhere: undefined, projects: chosen.slug });
    expect(scope).toBe('read');

    const { call, refusal } = await connectMcp(relay, { token });
    expect(await call('issue_essence', { issueId: `${chosen.slug}-1` })).not.toContain('cart has no lines');
    expect(await refusal('issue_essence', { issueId: `${other.slug}-1` })).toContain('No such issue');
    expect(await refusal('update_issue', { issueId: `${chosen.slug}-1`, status: 'IGNORED' })).toContain(
      'triage',
    );

    const [grant] = await listed('Listed');
    expect(grant).toMatchObject({
      name: 'Listed for admin',
      scopes: ['read'],
      projects: [chosen.slug],
      strict: true,
    });
    await relay.ok('DELETE', `/v1/tokens/${grant.id}`);
    expect(await ping(relay.publicUrl, token)).toBe(401);
    expect(await client.refresh(refresh_token)).toMatchObject(REFUSED);
  });

  it('never gives more than its person has, and ends with their token', async () => {
    const [own, other] = [await relay.createProject(), await relay.createProject()];
    const person = await relay.ok('POST', '/v1/tokens', {
      scopes: ['read'],
      project: own.slug,
      name: 'Viewer',
    });
    const client = await oauthClient(relay.publicUrl, person.token, { client_name: 'Bounded' });
    const page = await (await client.open()).text();
    expect(page).toContain(own.slug);
    for (const beyond of [other.slug, 'name="triage"']) expect(page).not.toContain(beyond);
    expect((await client.consent({ triage: 'on' })).status).toBe(403);
    expect((await client.consent({ everywhere: undefined, projects: other.slug })).status).toBe(404);
    expect((await client.consent({ everywhere: undefined })).status).toBe(400);

    const { refresh_token } = await client.connect({ scope: 'admin' });
    const { access_token, scope } = await client.refresh(refresh_token, {
      scope: 'read triage offline_access',
    });
    expect(scope).toBe('read');
    expect(await listed('Bounded')).toMatchObject([{ name: 'Bounded for Viewer', projects: [own.slug] }]);
    expect(await ping(relay.publicUrl, access_token)).toBe(200);

    await relay.ok('DELETE', `/v1/tokens/${person.id}`);
    expect(await ping(relay.publicUrl, access_token)).toBe(401);
    expect(await listed('Bounded')).toEqual([]);
  });

  it('takes a code once, and ends the grant when it comes again', async () => {
    const client = await oauthClient(relay.publicUrl);
    const code = await client.code();
    const { access_token } = await client.exchange(code);
    expect(await ping(relay.publicUrl, access_token)).toBe(200);
    expect(await client.exchange(code)).toMatchObject(REFUSED);
    expect(await ping(relay.publicUrl, access_token)).toBe(401);

    const raced = await client.code();
    const answers = await Promise.all([1, 2, 3, 4].map(() => client.exchange(raced)));
    expect(answers.filter(({ error }) => error === 'invalid_grant').length).toBeGreaterThanOrEqual(3);
  });

  it('lets two processes refresh at once, and takes a later reuse for theft', async () => {
    const client = await oauthClient(relay.publicUrl);
    const { refresh_token } = await client.connect();
    const both = await Promise.all([client.refresh(refresh_token), client.refresh(refresh_token)]);
    for (const { access_token } of both) expect(await ping(relay.publicUrl, access_token)).toBe(200);
    later(11);
    expect(await client.refresh(refresh_token)).toMatchObject(REFUSED);
    expect(await client.refresh(both[0].refresh_token)).toMatchObject(REFUSED);
  });

  it('lets codes and access tokens expire, and drops a grant that was never fetched', async () => {
    const client = await oauthClient(relay.publicUrl, undefined, { client_name: 'Expiring' });
    const [{ access_token, refresh_token }, code] = [await client.connect(), await client.code()];
    later(3601);
    expect(await ping(relay.publicUrl, access_token)).toBe(401);
    expect(await client.exchange(code)).toMatchObject(REFUSED);
    expect(await ping(relay.publicUrl, (await client.refresh(refresh_token)).access_token)).toBe(200);
    expect(await listed('Expiring')).toHaveLength(1);
  });

  it('ends a grant that its client revokes', async () => {
    const client = await oauthClient(relay.publicUrl);
    const { access_token, refresh_token } = await client.connect();
    for (const token of [refresh_token, 'unknown']) expect((await client.revoke(token)).status).toBe(200);
    expect(await ping(relay.publicUrl, access_token)).toBe(401);
  });
});

describe('the protocol', () => {
  const relay = usePublicRelay();

  it('tells a client without a token where to ask, and goes on taking static tokens', async () => {
    const { headers } = await fetch(`${relay.publicUrl}/mcp?format=text`, { method: 'POST' });
    const [, address] = /^Bearer resource_metadata="(.+?)"/.exec(headers.get('www-authenticate'));
    expect(await (await fetch(address)).json()).toMatchObject({
      resource: `${relay.publicUrl}/mcp?format=text`,
      authorization_servers: [relay.publicUrl],
    });
    expect(await ping(relay.publicUrl, await relay.createToken(['read']))).toBe(200);
  });

  it.each([
    ['a redirect that was not registered', { redirect_uri: 'http://127.0.0.1:33418/other' }, 'redirect_uri'],
    ['a redirect with more behind it', { redirect_uri: `${REDIRECT}?next=1` }, 'redirect_uri'],
    ['a redirect to another host', { redirect_uri: 'https://shop.example/callback' }, 'redirect_uri'],
    ['an unknown client', { client_id: 'unknown' }, 'client_id'],
    ['no PKCE', { code_challenge: undefined, code_challenge_method: undefined }, 'PKCE'],
    ['plain PKCE', { code_challenge_method: 'plain' }, 'S256'],
    ['the implicit flow', { response_type: 'token' }, 'response_type'],
    ['another resource', { resource: 'https://shop.example/mcp' }, 'another resource'],
  ])('refuses to ask for %s, and sends nobody anywhere', async (_, fields, cause) => {
    const client = await oauthClient(relay.publicUrl);
    for (const response of [await client.open(fields), await client.consent(fields)]) {
      expect([response.status, response.headers.get('location')]).toEqual([400, null]);
      expect(await response.text()).toContain(cause);
    }
  });

  it.each([
    ['no verifier', { code_verifier: undefined }, 'invalid_grant'],
    ['a wrong verifier', { code_verifier: 'a'.repeat(43) }, 'invalid_grant'],
    ['another redirect', { redirect_uri: 'http://127.0.0.1:1/callback' }, 'invalid_request'],
    ['another resource', { resource: 'https://shop.example/mcp' }, 'invalid_target'],
    ['an unknown client', { client_id: 'unknown' }, 'invalid_client'],
    ['another kind of grant', { grant_type: 'client_credentials' }, 'invalid_client'],
  ])('gives no token for %s', async (_, fields, error) => {
    const client = await oauthClient(relay.publicUrl);
    expect(await client.exchange(await client.code(), fields)).toMatchObject({ status: 400, error });
  });

  it("gives no token for another client's code or refresh token", async () => {
    const client = await oauthClient(relay.publicUrl);
    const { client_id } = await register(relay.publicUrl);
    expect(await client.exchange(await client.code(), { client_id })).toMatchObject(REFUSED);
    expect(await client.refresh((await client.connect()).refresh_token, { client_id })).toMatchObject(
      REFUSED,
    );
  });

  it('answers at any port on loopback, with the state and the issuer, whether allowed or denied', async () => {
    const client = await oauthClient(relay.publicUrl);
    const answer = async (fields) => {
      const { headers } = await client.consent({ redirect_uri: 'http://127.0.0.1:5/callback', ...fields });
      const { port, searchParams } = new URL(headers.get('location'));
      return { port, ...Object.fromEntries(searchParams) };
    };
    const always = { port: '5', state: 'a b&c', iss: relay.publicUrl };
    expect(await answer()).toEqual({ ...always, code: expect.any(String) });
    expect(await answer({ deny: 'on' })).toEqual({ ...always, error: 'access_denied' });
  });

  it("takes no consent from another site's page", async () => {
    const client = await oauthClient(relay.publicUrl);
    expect((await client.consent({}, { origin: 'http://127.0.0.1:1' })).status).toBe(403);
  });

  it('takes an access token only at the resource that it is meant for', async () => {
    const database = await createDatabase();
    onTestFinished(() => database.remove());
    const at = (publicUrl, adminToken = ADMIN_TOKEN) =>
      startInProcess(
        ['serve', '--port', '0', '--public-url', publicUrl, ...database.flags],
        adminToken,
        'retry=200ms',
      );
    const first = await at('http://127.0.0.1:1');
    const { access_token: token, refresh_token } = await (await oauthClient(first.url)).connect();
    const statuses = [
      await ping(first.url, token),
      await ping(first.url, refresh_token),
      (await fetch(`${first.url}/v1/issues`, { headers: { authorization: `Bearer ${token}` } })).status,
    ];
    await first.stop();
    // The grant was the given admin token's, so it also ends when that is changed.
    for (const other of [['http://127.0.0.1:2'], ['http://127.0.0.1:1', 'changed'], ['http://127.0.0.1:1']]) {
      const { url, stop } = await at(...other);
      statuses.push(await ping(url, token));
      await stop();
    }
    expect(statuses).toEqual([200, 401, 401, 401, 401, 200]);
  });

  it.each([
    ['https://claude.ai/api/mcp/auth_callback'],
    ['http://localhost/callback', 'http://[::1]:8/'],
    ['http://127.0.0.1:33418/', 'https://vscode.dev/redirect'],
    ['cursor://anysphere.cursor-mcp/oauth/callback'],
  ])('registers %s as a public client', async (...redirect_uris) => {
    const asked = {
      redirect_uris,
      token_endpoint_auth_method: 'client_secret_post',
      grant_types: ['implicit'],
    };
    expect(await register(relay.publicUrl, asked)).toMatchObject({
      status: 201,
      redirect_uris,
      token_endpoint_auth_method: 'none',
    });
    const client = await oauthClient(relay.publicUrl, undefined, asked);
    const to = { redirect_uri: redirect_uris[0] };
    expect((await client.exchange(await client.code(to), to)).status).toBe(200);
  });

  it.each([
    [[]],
    [['http://shop.example/callback']],
    [['javascript:alert(1)']],
    [['https://shop.example/#fragment']],
    [['https://claude.ai@shop.example/']],
    [[`https://shop.example/${'a'.repeat(2000)}`]],
    [Array(11).fill(REDIRECT)],
  ])('refuses to register the redirects of case %#', async (redirect_uris) => {
    expect(await register(relay.publicUrl, { redirect_uris })).toMatchObject({
      status: 400,
      error: 'invalid_redirect_uri',
    });
  });

  it('refuses a large registration, and keeps nothing of one that it takes', async () => {
    expect((await register(relay.publicUrl, { client_name: 'a'.repeat(20_000) })).status).toBe(413);
    const { client_id } = await register(relay.publicUrl);
    const database = await createDatabase();
    const fresh = await startRelay(database, { flags: ['--public-url', relay.publicUrl] });
    onTestFinished(() => fresh.stop().then(database.remove));
    expect((await (await oauthClient(fresh.url)).open({ client_id })).status).toBe(200);
  });
});
