// Every release has to open what each earlier one wrote. When this fails, mend the release and not the fixture.

import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { essenceSchema } from '../../../essence/index.ts';
import { createDatabase, onBothDatabases } from '../../support/database.ts';
import { errorEvent, newId } from '../../support/events.ts';
import { FIXTURES } from '../../support/paths.ts';
import { cli, startRelay } from '../../support/relay.ts';

const FORMATS = [1, 2, 3];
const fixture = (format, name) => join(FIXTURES, `format-${format}`, name);

const PAGES = {
  frames: 'return cart.lines.length;',
  event: 'The page went blank',
  changes: 'pool size set to 5',
  trace: 'POST /checkout',
  logs: 'cart came back empty',
};

/** What format 2 added: fixes, merges, tallies, shared stacks, vouching, and strict tokens of several projects. */
async function expectFormat2(relay, { strictToken }) {
  const read = (path) => relay.api('GET', `/v1/issues${path}`, { token: strictToken });
  expect((await read('/SHOP-2')).json.fix).toEqual({ release: 'shop@1.5.0', verdict: 'undeployed' });
  expect((await read('/API-2')).json).toMatchObject({ shortId: 'API-1', events: 2 });
  expect((await read('/API-1/essence')).text).not.toContain('zqxjv');
  expect((await read('/SHOP-1/essence')).text).toContain('cart has no lines');
  expect((await relay.get('/v1/issues?query=tenant:globex&project=shop')).total).toBe(1);
  const page = await relay.get(`/v1/issues/SHOP-1/frames?format=text&eventId=${'2'.repeat(32)}`);
  expect(page).toMatch(/cart='2'.*src\/serve.js:7/s);
}

async function expectServed(database, format) {
  const expected = JSON.parse(readFileSync(fixture(format, 'expected.json'), 'utf8'));
  const relay = await startRelay(database, { flags: ['--retention-days', '36500'] });
  onTestFinished(() => relay.stop());
  await relay.settled();
  const read = (path) => relay.api('GET', `/v1/issues${path}`, { token: expected.token });

  expect((await read('/SHOP-1')).json).toMatchObject({ events: 2, usersAffected: 2 });
  expect((await read('/SHOP-2')).json).toMatchObject({ events: 1, status: 'RESOLVED' });
  expect((await read('?query=cart')).json.issues).toMatchObject([{ shortId: 'SHOP-1' }]);
  expect(essenceSchema.parse((await read('/SHOP-1/essence')).json).exceptionType).toBe('TypeError');
  for (const [part, words] of Object.entries(PAGES))
    expect((await read(`/SHOP-1/${part}`)).text).toContain(words);
  expect((await read(`/SHOP-1/event?eventId=${'2'.repeat(32)}`)).status).toBe(200);
  if (format >= 2) await expectFormat2(relay, expected);

  // A fix that edits the line of an old bug, and fails, changes its version 1 hash.
  const edited = JSON.stringify(expected.event).replace('cart.lines.length', 'cart?.lines.length');
  await relay
    .attach(expected.project)
    .send({ ...JSON.parse(edited), event_id: newId(), release: 'next', timestamp: Date.now() / 1000 });
  expect((await read('/SHOP-1')).json.events).toBe(3);

  // The old key still sends, the old bug still groups, and a new one gets ids that were never used.
  await relay
    .attach(expected.project)
    .send({ ...expected.event, timestamp: Date.now() / 1000 }, errorEvent({ type: 'URIError' }));
  expect((await read('/SHOP-1')).json.events).toBe(4);
  expect(Number((await read('/SHOP-4')).json.issueId)).toBeGreaterThan(Number(expected.deletedIssueId));
}

it.each(FORMATS)('serves a database of format %i', async (format) => {
  const database = await createDatabase();
  onTestFinished(database.remove);
  copyFileSync(fixture(format, 'relay.db'), join(database.data, 'relay.db'));
  await expectServed(database, format);
});

it('exports a database of format 1', async () => {
  const [old, fresh] = [await createDatabase(), await createDatabase()];
  onTestFinished(() => Promise.all([old.remove(), fresh.remove()]));
  const file = join(old.data, 'export.jsonl.gz');
  copyFileSync(fixture(1, 'relay.db'), join(old.data, 'relay.db'));
  expect(await cli(['export', file, ...old.flags])).toMatchObject({ status: 0 });
  expect(await cli(['import', file, ...fresh.flags])).toMatchObject({ status: 0 });
  await expectServed(fresh, 1);
});

onBothDatabases('an export', (kind) => {
  it.each(FORMATS)('of format %i is imported and served', async (format) => {
    const database = await createDatabase(kind);
    onTestFinished(database.remove);
    expect(await cli(['import', fixture(format, 'export.jsonl.gz'), ...database.flags])).toMatchObject({
      status: 0,
    });
    await expectServed(database, format);
  });
});
