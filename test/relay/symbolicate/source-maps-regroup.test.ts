import { expect, it, onTestFinished } from 'vitest';
import { openStore } from '../../../src/store/store.ts';
import { createDatabase, onBothDatabases } from '../../support/database.ts';
import { envelopeOf } from '../../support/events.ts';
import { serve } from '../../support/http.ts';
import { startRelay, useRelay } from '../../support/relay.ts';
import { buildApp, bundleOf, SHOP, upload, uploadBundle } from '../../support/uploads.ts';

const HOUR = 3600;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const items = (events) => events.map((event) => ['event', event]);
/** Both of the shop's bugs look alike while they are minified. */
const alike = (app, { heavy, ...fields } = {}) => {
  const event = app.event({ globals: { heavy }, ...fields });
  for (const frame of event.exception.values[0].stacktrace.frames) frame.function = '?';
  return event;
};

onBothDatabases('maps that come after their errors', (database) => {
  const relay = useRelay(database);
  const detail = (id) => relay.get(`/v1/issues/${id}`);

  it('split a minified issue into its bugs, and give its id and status to the largest', async () => {
    const [project, app] = [await relay.createProject(), buildApp(SHOP)];
    const now = Math.floor(Date.now() / 1000);
    const light = times(3, (n) => alike(app, { user: { id: `u${n}` }, timestamp: now - 5 * HOUR + n }));
    const heavy = times(250, (n) =>
      alike(app, {
        heavy: true,
        user: { id: `u${n % 7}` },
        environment: 'staging',
        timestamp: now - (n % 2) * HOUR,
      }),
    );
    await project.sendItems(...items([...light, ...heavy]));
    const [twin, ...others] = await project.issues();
    expect(others).toEqual([]);
    await relay.ok('PATCH', `/v1/issues/${twin.issueId}`, {
      status: 'RESOLVED',
      pr: 'https://example.com/pr/7',
    });

    await upload(relay, project, app.files, { version: '1' });
    const [largest, smaller, ...rest] = await project.issues('status=ALL&sort=events');
    expect(rest).toEqual([]);
    expect(await detail(largest.issueId)).toMatchObject({
      events: 250,
      usersAffected: 7,
      status: 'RESOLVED',
      pr: 'https://example.com/pr/7',
    });
    expect(smaller).toMatchObject({ events: 3, usersAffected: 3, status: 'NEW' });
    expect(
      [largest, smaller].map(({ firstSeen, lastSeen }) =>
        [firstSeen, lastSeen].map((at) => Date.parse(at) / 1000),
      ),
    ).toEqual([
      [now - HOUR, now],
      [now - 5 * HOUR, now - 5 * HOUR + 2],
    ]);
    for (const id of [twin.issueId, twin.shortId]) expect((await detail(id)).issueId).toBe(largest.issueId);
    expect((await detail(largest.issueId)).hourly.map(({ events }) => events)).toEqual([125, 125]);
    expect(await project.issues('status=ALL&environment=staging')).toMatchObject([
      { issueId: largest.issueId },
    ]);
  });

  it('keep one bug one issue across builds, without announcing it again', async () => {
    const heard = [];
    const hook = await serve((_, response, body) => response.end(void heard.push(JSON.parse(body).type)));
    const project = await relay.createProject({ webhookUrl: hook.url });
    const first = buildApp(SHOP, { name: 'first.js' });
    const second = buildApp(
      { ...SHOP, 'src/cart.ts': `// Moved down.\n${SHOP['src/cart.ts']}` },
      { name: 'second.js' },
    );
    await project.send(first.event());
    await upload(relay, project, first.files, { version: '1' });
    const [issue] = await project.issues();
    await expect.poll(async () => (await relay.get('/v1/stats')).webhookPending).toBe(0);
    expect(heard).toEqual(['issue.new']);

    await relay.ok('PATCH', `/v1/issues/${issue.issueId}`, { status: 'IGNORED' });
    await project.send(second.event({ release: '2' }));
    await upload(relay, project, second.files, { version: '2' });
    expect(await project.issues('status=ALL')).toMatchObject([
      { issueId: issue.issueId, events: 2, status: 'IGNORED' },
    ]);
  });

  it('leave the events of a build without maps where they are, counted anew', async () => {
    const [project, app] = [await relay.createProject(), buildApp(SHOP)];
    const sent = [
      ['1', 'a'],
      ['2', 'a'],
      ['1', 'b'],
      ['2', 'c'],
      ['1', 'c'],
    ];
    await project.send(...sent.map(([release, id]) => app.event({ release, user: { id } })));
    const [twin] = await project.issues();

    await upload(relay, project, app.files, { version: '1' });
    expect(await project.issues('release=1')).toMatchObject([{ events: 3, usersAffected: 3 }]);
    expect(await project.issues('release=2')).toMatchObject([
      { issueId: twin.issueId, events: 2, usersAffected: 2 },
    ]);
    expect((await relay.get(`/v1/issues/${twin.issueId}/essence`)).release.version).toBe('2');

    await upload(relay, project, app.files, { version: '2' });
    expect(await project.issues()).toMatchObject([{ events: 5, usersAffected: 3 }]);
  });

  it('keep the id of an issue whose grouping does not change', async () => {
    const [project, app] = [await relay.createProject(), buildApp(SHOP)];
    const events = times(2, () => app.event({ fingerprint: ['cart'] }));
    await project.send(...events);
    const { issueId } = await project.essence();
    await upload(relay, project, app.files, { version: '1' });

    expect(await project.issues()).toMatchObject([{ issueId, events: 2 }]);
    expect((await project.essence()).frames[0]).toMatchObject({ file: 'src/cart.ts', function: 'total' });
    const other = await relay.get(`/v1/issues/${issueId}/frames?eventId=${events[1].event_id}`);
    expect(JSON.stringify(other)).toContain('cart.lines.length');
  });

  it.each([2, 3])('keep the counts of %i expired events of 3, and the pin', async (expired) => {
    const [project, app] = [await relay.createProject(), buildApp(SHOP)];
    const events = times(3, (n) =>
      app.event({ user: { id: `u${n}` }, timestamp: Date.now() / 1000 - (3 - n) * HOUR }),
    );
    await project.send(...events);
    const [{ firstSeen, lastSeen }] = await project.issues();
    const ids = events.slice(0, expired).map(({ event_id }) => event_id);
    const store = await openStore(relay.database);
    onTestFinished(() => store.close());
    await store.db.deleteFrom('events').where('event_id', 'in', ids).execute();

    await upload(relay, project, app.files, { version: '1' });
    const { issueId, frames } = await project.essence();
    expect(frames[0].file).toBe('src/cart.ts');
    const issue = await detail(issueId);
    expect(issue).toMatchObject({ events: 3, usersAffected: 3, firstSeen, lastSeen });
    expect(issue.hourly.map(({ events }) => events)).toEqual([1, 1, 1]);
    expect(await store.db.selectFrom('events').select('at').where('event_id', 'in', ids).execute()).toEqual(
      [],
    );
  });

  it('do not let an event with an earlier date take the pin', async () => {
    const [project, app] = [await relay.createProject(), buildApp(SHOP)];
    await project.send(
      app.event({ transaction: 'real' }),
      app.event({ transaction: 'forged', timestamp: Date.now() / 1000 - HOUR }),
    );
    await upload(relay, project, app.files, { version: '1' });
    const { issueId } = await project.essence();
    expect(JSON.stringify(await relay.get(`/v1/issues/${issueId}/event`))).toMatch(/\breal\b/);
  });

  it('leave no minified twin when they land among arriving events', async () => {
    const [project, app] = [await relay.createProject(), buildApp(SHOP)];
    // Only PostgreSQL can be shared, and there the upload goes to another relay.
    const other = database === 'postgres' ? await startRelay(relay.database) : relay;
    if (other !== relay) onTestFinished(() => other.stop());
    const { event_id: _, ...event } = app.event();

    let [sent, landed] = [0, false];
    const uploading = uploadBundle(other, project, bundleOf(app.files), { version: '1' }).finally(() => {
      landed = true;
    });
    for (; !landed && sent < 1000; sent += 10)
      await project.post(envelopeOf({}, ...items(times(10, () => event))));
    expect((await uploading).state).toBe('ok');
    await relay.settled();
    expect(await project.issues()).toMatchObject([
      { events: sent, culprit: expect.stringContaining('src/cart.ts') },
    ]);
  });

  it('finish regrouping after a crash', async () => {
    const own = await createDatabase(database);
    let current = await startRelay(own, { program: true });
    onTestFinished(async () => {
      await current.stop();
      await own.remove();
    });
    const [project, app] = [await current.createProject(), buildApp(SHOP)];
    const { event_id: _, ...event } = app.event();
    await project.sendItems(...items(times(1000, (n) => ({ ...event, user: { id: `u${n % 300}` } }))));

    await uploadBundle(current, project, bundleOf(app.files), { version: '1' });
    const begun = async () => (await project.issues()).some(({ culprit }) => culprit.includes('src/cart.ts'));
    await expect.poll(begun, { interval: 1 }).toBe(true);
    await current.stop('SIGKILL');

    current = await startRelay(own);
    await current.settled();
    expect(await current.attach(project).issues()).toMatchObject([{ events: 1000, usersAffected: 300 }]);
  });
});
