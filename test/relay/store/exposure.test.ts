// What it takes to put a relay on a public address.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createDatabase } from '../../support/database.ts';
import { envelopeOf, errorEvent, newId } from '../../support/events.ts';
import { nginx, postgresBin } from '../../support/optional.ts';
import { ROOT } from '../../support/paths.ts';
import { freePort, startPostgres } from '../../support/postgres-server.ts';
import { ADMIN_TOKEN, cli, startRelay, useRelay } from '../../support/relay.ts';
import { bundleOf, folderOf, ORGANIZATION, sha1, uploadBundle } from '../../support/uploads.ts';

const anError = () => ({ method: 'POST', body: envelopeOf({}, ['event', errorEvent()]) });
const asAdmin = { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } };
const statusOf = async (url, init) => (await fetch(url, init)).status;

async function started(flags, database) {
  const own = database ?? (await createDatabase());
  const relay = await startRelay(own, { flags });
  onTestFinished(async () => {
    await relay.stop();
    if (!database) await own.remove();
  });
  return relay;
}

describe('a relay with an ingest port', () => {
  const relay = useRelay('sqlite', { flags: ['--ingest-port', '0'] });
  const claim = (key) => ({ upstreamDsn: `http://${key}@127.0.0.1:${new URL(relay.url).port}/nowhere/7` });
  const sendWith = (key) =>
    statusOf(`${relay.url}/api/1/envelope/?sentry_key=${key}`, { method: 'POST', body: '{}' });

  it('has it in its DSNs, and serves there only what SDKs call', async () => {
    const project = await relay.createProject();
    const { origin } = new URL(project.dsn);
    expect(origin).not.toBe(relay.url);
    expect(await statusOf(`${origin}/api/1/envelope/?sentry_key=${project.publicKey}`, anError())).toBe(200);
    expect(await statusOf(`${origin}/readyz`)).toBe(200);
    for (const path of [
      '/',
      '/v1/issues',
      '/mcp',
      '/metrics',
      '/openapi.json',
      `${ORGANIZATION}/chunk-upload/`,
    ])
      expect([path, await statusOf(origin + path, asAdmin)]).toEqual([path, 404]);
    await relay.settled();
    expect(await project.issues()).toHaveLength(1);
  });

  it('names the flag when that port is taken', async () => {
    const { stderr } = await cli([
      'serve',
      '--port',
      '0',
      '--ingest-port',
      new URL(relay.url).port,
      '--data',
      folderOf(),
    ]);
    expect(stderr).toMatch(/already in use.*--ingest-port/);
  });

  it('lets no project take a revoked key', async () => {
    const [project, other] = [await relay.createProject(), await relay.createProject()];
    await relay.ok('POST', `/v1/projects/${project.slug}/keys`);
    await relay.ok('DELETE', `/v1/projects/${project.slug}/keys/${project.publicKey}`);
    await relay.ok('PATCH', `/v1/projects/${other.slug}`, claim(project.publicKey));
    await relay.ok('DELETE', `/v1/projects/${other.slug}`);
    await relay.createProject(claim(project.publicKey));
    expect(await sendWith(project.publicKey)).toBe(403);
  });

  it("lets only a new project take a deleted one's key", async () => {
    const key = newId();
    const [project, other] = [await relay.createProject(claim(key)), await relay.createProject()];
    await relay.ok('DELETE', `/v1/projects/${project.slug}`);
    await relay.ok('PATCH', `/v1/projects/${other.slug}`, claim(key));
    expect(await sendWith(key)).toBe(403);
    await relay.ok('PATCH', `/v1/projects/${other.slug}`, { upstreamDsn: null });
    expect((await relay.createProject(claim(key))).publicKey).toBe(key);
  });

  it('has each counter from the start, and none falls when a project is deleted', async () => {
    const counters = async () => (await relay.get('/metrics')).match(/^essence_\w+_total.*/gm);
    expect(await counters()).toEqual(
      expect.arrayContaining([
        'essence_envelopes_refused_total{reason="unavailable"} 0',
        'essence_items_total{type="log"} 0',
        'essence_dropped_total{reason="outbox_full"} 0',
        'essence_forwarded_total{kind="webhook"} 0',
      ]),
    );
    const project = await relay.createProject();
    await project.send(errorEvent());
    const before = await counters();
    await relay.ok('DELETE', `/v1/projects/${project.slug}`);
    expect(await counters()).toEqual(before);
  });

  it('keeps no chunk of an upload once it is assembled', async () => {
    const [project, other] = [await relay.createProject(), await relay.createProject()];
    const bundle = bundleOf({ '~/app.js': 'run()' });
    await uploadBundle(relay, project, bundle);
    const assemble = ({ slug }) =>
      relay.ok('POST', `${ORGANIZATION}/artifactbundle/assemble/`, {
        checksum: sha1(bundle),
        chunks: [sha1(bundle)],
        projects: [slug],
      });
    expect(await assemble(project)).toMatchObject({ state: 'ok' });
    expect(await assemble(other)).toMatchObject({ missingChunks: [sha1(bundle)] });
  });
});

it('a public URL with a path works whether or not the proxy takes the path off', async () => {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const relay = await started(['--port', String(port), '--public-url', `${origin}/errors`]);
  const { publicKey, dsn } = await relay.get('/v1/projects/default');
  expect(dsn).toBe(`http://${publicKey}@127.0.0.1:${port}/errors/1`);
  for (const base of [origin, `${origin}/errors`]) {
    expect(await statusOf(`${base}/api/1/envelope/?sentry_key=${publicKey}`, anError())).toBe(200);
    const page = await fetch(base);
    expect([page.status, new URL(page.url).pathname]).toEqual([200, '/errors/sign-in']);
    const { url } = await (await fetch(`${base}${ORGANIZATION}/chunk-upload/`, asAdmin)).json();
    expect(url).toContain(`${origin}/errors/api/0/`);
  }
  expect(await statusOf(`${origin}/errorsv1/issues`, asAdmin)).toBe(404);
});

it.skipIf(!postgresBin)(
  'sslmode=require encrypts without checking the certificate, as it does for psql',
  async () => {
    const server = await startPostgres({ tls: true });
    onTestFinished(server.remove);
    const { databaseUrl } = await server.createDatabase();
    const flagsFor = (mode) => ({
      flags: ['--data', folderOf(), '--database-url', `${databaseUrl}?sslmode=${mode}`],
    });
    await expect(startRelay(flagsFor('verify-full'))).rejects.toThrow(/self.signed certificate/);

    const relay = await started([], flagsFor('require'));
    const ours =
      "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) where application_name = 'essence-relay'";
    expect(await server.query(ours)).toEqual([{ ssl: true }]);
    expect(relay.output.stderr).toBe('');
  },
);

it.skipIf(!nginx)(
  "the docs' nginx configuration loses no event while the relays restart in turn",
  async () => {
    const database = await createDatabase();
    onTestFinished(database.remove);
    const [front, ...ports] = [await freePort(), await freePort(), await freePort()].map(String);
    const relays = [];
    for (const port of ports) relays.push(await started(['--port', port], database));

    const [, snippet] = /```nginx\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/operations.md'), 'utf8'));
    const site = snippet
      .replace('10.0.0.1:8787', `127.0.0.1:${ports[0]}`)
      .replace('10.0.0.2:8787', `127.0.0.1:${ports[1]}`)
      .replace('443 ssl', `127.0.0.1:${front}`)
      .replace(/ssl_certificate.*/g, '');
    const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
      (name) => `${name}_temp_path ${name};`,
    );
    const folder = folderOf({
      'nginx.conf': `daemon off; master_process off; pid pid; events {} http { access_log off; ${temporary.join('')} ${site} }`,
    });
    const proxy = spawn(nginx, ['-p', folder, '-c', 'nginx.conf', '-e', 'error.log']);
    onTestFinished(() => proxy.kill() && once(proxy, 'exit'));
    const origin = `http://127.0.0.1:${front}`;
    await expect.poll(() => statusOf(`${origin}/v1/issues`, asAdmin)).toBe(200);

    const project = await relays[0].createProject();
    const statuses = [];
    let restarted = false;
    const senders = [1, 2, 3].map(async () => {
      while (!restarted && statuses.length < 20_000)
        statuses.push(await statusOf(`${origin}/api/1/envelope/?sentry_key=${project.publicKey}`, anError()));
    });
    for (const [index, port] of ports.entries()) {
      await relays[index].stop();
      relays[index] = await started(['--port', port], database);
    }
    restarted = true;
    await Promise.all(senders);

    await relays[0].settled();
    expect(new Set(statuses)).toEqual(new Set([200]));
    expect(await project.issues()).toMatchObject([{ events: statuses.length }]);
  },
);
