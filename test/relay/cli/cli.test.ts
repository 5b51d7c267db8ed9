import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createDatabase } from '../../support/database.ts';
import { errorEvent, newId } from '../../support/events.ts';
import { serve } from '../../support/http.ts';
import { ADMIN_TOKEN, cli, startRelay, useRelay } from '../../support/relay.ts';

const ONE_LINE = /^error: [^\n]+\n$/;

it("demo prints a real bug's essence with its failing line, and what it saved", async () => {
  const { status, stdout } = await cli(['demo']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/>\d+ untrusted ".*coupon\.percentOff/);
  const [raw, json, text] = stdout.match(/\d+(?= tokens, )/g).map(Number);
  expect(Math.max(json, text)).toBeLessThanOrEqual(Math.min(500, raw));
});

describe('serve', () => {
  async function folder() {
    const database = await createDatabase();
    onTestFinished(database.remove);
    return database;
  }

  it('keeps its DSN and its admin token across starts, and commands beside it need no token', async () => {
    const database = await folder();
    const dsns = [];
    for (let start = 0; start < 2; start++) {
      const relay = await startRelay(database, { env: { ESSENCE_ADMIN_TOKEN: '', ESSENCE_PUBLIC_URL: '' } });
      const { stdout } = await cli(['project', 'list', '--json'], {
        env: { ESSENCE_URL: relay.url, ESSENCE_DATA: database.data },
      });
      await relay.stop();
      const [{ dsn, publicKey }] = JSON.parse(stdout).projects;
      expect(relay.output.stdout).toContain(dsn);
      dsns.push(publicKey);
    }
    expect(dsns[1]).toBe(dsns[0]);
  });

  it("gives the project its upstream's key and id, so that an app changes only the host", async () => {
    const key = newId();
    const { url } = await serve(() => {});
    const relay = await startRelay(await folder(), {
      program: true,
      flags: ['--project', 'Shop', '--upstream', ` '${url.replace('//', `//${key}@`)}/4508123456789012'`],
    });
    await relay.stop();
    expect(relay.output.stdout).toContain(`${relay.url.replace('//', `//${key}@`)}/4508123456789012\n`);
  });

  it('says in one line what to do about a taken port, an unwritable folder or a bad flag', async () => {
    const { data } = await folder();
    writeFileSync(join(data, 'file'), '');
    const { port } = new URL((await serve(() => {})).url);
    const closed = await serve(() => {});
    closed.server.close();

    const cases = [
      [['--port', port], /already in use.*--port/],
      [['--data', join(data, 'file/inside')], /Cannot write.*--data/],
      [['--port', 'eighty'], /--port.*whole number/],
      [['--prot', '1'], /Did you mean --port/],
      [['--max-size', 'big'], /such as 500MiB/],
      [['--upstream', 'https://secret@sentry.example.com'], /^error: --upstream must be a DSN/],
      [['--repo', join(data, 'missing')], /--repo must be a folder/],
      [['--database-url', 'mysql://localhost/db'], /--database-url must look like/],
      [
        ['--database-url', closed.url.replace('http://', 'postgres://user:secret@')],
        /Cannot open PostgreSQL/,
      ],
    ];
    for (const [flags, advice] of cases) {
      const { status, stderr } = await cli(['serve', '--port', '0', '--data', data, ...flags]);
      expect(stderr).toMatch(ONE_LINE);
      expect(stderr).toMatch(advice);
      expect(stderr).not.toContain('secret');
      expect(status).not.toBe(0);
    }
  });
});

describe('beside a running relay', () => {
  const relay = useRelay();
  const run = (...args) => cli(args, { env: { ESSENCE_URL: relay.url, ESSENCE_TOKEN: ADMIN_TOKEN } });
  const json = async (...args) => JSON.parse((await run(...args, '--json')).stdout);

  it('administers projects and their keys', async () => {
    const { publicKey, dsn } = await json('project', 'create', 'billing', '--scrub', 'tax_id, iban');
    expect((await run('project', 'list')).stdout).toMatch(new RegExp(`^SLUG +DSN[^]*billing +${dsn}`));
    expect((await json('project', 'update', 'billing', '--keep-ips')).scrub).toMatchObject({
      fields: ['tax_id', 'iban'],
      keepIps: true,
    });

    const renewed = await json('project', 'add-key', 'billing');
    expect(renewed.publicKeys).toEqual([renewed.publicKey, publicKey]);
    expect((await json('project', 'revoke-key', 'billing', dsn)).publicKeys).toEqual([renewed.publicKey]);

    expect(await run('project', 'create', 'billing')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('exists'),
    });
    expect(await run('project', 'delete', 'billing')).toMatchObject({ status: 0 });
    expect(await run('project', 'update', 'billing')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('No such project'),
    });
  });

  it('administers tokens, and takes one that was pasted with quotes and spaces', async () => {
    const token = (await run('token', 'create', '--scope', 'read,triage', '--name', 'agent')).stdout.trim();
    expect(await run('issues', '--token', ` "${token}"\n`)).toMatchObject({ status: 0 });

    const { id } = (await json('token', 'list')).tokens.find(({ name }) => name === 'agent');
    await run('token', 'revoke', String(id));
    expect(await run('issues', '--token', token)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('unknown or revoked'),
    });
    expect((await run('issues', '--token', (await relay.createProject()).dsn)).stderr).toContain(
      'That is a DSN',
    );
  });

  it("reads and triages issues, and no escape sequence of an event's reaches the terminal", async () => {
    const project = await relay.createProject();
    await project.send(errorEvent({ value: 'red \u001b[31malert \u009b2J\u0007' }));
    const id = `${project.slug}-1`;

    const outputs = [
      await run('issues', 'alert'),
      await run('issues', '--json'),
      await run('essence', id),
      await run('essence', id, '--json'),
    ];
    for (const { stdout } of outputs) {
      expect(stdout).toContain(id.toUpperCase());
      expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
    }
    expect(JSON.parse(outputs[3].stdout)).toEqual(await project.essence());

    expect(await json('resolve', id, '--pr', '118')).toMatchObject({ status: 'RESOLVED', pr: '118' });
    expect((await run('issues', '--project', project.slug)).stdout).toBe('No issues match.\n');
    expect((await run('ignore', id)).stdout).toBe(`${id.toUpperCase()} is ignored.\n`);
  });

  it('exits with 1 when a command fails and with 2 when it is misused', async () => {
    const closed = await serve(() => {});
    closed.server.close();
    expect(await run('essence', '999999')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(ONE_LINE),
    });
    expect(await run('issues', '--url', closed.url)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('No relay answers'),
    });
    expect(await run('essence')).toMatchObject({ status: 2, stderr: expect.stringMatching(ONE_LINE) });
  });

  it('describes every operation of /v1 in /openapi.json', async () => {
    const { paths } = (await relay.api('GET', '/openapi.json', { token: null })).json;
    expect(paths['/v1/issues/{id}/essence'].get.parameters.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['id', 'format']),
    );
    for (const operation of Object.values(paths).flatMap(Object.values))
      expect(operation.summary).toBeTruthy();
  });
});
