import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createDatabase } from '../../support/database.ts';
import { errorEvent } from '../../support/events.ts';
import { serve } from '../../support/http.ts';
import { postgresUrl } from '../../support/optional.ts';
import { ADMIN_TOKEN, cli, startRelay } from '../../support/relay.ts';

async function start(database, options) {
  const relay = await startRelay(database, { ...options, program: true });
  onTestFinished(() => relay.stop());
  return relay;
}

async function emptyDatabase(kind) {
  const database = await createDatabase(kind);
  onTestFinished(() => database.remove());
  return database;
}

const printed = ({ stdout, stderr }) => stdout + stderr;

describe('the first start', () => {
  const generated = { env: { ESSENCE_ADMIN_TOKEN: '' } };

  it('keeps the admin token in a private file, and prints only a token that reads', async () => {
    const database = await emptyDatabase();
    const relay = await start(database, generated);
    const file = join(database.data, 'admin-token');
    const admin = readFileSync(file, 'utf8').trim();
    const [, shown] = /Bearer (\w+)"/.exec(relay.output.stdout);

    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(printed(relay.output)).not.toContain(admin);
    expect((await relay.api('GET', '/v1/me', { token: admin })).json.scopes).toEqual(['admin']);
    expect((await relay.api('GET', '/v1/me', { token: shown })).json.scopes).toEqual(['read']);

    await relay.stop();
    const files = readdirSync(database.data).map((name) => join(database.data, name));
    const holding = (token) =>
      files.filter((path) => statSync(path).isFile() && readFileSync(path).includes(token));
    expect(holding(admin)).toEqual([file]);
    expect(holding(shown)).toEqual([]);
    expect(printed((await start(database, generated)).output)).not.toMatch(/esr_/);
  });
});

describe('the log', () => {
  it('holds no token, key or webhook secret, though requests and deliveries fail', async () => {
    const failing = await serve((request, response) => {
      if (request.url.startsWith('/hook')) response.destroy();
      else response.writeHead(500).end(`${request.url} ${JSON.stringify(request.headers)}`);
    });
    const { host } = new URL(failing.url);
    const upstream = { key: 'a1'.repeat(16), secret: 'b2'.repeat(16) };
    const relay = await start(await emptyDatabase(), { flags: ['--log-level', 'debug'] });
    const project = await relay.createProject({
      upstreamDsn: `http://${upstream.key}:${upstream.secret}@${host}/7`,
      webhookUrl: `http://${host}/hook/path-secret?token=query-secret`,
    });
    const token = await relay.createToken(['read']);

    await project.send(errorEvent());
    await project.post('not an envelope');
    await project.post('{}\n{"type":"event"}\nnot JSON');
    await relay.api('POST', '/api/7/envelope/?sentry_key=unknown-key', { token: null, body: {} });
    for (const tried of [token, 'unknown-token', project.publicKey])
      await relay.api('POST', '/v1/tokens', { token: tried, body: {} });
    await expect.poll(() => relay.output.stderr).toMatch(/"kind":"webhook"/);
    await expect.poll(() => relay.output.stderr).toMatch(/"kind":"(?!webhook)/);
    await relay.stop();

    const secrets = [ADMIN_TOKEN, token, 'unknown-token', 'unknown-key', 'path-secret', 'query-secret'];
    secrets.push(
      project.publicKey,
      project.webhookSecret.replace('whsec_', ''),
      upstream.key,
      upstream.secret,
    );
    expect(secrets.filter((secret) => printed(relay.output).includes(secret))).toEqual([]);
  });

  it.skipIf(!postgresUrl)("does not hold the database's password", async () => {
    const database = await emptyDatabase('postgres');
    const url = new URL(database.databaseUrl);
    url.password ||= 'database-password';
    const relay = await start({ flags: ['--data', database.data, '--database-url', url.href] });
    await relay.stop();
    expect(printed(relay.output)).not.toContain(url.password);
  });

  it.each([
    ['a database that hangs up', (host) => ['--database-url', `postgres://relay:hunter2@${host}/essence`]],
    ['a database of another kind', (host) => ['--database-url', `mysql://relay:hunter2@${host}/essence`]],
    [
      'a database address that is broken',
      () => ['--database-url', 'postgres://relay:hunter2@127.0.0.1:port/essence'],
    ],
    ['an upstream without a project', (host) => ['--upstream', `http://hunter2@${host}`]],
  ])('does not repeat the credentials of %s', async (_, flagsFor) => {
    const { server, url } = await serve(() => {});
    server.on('connection', (socket) => socket.destroy());
    const { flags } = await emptyDatabase();
    const result = await cli(['serve', '--port', '0', ...flags, ...flagsFor(new URL(url).host)]);
    expect(result.status).toBe(1);
    expect(result.stderr).toMatch(/^error: /m);
    expect(printed(result)).not.toContain('hunter2');
  });
});
