// The official clients, from the address alone, with their person in real Chromium.
import * as next from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { launchBrowser } from '../../support/browser.ts';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent } from '../../support/events.ts';
import { serve } from '../../support/http.ts';
import { usePublicRelay } from '../../support/oauth.ts';
import { chromium } from '../../support/optional.ts';

const LIBRARIES = {
  '1.x': { Client, Transport: StreamableHTTPClientTransport },
  '2.x': { Client: next.Client, Transport: next.StreamableHTTPClientTransport },
};

/** What an agent keeps of its sign-in. */
function memoryProvider(client_name, redirectUrl) {
  const kept = {};
  const slot = (name) => ({
    [name]: () => kept[name],
    [`save${name[0].toUpperCase()}${name.slice(1)}`](value) {
      kept[name] = value;
    },
  });
  return Object.assign(
    {
      kept,
      redirectUrl,
      clientMetadata: { client_name, redirect_uris: [redirectUrl] },
      redirectToAuthorization(url) {
        kept.consentPage = url.href;
      },
      invalidateCredentials() {
        kept.tokens = undefined;
      },
    },
    ...['clientInformation', 'tokens', 'codeVerifier', 'discoveryState'].map(slot),
  );
}

describe.skipIf(!chromium)('in Chromium', () => {
  let browser = null;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  onBothDatabases('the consent page', (kind) => {
    const relay = usePublicRelay(kind, kind === 'sqlite' ? '/errors' : '');

    it.each(Object.keys(LIBRARIES))(
      'takes the %s client to an essence, a refresh and a revocation',
      async (library) => {
        const { Client, Transport } = LIBRARIES[library];
        const project = await relay.createProject();
        await project.send(errorEvent());
        const person = await relay.ok('POST', '/v1/tokens', { scopes: ['read', 'triage'], name: 'Member' });

        // A hosted client sends its person on from its callback to another site.
        const home = await serve((_, response) => response.end('Connected'));
        let answer = null;
        const callback = await serve((request, response) => {
          answer ??= new URL(request.url, home.url).searchParams;
          response.writeHead(302, { location: home.url }).end();
        });
        const name = `<b>${project.slug}</b>`;
        const authProvider = memoryProvider(name, `${callback.url}/callback`);
        const { kept } = authProvider;
        const transport = () =>
          new Transport(new URL(`${relay.publicUrl}/mcp?format=text`), { authProvider });
        const newClient = () => new Client({ name: 'test', version: '1.0.0' });

        const first = transport();
        await expect(newClient().connect(first)).rejects.toThrow(/unauthorized/i);
        const page = await browser.newPage();
        onTestFinished(() => page.close());
        await page.goto(kept.consentPage);
        await page.getByLabel('Token').fill(person.token);
        await page.getByLabel('Token').press('Enter');
        await page.getByRole('heading', { name: `Let ${name} read your errors?` }).waitFor();
        expect(await page.innerText('main')).toContain(
          `${new URL(callback.url).host}, which can be any program`,
        );
        await page.getByLabel('default').uncheck();
        await page.getByLabel('May triage').check();
        await page.getByRole('button', { name: 'Allow' }).click();
        await page.getByText('Connected').waitFor();
        await first.finishAuth(library === '1.x' ? answer.get('code') : answer);

        const client = newClient();
        await client.connect(transport());
        onTestFinished(() => client.close());
        const read = async () =>
          (await client.callTool({ name: 'issue_essence', arguments: { issueId: `${project.slug}-1` } }))
            .content[0].text;
        expect(await read()).toMatch(/TypeError.*essence 1\.0\.0, \d+ tokens$/s);
        expect((await client.listTools()).tools.map(({ name }) => name)).toContain('update_issue');

        const { refresh_token } = kept.tokens;
        kept.tokens.access_token = 'esr_access_expired';
        expect(await read()).toContain('TypeError');
        expect(kept.tokens.refresh_token).not.toBe(refresh_token);

        const grant = (await relay.get('/v1/tokens')).tokens.find(
          (token) => token.name === `${name} for Member`,
        );
        expect(grant.projects).toContain(project.slug);
        expect(grant.projects).not.toContain('default');
        await relay.ok('DELETE', `/v1/tokens/${grant.id}`);
        await expect(read()).rejects.toThrow(/unauthorized/i);
      },
    );
  });
});
