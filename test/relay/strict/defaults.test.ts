// Who gets the strict view without asking for it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { envelopeOf, errorEvent } from '../../support/events.ts';
import { createRepository, scratchFolder } from '../../support/git.ts';
import { serve } from '../../support/http.ts';
import { connectMcp } from '../../support/mcp.ts';
import { startRelay, useRelay } from '../../support/relay.ts';
import { FILES } from '../../support/strict-shop.ts';

const wombat = () => errorEvent({ value: 'The wombat left' });

onBothDatabases('by default', (kind) => {
  const relay = useRelay(kind);
  const make = (marks) => relay.ok('POST', '/v1/tokens', { scopes: ['read'], ...marks });
  const overRest = async ({ slug }, { token }, headers) =>
    (await relay.api('GET', `/v1/issues?project=${slug}`, { token, headers })).text.includes('wombat');
  const overMcp = async ({ slug }, { token }) =>
    (await (await connectMcp(relay, { token })).call('list_issues', { project: slug })).includes('wombat');

  test("an MCP client and a webhook get none of a sender's words, until an admin makes them labelled", async () => {
    const bodies = {};
    const { url } = await serve((request, response, body) => {
      bodies[request.url] = body.toString().includes('wombat');
      response.end();
    });
    const project = await relay.createProject({
      repo: createRepository(FILES).path,
      webhookUrl: `${url}/plain`,
      alerts: [{ kind: 'webhook', url: `${url}/labelled`, labelled: true }],
    });
    await project.send(wombat());
    const plain = await make();
    expect([await overRest(project, plain), await overMcp(project, plain)]).toEqual([true, false]);
    expect(await overRest(project, await make({ agent: true }))).toBe(false);
    await relay.ok('PATCH', `/v1/tokens/${plain.id}`, { labelled: true });
    expect(await overMcp(project, plain)).toBe(true);
    await vi.waitFor(() => expect(bodies).toEqual({ '/plain': false, '/labelled': true }), {
      timeout: 30_000,
    });

    const { token } = await make({ scopes: ['admin'], agent: true });
    const refused = await Promise.all([
      relay.api('PATCH', `/v1/tokens/${plain.id}`, { token, body: { labelled: true } }),
      relay.api('POST', '/v1/tokens', { token, body: { scopes: ['read'], labelled: true } }),
      relay.api('PATCH', `/v1/projects/${project.slug}`, { token, body: { webhookLabelled: true } }),
    ]);
    expect(refused.map(({ status }) => status)).toEqual([403, 403, 403]);
  });

  test('a first try is labelled, until an envelope comes through a proxy', async () => {
    const project = await relay.createProject();
    await project.send(wombat());
    const [agent, strict] = [
      await make({ agent: true, project: project.slug }),
      await make({ strict: true }),
    ];
    expect([await overMcp(project, agent), await overMcp(project, strict)]).toEqual([true, false]);
    expect((await connectMcp(relay, agent)).client.getInstructions()).toContain(
      `${project.slug} hold a sender's`,
    );

    await project.post(envelopeOf({}, ['event', wombat()]), { headers: { 'x-forwarded-for': '192.0.2.7' } });
    await project.send(wombat());
    expect(await overMcp(project, agent)).toBe(false);
  });

  test("the stdio bridge without a token of its own can only read, whatever the admin's can", async () => {
    const headers = { 'essence-agent': 'read-only' };
    expect((await relay.api('GET', '/v1/me', { headers })).json).toMatchObject({
      scopes: ['read'],
      strict: true,
    });
    expect((await relay.api('GET', '/v1/tokens', { headers })).status).toBe(403);
  });
});

test('a relay with a public address has no first try, and git passes over its data folder', async () => {
  const data = join(scratchFolder(), 'data');
  const relay = await startRelay(
    { flags: ['--data', data] },
    { flags: ['--public-url', 'https://errors.example'] },
  );
  const me = await relay.api('GET', '/v1/me', { headers: { 'essence-agent': 'yes' } });
  await relay.stop();
  expect(me.json).toEqual({ scopes: ['admin'], strict: true });
  expect(readFileSync(join(data, '.gitignore'), 'utf8')).toBe('*\n');
});
