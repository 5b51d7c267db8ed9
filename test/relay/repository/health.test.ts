import { createServer } from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { errorEvent, frame } from '../../support/events.ts';
import { createRepository, scratchFolder } from '../../support/git.ts';
import { ADMIN_TOKEN, cli, useRelay } from '../../support/relay.ts';

const relay = useRelay();

const FAILING = 'return cart.lines.length;';
const CODE = `function total(cart) {\n  ${FAILING}\n}\n`;
const at = (file, fields) => ({ frames: [frame(file, 'total', 2, FAILING, fields)] });

async function failuresOf({ slug }, token) {
  const { checks } = (await relay.api('GET', `/v1/projects/${slug}/health`, { token })).json;
  expect(checks.filter(({ ok, remedy }) => ok === Boolean(remedy))).toEqual([]);
  return Object.fromEntries(
    checks.filter(({ ok }) => !ok).map(({ name, message, remedy }) => [name, `${message} ${remedy}`]),
  );
}

const strictText = async ({ slug }) => {
  const { token } = await relay.ok('POST', '/v1/tokens', { scopes: ['read'], strict: true });
  return (await relay.api('GET', `/v1/issues/${slug}-1/essence?format=text`, { token })).text;
};

it('doctor fails with remedies until a project is set up, and then passes', async () => {
  const project = await relay.createProject();
  const doctor = () => cli(['doctor', project.slug, '--url', relay.url, '--token', ADMIN_TOKEN]);
  expect(await doctor()).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/FAIL +events.*\n.*DSN[\s\S]*FAIL +repository/),
  });

  const repo = createRepository({ 'src/cart.js': CODE });
  await relay.ok('PATCH', `/v1/projects/${project.slug}`, { repo: repo.path });
  await project.send(errorEvent({ ...at('src/cart.js'), release: repo.first }));
  expect(await doctor()).toMatchObject({ status: 0 });
});

it('refuses a folder that is no git repository', async () => {
  const { status, text } = await relay.api('POST', '/v1/projects', {
    body: { slug: 'plain', repo: scratchFolder() },
  });
  expect([status, text]).toEqual([400, expect.stringContaining('not a git repository')]);
});

it('tells of a missing release and of frames that find no file, which a mapping mends', async () => {
  const repo = createRepository({ 'api/src/cart.js': CODE, 'web/src/cart.js': CODE });
  const project = await relay.createProject({ repo: repo.path });
  await project.send(errorEvent({ ...at('', { filename: 'C:\\svc\\cart.js' }), release: undefined }));
  expect(await failuresOf(project)).toEqual({
    releases: expect.stringContaining('names no release'),
    frames: expect.stringContaining('--map-path'),
  });

  await relay.ok('PATCH', `/v1/projects/${project.slug}`, {
    pathMappings: [{ from: 'c:\\svc\\', to: './web/src' }],
  });
  await relay.settled();
  expect((await project.essence()).frames[0]).toMatchObject({ file: 'web/src/cart.js', trust: 'code' });
  expect(await failuresOf(project)).not.toHaveProperty('frames');
});

it('does not call an event forged because the clone is behind, and reads it once the clone has fetched', async () => {
  const repo = createRepository({ 'README.md': 'Shop' });
  const clone = repo.clone();
  const release = repo.commit('Total the cart', { 'src/cart.js': CODE });
  const project = await relay.createProject({ repo: clone });
  await project.send(errorEvent({ ...at('src/cart.js'), release }));
  expect(await strictText(project)).toContain("The repository lacks the release's commit");
  expect((await failuresOf(project)).releases).toContain('git fetch');

  repo.git('-C', clone, 'fetch');
  await relay.ok('POST', `/api/0/projects/acme/${project.slug}/releases/`, { version: 'another' });
  await relay.settled();
  expect(await project.essence('format=text')).toContain(`suspect ${release.slice(0, 7)}`);
  expect(await failuresOf(project)).toEqual({});
});

it('tells of a script without a map', async () => {
  const project = await relay.createProject();
  await project.send(
    errorEvent({
      platform: 'javascript',
      frames: [{ filename: 'https://shop.example/app.js', function: 'a', lineno: 1, colno: 4821 }],
    }),
  );
  expect((await failuresOf(project)).maps).toContain('upload');
});

it('tells of an upstream and a webhook that fail, and shows their words only to an admin', async () => {
  const down = createServer((_, response) => response.writeHead(503).end());
  await new Promise((resolve) => down.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void down.close().closeAllConnections());
  const address = `127.0.0.1:${down.address().port}`;
  const project = await relay.createProject({
    upstreamDsn: `http://${'e'.repeat(32)}@${address}/77`,
    webhookUrl: `http://${address}/hook`,
  });
  onTestFinished(() => relay.ok('DELETE', `/v1/projects/${project.slug}`));
  await project.send(errorEvent());
  const failing = { upstream: expect.stringContaining('503'), alerts: expect.stringContaining('503') };
  await expect.poll(() => failuresOf(project), { timeout: 20_000 }).toMatchObject(failing);
  expect(JSON.stringify(await failuresOf(project, await relay.createToken(['read'])))).not.toContain('503');
});

it.each([
  ['its line', FAILING, 'code'],
  ['only its function', 'return (0, cart_1.lines)().length;', 'untrusted'],
])('finds compiled TypeScript by %s, and claims no line', async (_, line, trust) => {
  const source = `type Cart = { lines: string[] };\n\nexport ${CODE.replace('cart)', 'cart: Cart)')}`;
  const repo = createRepository({ 'src/price.ts': source, 'test/price.ts': source });
  const project = await relay.createProject({ repo: repo.path });
  await project.send(errorEvent({ frames: [frame('dist/price.js', 'total', 7, line)], release: repo.first }));
  expect((await project.essence()).frames[0]).toMatchObject({
    file: 'src/price.ts',
    function: 'total',
    line: null,
    trust,
  });
  expect(await strictText(project)).toContain('at src/price.ts total (ran compiled, line unknown)');
});

it.each([
  ['packages/node_modules/@acme/cart/lib/total.js', true],
  ['api/node_modules/@acme/cart/lib/total.js', false],
])("takes %s for the project's own code: %s", async (path, own) => {
  const repo = createRepository({ [path]: CODE, 'api/package.json': '{}' });
  const project = await relay.createProject({ repo: repo.path });
  await project.send(
    errorEvent({ ...at('node_modules/@acme/cart/lib/total.js', { in_app: false }), release: repo.first }),
  );
  expect((await project.essence()).frames[0]).toMatchObject(
    own ? { file: path, inApp: true, trust: 'code' } : { inApp: false, trust: 'untrusted' },
  );
  expect((await strictText(project)).includes(`at ${path}:2 total\n`)).toBe(own);
});

it('takes a release that is named by a SHA-256 hash for a commit', async () => {
  const repo = createRepository({ 'src/cart.js': CODE }, '--object-format=sha256');
  const release = repo.commit('Total the items', { 'src/cart.js': CODE.replace('lines', 'items') });
  repo.commit('Later', { 'src/cart.js': '' });
  const project = await relay.createProject({ repo: repo.path });
  await project.send(errorEvent({ ...at('src/cart.js'), release }));
  expect(await project.essence('format=text')).toContain(`suspect ${release.slice(0, 7)}`);
});
