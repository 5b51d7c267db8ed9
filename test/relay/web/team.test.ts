import { execFileSync, spawn } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../../support/database.ts';
import { errorEvent } from '../../support/events.ts';
import { createRepository, scratchFolder } from '../../support/git.ts';
import { serve } from '../../support/http.ts';
import { ROOT } from '../../support/paths.ts';
import { ADMIN_TOKEN, childEnv, startRelay } from '../../support/relay.ts';
import { follow, inChromium, PHONE, press, shown, signIn, until } from './pages.ts';

/** The address and the header that each agent takes from its set-up. */
const AGENTS = {
  'Claude Code'(text) {
    const words = execFileSync('sh', ['-c', `claude() { printf '%s\\n' "$@"; }\n${text}`], {
      encoding: 'utf8',
    });
    return /^mcp\nadd\n--transport\nhttp\nessence\n(.+)\n--header\nAuthorization: (.+)\n$/
      .exec(words)
      .slice(1);
  },
  Cursor: (text) => fromJson(JSON.parse(text).mcpServers.essence),
  'VS Code': (text) => fromJson(JSON.parse(text).mcpServers.essence),
  Codex: (text) => /^url = "(.+)"\nhttp_headers = \{ Authorization = "(.+)" \}$/m.exec(text).slice(1),
};
const fromJson = ({ url, headers }) => [url, headers.Authorization];

const EXPRESS_APP = `
  const app = express();
  app.get('/', () => { throw new RangeError('out of stock'); });
  const server = app.listen(0, '127.0.0.1', () => fetch('http://127.0.0.1:' + server.address().port));`;

/** The files of an app that has followed each snippet's caption, and the arguments that start it. */
const APPS = {
  'Node.js': (snippet) => [
    { 'app.js': `${snippet}\nconst express = require('express');${EXPRESS_APP}` },
    ['app.js'],
  ],
  'Node.js (ESM)': (snippet) => [
    {
      'package.json': '{"type": "module"}',
      'instrument.mjs': snippet,
      'app.js': `import express from 'express';${EXPRESS_APP}`,
    },
    /with: node (.+)/.exec(snippet)[1].split(' '),
  ],
};

async function snippetOf(page, tab) {
  await page.getByText(tab, { exact: true }).click();
  return page.locator(`label:text-is("${tab}") + .panel pre`).textContent();
}

inChromium('running a team', ({ relay, open, blank }) => {
  test.each([true, false])(
    'goes from sign-in to a resolved issue (JavaScript: %s)',
    async (javaScriptEnabled) => {
      const project = await relay.createProject();
      const page = await open('/', await relay.createToken(['read', 'triage'], project.slug), {
        javaScriptEnabled,
      });
      expect(await page.textContent('main')).toContain(project.dsn);

      await page.getByRole('button', { name: 'Send a test error' }).press('Enter');
      await page.waitForURL(/issues/);
      await relay.settled();
      // A busy relay shows a search for the error instead of waiting for its issue.
      if (page.url().includes('query=')) await page.goto(`${relay.url}/issues/${project.slug}-1`);
      expect(await page.textContent('.source .failing')).toContain('visitor.profile.name');
      expect((await page.textContent('.agent pre')).trim()).toBe(await project.essence('format=text'));

      await page.getByLabel('Pull request').fill('#12');
      await page.getByLabel('Pull request').press('Enter');
      await page.waitForSelector('.heading .resolved');
      expect(await project.issues('status=RESOLVED')).toHaveLength(1);
    },
  );

  test('adds a project, changes its key and deletes it', async () => {
    const page = await open('/projects');
    await page.getByLabel('Name').fill('Shop API');
    await press(page, 'Add project');
    await until(page, '[role=alert]').toEqual([expect.stringContaining('The name must be up to 50 letters')]);
    expect(await page.getByLabel('Name').inputValue()).toBe('Shop API');
    await page.getByLabel('Name').fill('Shop-API');
    await press(page, 'Add project');
    await page.waitForURL(/setup/);
    const { dsn, publicKey } = await relay.get('/v1/projects/shop-api');
    expect(await page.textContent('main')).toContain(dsn);

    await page.goto(`${relay.url}/projects/shop-api`);
    await press(page, 'Add a key');
    await press(page, `Revoke ${publicKey}`);
    await press(page, 'Revoke the key');
    await until(page, 'td code').toEqual([expect.not.stringContaining(publicKey)]);

    await page.getByLabel('to delete it').fill('shop');
    await press(page, 'Delete project');
    await page.getByRole('alert').waitFor();
    await page.getByLabel('to delete it').fill('shop-api');
    await press(page, 'Delete project');
    await page.waitForURL(/projects$/);
    expect((await relay.api('GET', '/v1/projects/shop-api')).status).toBe(404);
  });

  test("saves a project's settings, keeps what was typed when one is refused, and clears them", async () => {
    const { slug } = await relay.createProject();
    const { path: repo } = createRepository({ 'a.js': '' });
    const page = await open(`/projects/${slug}`);
    async function save(fields) {
      for (const [label, value] of Object.entries(fields))
        await page.getByLabel(label, { exact: true }).first().fill(value);
      await press(page, 'Save settings');
      return relay.get(`/v1/projects/${slug}`);
    }
    const requests = [];
    const receiver = await serve((request, response) => {
      requests.push(request.url);
      response.end('[]');
    });
    const { host } = new URL(receiver.url);
    const upstreamDsn = `http://${'b'.repeat(32)}@${host}/7`;
    await page.getByLabel('Keep email addresses').check();
    await page.getByLabel('escalating').uncheck();
    await page.getByLabel('crawlers').uncheck();
    await save({
      Repository: join(repo, 'missing'),
      'Sentry DSN': ` ${upstreamDsn} `,
      Address: `http://${host}/slack`,
      Environments: 'production, staging',
      'More fields to scrub': 'iban, pin,',
    });
    expect(await page.innerText('[role=alert]')).toContain('The repository must be a folder');

    const saved = await save({ Repository: repo, 'Sentry auth token': 'sntryu_secret' });
    expect(saved).toMatchObject({
      repo,
      upstreamDsn,
      sentry: { url: `http://${host}`, project: '7' },
      alerts: [{ kind: 'slack', environments: ['production', 'staging'], on: ['new', 'regressed'] }],
      noiseRulesOff: ['crawler'],
      scrub: { fields: ['iban', 'pin'], keepEmails: true, keepIps: false },
    });
    expect(await page.content()).not.toContain('sntryu_secret');
    expect(await save({})).toEqual(saved);

    await press(page, 'Test the saved alerts');
    await until(page, '[role=status]').toEqual([expect.stringContaining('was delivered')]);
    expect(requests).toContain('/slack');

    await page.getByLabel('Forget the token').check();
    expect(await save({ Repository: '', 'Sentry DSN': '', Address: '' })).toMatchObject({
      ...{ repo: null, upstreamDsn: null, sentry: null, alerts: [] },
    });
  });

  test('makes a named token, shows it once, and revokes it', async () => {
    const page = await open('/tokens');
    await page.getByLabel('Token name').fill('Build');
    await page.getByLabel('upload').check();
    await press(page, 'Create token');
    const token = await page.textContent('pre');
    const me = () => relay.api('GET', '/v1/me', { token });
    expect((await me()).json).toEqual({ scopes: ['read', 'upload'] });

    await follow(page, 'Access');
    await until(page, 'pre').toEqual([]);
    await press(page, 'Revoke Build');
    await press(page, 'Revoke the token');
    await expect.poll(async () => (await me()).status).toBe(401);
  });

  test('lets a colleague in by a link that works once, and that a preview does not use up', async () => {
    const project = await relay.createProject();
    await project.send(errorEvent());
    const admin = await open('/tokens');
    await admin.getByLabel('Their name').fill('A colleague');
    await admin.locator('[name=project]').first().selectOption(project.slug);
    await press(admin, 'Create invitation link');
    const link = await admin.textContent('pre');
    expect((await fetch(link)).status).toBe(200);

    const colleague = await blank();
    await colleague.goto(link);
    await press(colleague, 'Accept and sign in');
    const token = await colleague.textContent('pre');
    expect((await relay.api('GET', '/v1/me', { token })).json).toEqual({ scopes: ['read', 'triage'] });
    await follow(colleague, 'Go to the issues');
    await until(colleague, 'li.row .title').toEqual(['TypeError in total']);
    expect((await fetch(link, { method: 'POST' })).status).toBe(404);

    await press(admin, 'Revoke A colleague');
    await press(admin, 'Revoke the token');
    await colleague.reload();
    expect(colleague.url()).toContain('/sign-in');
  });

  test('stays signed in to two relays on one host', async () => {
    const database = await createDatabase();
    const other = await startRelay(database);
    onTestFinished(() => other.stop().then(database.remove));
    const page = await open('/issues');
    await signIn(page, other.url);
    await page.goto(`${relay.url}/issues`);
    await press(page, 'Sign out');
    await page.waitForURL(/sign-in/);
    await page.goto(`${other.url}/issues`);
    expect(page.url()).toBe(`${other.url}/issues`);
  });

  test('gives an agent a set-up that works as copied, strict and read-only', async () => {
    const project = await relay.createProject({ repo: createRepository({ 'a.js': '' }).path });
    await project.send(errorEvent());
    const page = await open(`/setup?project=${project.slug}`);
    await press(page, "Make the agent's token");

    for (const [agent, read] of Object.entries(AGENTS)) {
      const [url, authorization] = read(await snippetOf(page, agent));
      const client = new Client({ name: agent, version: '1.0.0' });
      onTestFinished(() => client.close());
      const headers = { authorization };
      await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
      const { content } = await client.callTool({
        name: 'list_issues',
        arguments: { project: project.slug },
      });
      expect(content[0].text, agent).toContain(`${project.slug.toUpperCase()}-1`);
      expect((await relay.api('GET', '/v1/me', { headers })).json).toEqual({
        scopes: ['read'],
        strict: true,
      });
    }
  });

  test.each(Object.keys(APPS))(
    'notices the first error of an Express app with the %s snippet',
    async (tab) => {
      const project = await relay.createProject();
      const page = await open(`/setup?project=${project.slug}`);
      expect(await page.textContent('#arrival')).toBe('No errors yet');

      const [files, words] = APPS[tab](await snippetOf(page, tab));
      const cwd = scratchFolder();
      symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
      for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
      const app = spawn(process.execPath, words, { cwd, env: childEnv(), stdio: 'ignore' });
      onTestFinished(() => void app.kill());
      await until(page, '#arrival a').toEqual([expect.stringContaining('RangeError')]);
    },
  );

  test('reaches each of 28 projects on a phone, and refuses a mistyped one', async () => {
    const projects = await Promise.all(Array.from({ length: 28 }, () => relay.createProject()));
    const page = await open('/setup', ADMIN_TOKEN, PHONE);
    const edges = await page
      .locator('[aria-label=Project] a')
      .evaluateAll((links) => links.map((link) => link.getBoundingClientRect().right));
    expect(Math.max(...edges)).toBeLessThan(PHONE.viewport.width);
    await follow(page, projects.at(-1).slug);
    await until(page, '.steps > li > figure pre').toEqual([
      projects.at(-1).dsn,
      expect.stringContaining(`--project ${projects.at(-1).slug}`),
    ]);

    expect((await page.goto(`${relay.url}/setup?project=shpo`)).status()).toBe(404);
    expect(await shown(page, 'pre')).toEqual([]);
  });
});
