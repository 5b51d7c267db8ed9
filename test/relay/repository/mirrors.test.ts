import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../../support/database.ts';
import { errorEvent, frame } from '../../support/events.ts';
import { createRepository, scratchFolder } from '../../support/git.ts';
import { serveOverHttp, serveOverSsh, TOKEN } from '../../support/git-server.ts';
import { postgresUrl } from '../../support/optional.ts';
import { startRelay, useRelay } from '../../support/relay.ts';

const relay = useRelay('sqlite', { flags: ['--max-repo-size', '200KiB'] });

const code = (name) => ({
  [`src/${name}.js`]: `function ${name}(cart) {\n  return cart.${name}.length;\n}\n`,
});
const failure = (name, release) =>
  errorEvent({ release, frames: [frame(`src/${name}.js`, name, 2, `  return cart.${name}.length;`)] });

const textOf = (through, { slug }, number) => through.get(`/v1/issues/${slug}-${number}/essence?format=text`);
const healthOf = async (through, { slug }) =>
  (await through.get(`/v1/projects/${slug}/health`)).checks.find(({ name }) => name === 'repository');
async function register(through, { slug }, version) {
  await through.ok('POST', `/api/0/projects/acme/${slug}/releases/`, { version });
  await through.settled();
}

async function ownRelay(database, options) {
  const own = await startRelay(database, options);
  onTestFinished(() => own.stop());
  return own;
}

async function ownDatabase(kind) {
  const database = await createDatabase(kind);
  onTestFinished(database.remove);
  return database;
}

async function overHttp(path) {
  const host = await serveOverHttp(path);
  return {
    url: host.url,
    env: { ESSENCE_REPO_TOKEN: TOKEN },
    stop: () => Object.assign(host, { instead: (request) => request.destroy() }),
    start: () => Object.assign(host, { instead: undefined }),
  };
}

async function overSsh(path) {
  const host = await serveOverSsh(path);
  host.trust();
  return host;
}

test.each([
  ['HTTP', overHttp],
  ['SSH', overSsh],
])('a private repository works over %s through a force-push, an outage and a restart', async (_, serve) => {
  const repo = createRepository(code('first'));
  const host = await serve(repo.path);
  const database = await ownDatabase();
  const options = { flags: ['--repo', host.url], env: host.env };
  const before = await ownRelay(database, options);
  const project = await before.get('/v1/projects/default');
  await before.settled();
  expect(await healthOf(before, project)).toMatchObject({ ok: true });

  const dropped = repo.commit('Dropped', code('dropped'));
  await register(before, project, dropped);
  repo.git('reset', '--hard', repo.first);
  const forced = repo.commit('Forced', code('forced'));
  await register(before, project, forced);
  await before.attach(project).send(failure('dropped', dropped), failure('forced', forced));
  expect(await textOf(before, project, 1)).toContain(`suspect ${dropped.slice(0, 7)}`);
  expect(await textOf(before, project, 2)).toContain(`suspect ${forced.slice(0, 7)}`);

  await host.stop();
  await before.stop();
  const after = await ownRelay(database, options);
  const late = repo.commit('Late', code('late'));
  await register(after, project, late);
  await after.attach(project).send(failure('first', forced), failure('late', late));
  expect(await healthOf(after, project)).toMatchObject({
    ok: false,
    message: expect.stringContaining('cannot be fetched'),
  });
  expect(await textOf(after, project, 3)).toContain('>2 code');
  expect(await textOf(after, project, 4)).toContain('>2 untrusted');

  await host.start();
  await register(after, project, 'next');
  expect(await healthOf(after, project)).toMatchObject({ ok: true });
  expect(await textOf(after, project, 4)).toContain(`suspect ${late.slice(0, 7)}`);
  expect(JSON.stringify([before.output, after.output])).not.toContain(TOKEN);
});

test('an SSH host that the operator does not know is refused, and nothing is asked', async () => {
  const host = await serveOverSsh(createRepository(code('first')).path);
  const own = await ownRelay(await ownDatabase(), { flags: ['--repo', host.url], env: host.env });
  await own.settled();
  expect((await healthOf(own, { slug: 'default' })).message).toContain('Host key verification failed');
});

test('events cause one fetch a minute, and an issue that waited is analysed again', async () => {
  const repo = createRepository(code('first'));
  const host = await serveOverHttp(repo.path);
  const project = await relay.createProject({ repo: host.url, repoToken: TOKEN });
  await relay.settled();
  const sha = repo.commit('Second', code('second'));

  await project.send(failure('second', sha));
  expect(await textOf(relay, project, 1)).toContain(`suspect ${sha.slice(0, 7)}`);
  await project.send(...['a', 'b', 'c'].map((digit) => failure(`made_up_${digit}`, digit.repeat(40))));
  expect(host.fetches).toBe(2);
});

test('commits arrive at intervals, from the default branch, and never from a pull request', async () => {
  const repo = createRepository(code('first'));
  repo.git('switch', '--create', 'trunk');
  const host = await serveOverHttp(repo.path);
  const own = await ownRelay(await ownDatabase(), { flags: ['--timings', 'fetchEvery=300ms'] });
  const project = await own.createProject({ repo: host.url, repoToken: TOKEN });
  const stranger = repo.commit('Stranger', code('stranger'));
  repo.git('update-ref', 'refs/pull/1/head', stranger);
  repo.git('reset', '--hard', repo.first);
  await project.send(failure('stranger', stranger), failure('second'));

  repo.commit('Second', code('second'));
  await expect.poll(() => textOf(own, project, 2), { timeout: 30_000 }).toContain('>2 code');
  expect(await textOf(own, project, 1)).toContain('>2 untrusted');
});

describe('the token', () => {
  test('is taken out of a URL, and is in no answer or file of the mirror', async () => {
    const host = await serveOverHttp(createRepository(code('first')).path);
    const project = await relay.createProject({ repo: host.url.replace('//', `//deploy:${TOKEN}@`) });
    await relay.settled();
    expect(project).toMatchObject({ repo: host.url.replace('//', '//deploy@'), hasRepoToken: true });
    expect(await healthOf(relay, project)).toMatchObject({ ok: true });

    const entries = readdirSync(join(relay.database.data, 'mirrors'), {
      recursive: true,
      withFileTypes: true,
    });
    const files = entries
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => readFileSync(join(parentPath, name)));
    expect(files.join()).toContain(host.url.slice('http://'.length));
    expect(files.join() + JSON.stringify(await relay.get('/v1/projects'))).not.toContain(TOKEN);
  });

  test('goes to no other host, by a redirect or by a change of the URL', async () => {
    const { path } = createRepository(code('first'));
    const [host, other] = [await serveOverHttp(path), await serveOverHttp(path)];
    host.instead = (request, response) =>
      response.writeHead(301, { location: new URL(request.url, other.url).href }).end();
    const project = await relay.createProject({ repo: host.url, repoToken: TOKEN });
    await relay.settled();
    expect((await healthOf(relay, project)).message).toContain('redirects');
    expect(other.requests).toEqual([]);

    await relay.ok('PATCH', `/v1/projects/${project.slug}`, { repo: other.url });
    await relay.settled();
    expect((await healthOf(relay, project)).message).toContain('wants a token');
    expect(other.requests.filter(({ password }) => password)).toEqual([]);
  });
});

test('a repository with SHA-256 hashes is cloned', async () => {
  const host = await serveOverHttp(createRepository(code('first'), '--object-format=sha256').path);
  const project = await relay.createProject({ repo: host.url, repoToken: TOKEN });
  await relay.settled();
  expect(await healthOf(relay, project)).toMatchObject({
    ok: true,
    message: expect.stringContaining('fetched'),
  });
});

test('a host that never answers holds up nothing, and is reported', async () => {
  const host = await serveOverHttp(scratchFolder());
  const hanging = [];
  host.instead = (request) => hanging.push(request);
  const own = await ownRelay(await ownDatabase(), { flags: ['--timings', 'fetchSilence=2s'] });
  const project = await own.createProject({ repo: host.url });
  expect((await own.get('/v1/stats')).pending).toBeGreaterThan(0);
  await project.send(failure('first'));
  expect(await textOf(own, project, 1)).toContain('>2 untrusted');
  expect((await healthOf(own, project)).message).toContain('no answer for 2 seconds');
});

test('a repository past the size is reported, and takes no room', async () => {
  const host = await serveOverHttp(createRepository({ 'video.bin': randomBytes(300_000) }).path);
  const project = await relay.createProject({ repo: host.url, repoToken: TOKEN });
  await relay.settled();
  expect(await healthOf(relay, project)).toMatchObject({
    ok: false,
    remedy: expect.stringContaining('--max-repo-size'),
  });
  expect(
    readdirSync(join(relay.database.data, 'mirrors')).filter((name) => name.startsWith(`${project.id}-`)),
  ).toEqual([]);
});

test.each([
  ['file:///srv/shop', 'starts with https://'],
  ['ext::true', 'starts with https://'],
  ['git://127.0.0.1/shop', 'starts with https://'],
  ['http://git.invalid/shop', 'in the clear'],
  ['ssh://-oBatchMode=yes/shop', 'URL to clone from'],
  ['ssh://git:hunter2@127.0.0.1/shop', 'no password'],
])('the URL %s is refused', async (repo, cause) => {
  const { status, text } = await relay.api('POST', '/v1/projects', { body: { slug: 'refused', repo } });
  expect([status, text.includes(cause), text.includes('hunter2')]).toEqual([400, true, false]);
});

test.skipIf(!postgresUrl)('each relay on PostgreSQL keeps a mirror of its own', async () => {
  const repo = createRepository(code('first'));
  const host = await serveOverHttp(repo.path);
  const database = await ownDatabase('postgres');
  const [one, other] = [
    await ownRelay(database),
    await ownRelay(database, { flags: ['--data', scratchFolder()] }),
  ];
  const project = await one.createProject({ repo: host.url, repoToken: TOKEN });
  await one.settled();
  const sha = repo.commit('Second', code('second'));
  await register(one, project, sha);
  expect(host.fetches).toBe(4);

  await one.stop();
  await other.attach(project).send(failure('second', sha));
  expect(await textOf(other, project, 1)).toContain(`suspect ${sha.slice(0, 7)}`);
  expect(await healthOf(other, project)).toMatchObject({ ok: true });
});
