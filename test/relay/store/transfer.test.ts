import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { sql } from 'kysely';
import { describe, expect, it, onTestFinished } from 'vitest';
import { MiB } from '../../../src/settings.ts';
import { releaseSchema } from '../../../src/store/catalog.ts';
import { setUpStore } from '../../../src/store/setup.ts';
import { exportData } from '../../../src/transfer/export.ts';
import { createDatabase, onBothDatabases } from '../../support/database.ts';
import { envelopeOf, errorEvent } from '../../support/events.ts';
import { postgresUrl } from '../../support/optional.ts';
import { FIXTURES } from '../../support/paths.ts';
import { ADMIN_TOKEN, CLI, childEnv, cli, run, startRelay } from '../../support/relay.ts';

const SAMPLE = readFileSync(join(FIXTURES, 'format-1/export.jsonl.gz'));

async function fresh(kind) {
  const database = await createDatabase(kind);
  onTestFinished(database.remove);
  return { ...database, file: join(database.data, 'export.jsonl.gz') };
}

async function withStore(database, work) {
  const store = await setUpStore(database);
  return work(store).finally(store.close);
}

/** Asked of the database itself, and not of the code under test. */
async function tablesOf(db) {
  return (await db.introspection.getTables()).filter(
    ({ name }) => !['migrations', 'heartbeat'].includes(name),
  );
}

const contentsOf = (database) =>
  withStore(database, async ({ db }) => {
    const contents = {};
    for (const { name } of await tablesOf(db)) {
      const rows = await db.selectFrom(name).selectAll().execute();
      const shown = (value) =>
        value instanceof Uint8Array ? { hex: Buffer.from(value).toString('hex') } : value;
      contents[name] = rows
        .map((row) => JSON.stringify(Object.entries(row).map(([key, value]) => [key, shown(value)])))
        .sort();
    }
    return contents;
  });

/** Puts a row of awkward values in every table, those of later migrations too. All numbers are 7, so references hold. */
const fillEveryTable = (database) =>
  withStore(database, async ({ db }) => {
    const tables = await tablesOf(db);
    const values = {
      text: 'Ünï "😀"\n\u2028\\',
      blob: Buffer.from([0, 10, 255]),
      bytea: Buffer.from([0, 10, 255]),
    };
    for (const { name } of (await releaseSchema()).tables) {
      const { columns } = tables.find((table) => table.name === name);
      const row = columns.map((column) => [column.name, values[column.dataType.toLowerCase()] ?? 7]);
      await db.insertInto(name).values(Object.fromEntries(row)).execute();
    }
  });

async function move(from, to) {
  const exported = await cli(['export', from.file, ...from.flags]);
  expect(exported.status, exported.stderr).toBe(0);
  const imported = await cli(['import', from.file, ...to.flags]);
  expect(imported.status, imported.stderr).toBe(0);
  return { exported, imported };
}

const edited = (edit) =>
  gzipSync(`${edit(gunzipSync(SAMPLE).toString().trimEnd().split('\n')).join('\n')}\n`);
const withHeader = (fields) =>
  edited(([first, ...rest]) => [JSON.stringify({ ...JSON.parse(first), ...fields }), ...rest]);

function expectRefusal({ status, stderr }, words) {
  expect(status).toBe(1);
  expect(stderr.trimEnd().split('\n').at(-1)).toMatch(words);
  expect(stderr).not.toMatch(/^\s+at /m);
}

describe.skipIf(!postgresUrl)('between the databases', () => {
  it('carries every table and every used id from SQLite to PostgreSQL and back', async () => {
    const [first, second, third] = [await fresh('sqlite'), await fresh('postgres'), await fresh('sqlite')];
    await fillEveryTable(first);
    const envelope = { project_id: 7, received_at: 2 ** 52, encoding: 'gzip', size: 0, client: '' };
    await withStore(first, async ({ db }) => {
      for (const bytes of [0, 20_000, MiB])
        await db
          .insertInto('inbox')
          .values({ ...envelope, body: randomBytes(bytes) })
          .execute();
      await db
        .insertInto('inbox')
        .values({ ...envelope, id: 500, body: randomBytes(1) })
        .execute();
      await db.deleteFrom('inbox').where('id', '=', 500).execute();
    });
    const original = await contentsOf(first);
    for (const [table, rows] of Object.entries(original)) expect(rows, table).not.toEqual([]);

    const nextId = (database) =>
      withStore(database, async ({ db }) => {
        const added = db.insertInto('inbox').values({ ...envelope, body: randomBytes(1) });
        const { id } = await added.returning('id').executeTakeFirst();
        await db.deleteFrom('inbox').where('id', '=', id).execute();
        return id;
      });
    await move(first, second);
    expect(await contentsOf(second)).toEqual(original);
    expect(await nextId(second)).toBe(501);
    await move(second, third);
    expect(await contentsOf(third)).toEqual(original);
    expect(await nextId(third)).toBe(502);
  });
});

onBothDatabases('export and import', (kind) => {
  it('takes one snapshot of a running relay, whatever is written meanwhile', async () => {
    const [source, target] = [await fresh(kind), await fresh(kind)];
    const relay = await startRelay(source, { program: true });
    onTestFinished(() => relay.stop());
    const project = await relay.createProject();
    await project.send(errorEvent(), errorEvent());
    const before = await project.essence();

    // The export's thread stands still at its first row while another process sends an event and sees it stored.
    const sendAndWait = `
      await fetch('${relay.url}/api/${project.id}/envelope/?sentry_key=${project.publicKey}', { method: 'POST', body: process.argv[1] });
      const ask = () => fetch('${relay.url}/v1/stats', { headers: { authorization: 'Bearer ${ADMIN_TOKEN}' } });
      while ((await (await ask()).json()).pending > 0);`;
    let sent = false;
    await exportData(source, source.file, () => {
      const envelope = envelopeOf({}, ['event', errorEvent()]).toString();
      if (!sent)
        execFileSync(process.execPath, ['--input-type=module', '-e', sendAndWait, envelope], {
          env: childEnv(),
        });
      sent = true;
    });
    expect(await project.issues()).toMatchObject([{ events: 3 }]);

    expect(await cli(['import', source.file, ...target.flags])).toMatchObject({ status: 0 });
    expect((await contentsOf(target)).events).toHaveLength(2);
    const copy = await startRelay(target);
    onTestFinished(() => copy.stop());
    expect(await copy.attach(project).issues()).toMatchObject([{ events: 2 }]);
    expect(await copy.attach(project).essence()).toEqual(before);
  });

  it('streams more than its heap can hold, shows progress, and keeps the file to its owner', async () => {
    const [source, target] = [await fresh(kind), await fresh(kind)];
    const envelope = { project_id: 1, received_at: 0, encoding: 'identity', size: 0, client: '' };
    const body = Buffer.alloc(MiB / 4, 'envelope');
    await withStore(source, async ({ db }) => {
      for (let part = 0; part < 10; part++)
        await db
          .insertInto('inbox')
          .values(Array(40).fill({ ...envelope, body }))
          .execute();
    });
    writeFileSync(source.file, 'an older export', { mode: 0o644 });

    const inSmallHeap = (...args) => run(process.execPath, ['--max-old-space-size=64', CLI, ...args]);
    const progress = expect.stringMatching(/^inbox +400$/m);
    expect(await inSmallHeap('export', source.file, ...source.flags)).toEqual({
      status: 0,
      stdout: `Exported 400 rows to ${source.file}.\n`,
      stderr: progress,
    });
    expect(statSync(source.file).mode & 0o777).toBe(0o600);
    expect(await inSmallHeap('import', source.file, ...target.flags)).toMatchObject({
      status: 0,
      stderr: progress,
    });
    const total = sql`select sum(length(body)) as bytes from inbox`;
    expect((await withStore(target, ({ db }) => total.execute(db))).rows[0].bytes).toBe(100 * MiB);
  });

  it('imports all or nothing, and never over data', async () => {
    const target = await fresh(kind);
    const importing = (bytes) => {
      writeFileSync(target.file, bytes);
      return cli(['import', target.file, ...target.flags]);
    };
    const empty = await contentsOf(target);

    expectRefusal(await importing(edited((lines) => lines.slice(0, -1))), /cut short or damaged/);
    expectRefusal(
      await importing(edited((lines) => lines.toSpliced(-1, 0, lines.at(-2)))),
      /nothing was imported/,
    );
    expect(await contentsOf(target)).toEqual(empty);

    expect(await importing(SAMPLE)).toMatchObject({ status: 0 });
    const imported = await contentsOf(target);
    expectRefusal(await importing(SAMPLE), /already has data\. Pass a new/);
    expect(await contentsOf(target)).toEqual(imported);
  });

  it('exports neither a place without data nor a newer database, and leaves no file', async () => {
    const source = await fresh(kind);
    const exporting = () => cli(['export', source.file, ...source.flags]);
    expectRefusal(await exporting(), /No relay has kept data in/);
    expect(readdirSync(source.data)).toEqual([]);

    await withStore(source, ({ db }) => db.insertInto('migrations').values({ name: '999-later' }).execute());
    expectRefusal(await exporting(), /newer release/);
    expect(readdirSync(source.data).filter((name) => name.startsWith('export'))).toEqual([]);
  });
});

it.each([
  ['cut in half', SAMPLE.subarray(0, SAMPLE.length >> 1), /cut short/],
  ['without its checksum', SAMPLE.subarray(0, -4), /cut short/],
  ['without one of its rows', edited((lines) => lines.toSpliced(-2, 1)), /cut short or damaged/],
  [
    'that names a table which holds no data',
    edited((lines) => lines.toSpliced(-1, 0, '{"table":"migrations","columns":["name"]}')),
    /damaged/,
  ],
  ['of plain text', 'hello', /is not an export/],
  ["of another program's JSON", gzipSync('{"hello":1}\n'), /is not an export/],
  ['of a newer format', withHeader({ version: 2, migrations: null }), /newer release/],
  ['made under a later migration', withHeader({ migrations: ['001-initial', '999-later'] }), /newer release/],
])('refuses a file %s', async (_, bytes, words) => {
  const target = await fresh('sqlite');
  writeFileSync(target.file, bytes);
  expectRefusal(await cli(['import', target.file, ...target.flags]), words);
  expect((await contentsOf(target)).projects).toEqual([]);
});

it('says which path is wrong', async () => {
  const { data, flags } = await fresh('sqlite');
  expectRefusal(await cli(['import', join(data, 'missing'), ...flags]), /Cannot read .*missing \(ENOENT\)/);
  expect(existsSync(join(data, 'relay.db'))).toBe(false);

  await fillEveryTable({ data });
  expectRefusal(
    await cli(['export', join(data, 'missing/file'), ...flags]),
    /Cannot write .*file \(ENOENT\)/,
  );
  expectRefusal(await cli(['export', join(data, 'relay.db'), ...flags]), /cannot be replaced/);
  expectRefusal(await cli(['export', data, ...flags]), /cannot be replaced/);
});
