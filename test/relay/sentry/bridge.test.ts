import { randomUUID } from 'node:crypto';
import { describe, expect, it, onTestFinished } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent, newId } from '../../support/events.ts';
import { serve } from '../../support/http.ts';
import { connectMcp } from '../../support/mcp.ts';
import { ADMIN_TOKEN, cli, useRelay } from '../../support/relay.ts';
import { mockSentry } from '../../support/sentry.ts';
import { buildApp, bundleOf, SHOP } from '../../support/uploads.ts';

const DAY = 86_400_000;

onBothDatabases('the bridge to Sentry', (kind) => {
  const relay = useRelay(kind, { env: { ESSENCE_TIMINGS: 'retry=200ms,sentryPoll=300ms' } });
  const command = (...args) => cli([...args, '--url', relay.url, '--token', ADMIN_TOKEN]);
  const stateOf = async ({ slug }) =>
    (await relay.get('/v1/stats')).sentry.find(({ project }) => project === slug);

  async function bridged(sentry, fields, settings) {
    const project = await relay.createProject({ ...sentry.settings(fields), ...settings });
    onTestFinished(() => relay.ok('DELETE', `/v1/projects/${project.slug}`));
    const all = () => project.issues('status=ALL');
    const issue = async (type) => (await all()).find(({ title }) => title.startsWith(type));
    return {
      ...project,
      all,
      issue,
      status: async (type) => (await issue(type)).status,
      decide: async (type, status, release, fields) =>
        relay.ok('PATCH', `/v1/issues/${(await issue(type)).issueId}`, { status, release, ...fields }),
      linked: (count) => expect.poll(async () => (await stateOf(project)).linked).toBe(count),
    };
  }

  /** Resolves when a poll has begun and ended since now. */
  async function polled(sentry) {
    const polls = () => sentry.requests.filter(({ query }) => query.has('group')).length;
    const before = polls();
    await expect.poll(polls).toBeGreaterThan(before + 1);
  }

  it("opens an issue by Sentry's URL or short id, never one of its own with that name, and links back", async () => {
    const slug = `shop${kind}`;
    const sentry = await mockSentry({ prefix: slug.toUpperCase() });
    const old = sentry.add(errorEvent({ type: 'OldError' }));
    const project = await bridged(sentry, {}, { slug });
    await project.send(errorEvent({ type: 'TypeError' }));
    await project.linked(1);
    await project.send(errorEvent({ type: 'RangeError' }));
    await project.linked(2);

    const [theirs, ours] = [sentry.issue('TypeError'), await project.issue('TypeError')];
    expect([theirs.shortId, ours.shortId]).toEqual([
      `${slug}-2`.toUpperCase(),
      `RELAY-${slug}-1`.toUpperCase(),
    ]);
    const { client } = await connectMcp(relay);
    for (const name of [theirs.shortId, `${theirs.permalink}?project=42`, ours.shortId]) {
      const { content } = await client.callTool({ name: 'issue_essence', arguments: { issueId: name } });
      expect(JSON.parse(content[0].text).issueId, name).toBe(ours.issueId);
      expect(await project.issues(`query=${encodeURIComponent(name)}`), name).toMatchObject([
        { issueId: ours.issueId },
      ]);
    }
    for (const name of [old.shortId, `${sentry.url}/issues/${ours.issueId}/`]) {
      const { status, json } = await relay.api('GET', `/v1/issues/${encodeURIComponent(name)}`);
      expect([status, json.error.message], name).toEqual([404, expect.stringContaining('in Sentry')]);
      expect(await relay.get(`/v1/issues?query=${encodeURIComponent(name)}`)).toMatchObject({
        issues: [],
        notice: json.error.message,
      });
    }
    const outsider = await relay.createToken(['read'], (await relay.createProject()).slug);
    expect((await relay.api('GET', `/v1/issues/${theirs.shortId}`, { token: outsider })).status).toBe(404);

    const signedIn = await fetch(`${relay.url}/sign-in`, {
      method: 'POST',
      redirect: 'manual',
      headers: { origin: relay.url },
      body: new URLSearchParams({ token: ADMIN_TOKEN }),
    });
    const headers = { cookie: signedIn.headers.getSetCookie()[0].split(';')[0] };
    expect(await (await fetch(`${relay.url}/issues/${theirs.shortId}`, { headers })).text()).toContain(
      `href="${theirs.permalink}"`,
    );
  });

  it('trusts only a direct hit', async () => {
    const sentry = await mockSentry();
    const event_id = newId();
    sentry.add(errorEvent({ value: `see ${event_id}` }));
    const project = await bridged(sentry, { url: sentry.url, project: 42 }, { upstreamDsn: null });
    await project.send(errorEvent({ event_id }));
    await expect
      .poll(() => sentry.requests.filter(({ query }) => query.get('query') === event_id).length)
      .toBeGreaterThan(1);
    expect((await stateOf(project)).linked).toBe(0);
  });

  it('passes decisions both ways without echoes, and follows a merge', async () => {
    const sentry = await mockSentry();
    const project = await bridged(sentry, { syncStatus: true });
    await project.send(errorEvent({ type: 'TypeError' }), errorEvent({ type: 'RangeError' }));
    await project.linked(2);

    sentry.releases.push('2.0.0');
    await project.decide('TypeError', 'RESOLVED', '2.0.0');
    sentry.issue('RangeError').status = 'ignored';
    await expect.poll(() => project.status('RangeError')).toBe('IGNORED');
    await expect.poll(() => sentry.issue('TypeError').status).toBe('resolved');
    sentry.issue('TypeError').status = 'unresolved';
    await expect.poll(() => project.status('TypeError')).toBe('ONGOING');
    await polled(sentry);
    expect(sentry.puts()).toEqual([
      [sentry.issue('TypeError').id, { status: 'resolved', statusDetails: { inRelease: '2.0.0' } }],
    ]);

    sentry.issue('TypeError').mergedInto = sentry.add(errorEvent({ type: 'Survivor' }), {
      status: 'resolved',
    }).id;
    await expect.poll(() => project.status('TypeError')).toBe('RESOLVED');
  });

  it("closes one of Sentry's issues only when all of ours in it are closed, and one of ours likewise", async () => {
    const sentry = await mockSentry({ groupOf: ({ tags }) => tags.group });
    const project = await bridged(sentry, { syncStatus: true });
    const events = [
      ['AError', 'both'],
      ['BError', 'both'],
      ['CError', 'first'],
      ['CError', 'second'],
    ];
    await project.send(...events.map(([type, group]) => errorEvent({ type, tags: { group } })));
    await project.linked(3);
    await expect.poll(() => sentry.ingested).toHaveLength(4);

    await project.decide('AError', 'RESOLVED');
    await expect.poll(() => sentry.requests.some(({ path }) => path.endsWith('/events/'))).toBe(true);
    sentry.issue('second').status = 'resolved';
    await polled(sentry);
    expect([sentry.puts(), await project.status('CError')]).toEqual([[], 'NEW']);

    await project.decide('BError', 'IGNORED');
    sentry.issue('first').status = 'resolved';
    await expect.poll(() => project.status('CError')).toBe('RESOLVED');
    await expect.poll(sentry.puts).toEqual([[sentry.issue('both').id, { status: 'resolved' }]]);
    await polled(sentry);
    expect(await project.status('BError')).toBe('IGNORED');
  });

  describe('keeps to a decision', () => {
    /** A linked issue that has happened in 1.0.0. */
    async function failing() {
      const sentry = await mockSentry();
      const project = await bridged(sentry, { syncStatus: true });
      async function fail(release) {
        const before = sentry.ingested.length;
        await project.send(errorEvent({ release, timestamp: (Date.now() + 2) / 1000 }));
        await expect.poll(() => sentry.ingested).toHaveLength(before + 1);
      }
      await fail('1.0.0');
      await project.linked(1);
      const theirs = sentry.issue('TypeError');
      const becomes = (ours, there) =>
        expect.poll(async () => [await project.status('TypeError'), theirs.status]).toEqual([ours, there]);
      return { sentry, project, theirs, fail, becomes };
    }

    it('to resolve in the next release, which Sentry states as the release with the bug', async () => {
      const { sentry, theirs, fail, becomes } = await failing();
      sentry.decide(theirs, { status: 'resolved', statusDetails: { inNextRelease: true } });
      await becomes('RESOLVED', 'resolved');
      await fail('1.0.0');
      await polled(sentry);
      await becomes('RESOLVED', 'resolved');
      await fail('1.1.0');
      await becomes('REGRESSED', 'unresolved');
      expect(sentry.puts()).toEqual([]);
    });

    it('to resolve in a commit, until a release carries it', async () => {
      const { sentry, project, theirs, fail, becomes } = await failing();
      const inCommit = { commit: 'c0ffee'.padEnd(40, '1'), repository: 'acme/shop' };
      sentry.decide(theirs, { status: 'resolved', statusDetails: { inCommit } });
      await becomes('RESOLVED', 'resolved');
      for (const release of ['1.0.0', '1.1.0']) await fail(release);
      await polled(sentry);
      await becomes('RESOLVED', 'resolved');

      theirs.statusDetails = { inRelease: '1.2.0' };
      await expect.poll(async () => (await project.issue('TypeError')).fix.release).toBe('1.2.0');
      await fail('1.2.0');
      await becomes('REGRESSED', 'unresolved');
      expect(sentry.puts()).toEqual([]);
    });

    it('to archive until escalating, in both directions', async () => {
      const { sentry, project, theirs, fail, becomes } = await failing();
      sentry.decide(theirs, { status: 'ignored', substatus: 'archived_until_escalating' });
      await becomes('IGNORED', 'ignored');
      expect((await relay.get(`/v1/issues/${project.slug}-1`)).untilEscalating).toBe(true);
      await fail('1.0.0');
      sentry.decide(theirs, { status: 'unresolved', substatus: 'escalating' });
      await becomes('ESCALATING', 'unresolved');

      await project.decide('TypeError', 'IGNORED', undefined, { untilEscalating: true });
      await becomes('IGNORED', 'ignored');
      expect(sentry.puts()).toEqual([
        [theirs.id, { status: 'ignored', substatus: 'archived_until_escalating' }],
      ]);
    });

    it('to archive, when only the relay sees a spike', async () => {
      const sentry = await mockSentry();
      const project = await bridged(sentry, { syncStatus: true });
      const timestamp = Date.now() / 1000;
      await project.send(errorEvent({ timestamp: timestamp - 3 * 3600 }));
      await project.linked(1);
      sentry.decide(sentry.issue('TypeError'), { status: 'ignored', substatus: 'archived_until_escalating' });
      await expect.poll(() => project.status('TypeError')).toBe('IGNORED');
      await project.sendItems(...Array.from({ length: 30 }, () => ['event', errorEvent({ timestamp })]));
      await polled(sentry);
      expect([await project.status('TypeError'), sentry.puts()]).toEqual(['ESCALATING', []]);
    });

    it('to resolve in a release that Sentry does not know yet, and names it once it does', async () => {
      const { sentry, project, theirs, fail, becomes } = await failing();
      await project.decide('TypeError', 'RESOLVED', '2.0.0');
      await becomes('RESOLVED', 'resolved');
      await fail('1.0.0');
      await becomes('RESOLVED', 'resolved');

      sentry.releases.push('2.0.0');
      await expect.poll(() => theirs.statusDetails).toEqual({ inRelease: '2.0.0' });
      await polled(sentry);
      expect(await project.issue('TypeError')).toMatchObject({
        status: 'RESOLVED',
        fix: { release: '2.0.0' },
      });
      expect(sentry.puts().filter(([, { statusDetails }]) => !statusDetails)).toEqual([]);
    });
  });

  it("forgets the old Sentry project's issues when the upstream changes", async () => {
    const sentry = await mockSentry();
    const { upstreamDsn } = sentry.settings();
    const project = await bridged(sentry, {}, { upstreamDsn });
    await project.send(errorEvent());
    await project.linked(1);
    const changed = await relay.ok('PATCH', `/v1/projects/${project.slug}`, {
      upstreamDsn: upstreamDsn.replace(/42$/, '43'),
    });
    expect([changed.sentry.project, (await relay.get(`/v1/issues/${project.slug}-1`)).sentry]).toEqual([
      '43',
      [],
    ]);
  });

  it('joins live Android events to an imported issue whose names Sentry had restored', async () => {
    const sentry = await mockSentry();
    const stack = (module, name, filename, lineno) => ({
      frames: [{ module, function: name, filename, lineno }],
    });
    const sent = {
      type: 'd',
      module: 'com.shop',
      value: 'a.b failed',
      stacktrace: stack('com.shop.a', 'a', 'SourceFile', 2017),
    };
    const restored = {
      type: 'CouponExpired',
      module: 'com.shop.cart',
      value: 'com.shop.Cart failed',
      stacktrace: stack('com.shop.Cart', 'total', 'Cart.kt', 31),
      ...Object.fromEntries(Object.entries(sent).map(([key, value]) => [`raw_${key}`, value])),
    };
    const crash = (exception) =>
      errorEvent({ platform: 'java', release: 'com.shop@1.0+3', exception: { values: [exception] } });
    sentry.add(crash(restored));
    const project = await bridged(sentry);
    const progress = `/v1/projects/${project.slug}/sentry/import`;
    await relay.ok('POST', progress, {});
    await expect.poll(() => relay.get(progress)).toMatchObject({ running: false, imported: 1 });
    await project.send(crash(sent));
    expect(await project.all()).toMatchObject([
      { title: expect.stringContaining('CouponExpired'), events: 2 },
    ]);
  });

  it('fetches a missing source map by its debug id, and asks once about an id that Sentry lacks', async () => {
    const sentry = await mockSentry();
    const [known, unknown] = [randomUUID(), randomUUID()];
    const app = buildApp(SHOP);
    sentry.bundles[known] = bundleOf(app.files, { 'debug-id': known });
    const crash = (debug_id) =>
      app.event({
        debug_meta: { images: [{ type: 'sourcemap', code_file: 'https://shop.example/app.js', debug_id }] },
      });
    const asked = (id) => sentry.requests.filter(({ query }) => query.get('debug_id') === id).length;
    const project = await bridged(sentry);

    await project.send(crash(unknown), crash(unknown));
    await expect.poll(() => asked(unknown)).toBe(1);
    await project.send(crash(unknown), crash(known));
    await expect
      .poll(async () => (await project.all()).map(({ culprit }) => culprit).join())
      .toContain('src/cart.ts');
    expect([asked(known), asked(unknown)]).toEqual([1, 1]);
  });

  it('asks about no more than 50 debug ids an hour', async () => {
    const sentry = await mockSentry();
    const project = await bridged(sentry, { syncStatus: true });
    const files = Array.from({ length: 60 }, (_, n) => `https://shop.example/${n}.js`);
    await project.send(
      errorEvent({
        platform: 'javascript',
        frames: files.map((filename) => ({ filename, lineno: 1, colno: 9 })),
        debug_meta: {
          images: files.map((code_file) => ({ type: 'sourcemap', code_file, debug_id: randomUUID() })),
        },
      }),
    );
    const asked = () => sentry.requests.filter(({ query }) => query.has('debug_id')).length;
    await expect.poll(asked, { timeout: 40_000 }).toBe(50);
    await polled(sentry);
    expect(asked()).toBe(50);
  });

  it('imports history through pages and limits, resumes, can run twice, and neither alerts nor forwards', async () => {
    const sentry = await mockSentry({ pageSize: 3, limit: 2 });
    const lastSeen = new Date(Date.now() - 60 * DAY).toISOString();
    const firstSeen = new Date(Date.now() - 200 * DAY).toISOString();
    const add = (type, fields) =>
      sentry.add(errorEvent({ type, timestamp: Date.parse(lastSeen) / 1000 }), {
        lastSeen,
        firstSeen,
        ...fields,
      });
    add('AError', { count: '7', lifetime: { count: '1200', userCount: 31 } });
    add('BError', { status: 'resolved' });
    add('CError', { status: 'ignored' });
    add('SlowQuery', { issueCategory: 'performance' });
    sentry.add(null, { group: 'expired' });
    add('DError');
    const alerts = [];
    const receiver = await serve((_, response, body) =>
      response.end(void alerts.push(JSON.parse(body).data.title)),
    );
    const project = await bridged(
      sentry,
      { syncStatus: true },
      { webhookUrl: receiver.url, webhookLabelled: true },
    );
    const progress = `/v1/projects/${project.slug}/sentry/import`;

    sentry.onRequest = (query) => query.has('cursor') && Object.assign(sentry, { token: 'rotated' });
    expect(await command('sentry', 'import', project.slug)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/401.*3 imported/),
    });
    await relay.ok('PATCH', `/v1/projects/${project.slug}`, { sentry: { token: sentry.token } });
    await expect.poll(() => relay.get(progress)).toMatchObject({ running: false, imported: 4, known: 0 });
    expect(await command('sentry', 'import', project.slug)).toMatchObject({
      stdout: 'Done: 0 imported, 4 here already, 2 skipped, of 6.\n',
    });

    await relay.settled();
    expect(await project.issue('AError')).toMatchObject({
      events: 1200,
      usersAffected: 31,
      status: 'ONGOING',
      firstSeen,
      lastSeen,
    });
    expect([
      await project.status('BError'),
      await project.status('CError'),
      (await project.all()).length,
    ]).toEqual(['RESOLVED', 'IGNORED', 4]);
    await project.send(errorEvent({ type: 'AError' }), errorEvent({ type: 'LiveError' }));
    await expect.poll(() => [alerts, sentry.ingested.length]).toEqual([['LiveError in total'], 2]);
    expect([(await project.issue('AError')).events, sentry.puts()]).toEqual([1201, []]);
    expect(sentry.limited).toBeGreaterThan(0);
  });

  it('imports from the display form without project:read, and joins live events to what Sentry had mapped', async () => {
    const sentry = await mockSentry();
    sentry.scopes = ['event:read'];
    sentry.add(errorEvent({ release: '1.4', environment: 'staging' }));
    const project = await bridged(sentry);
    await command('sentry', 'import', project.slug);
    expect(await project.essence('format=text')).toMatch(/>31 .*return cart\.lines\.length[\s\S]*staging/);

    sentry.scopes = ['event:read', 'project:read'];
    const minified = () =>
      errorEvent({
        type: 'RangeError',
        frames: [
          { filename: 'https://shop.example/app.js', function: 't', lineno: 1, colno: 80, in_app: true },
        ],
      });
    const stored = errorEvent({ type: 'RangeError' });
    stored.exception.values[0].raw_stacktrace = minified().exception.values[0].stacktrace;
    sentry.add(stored);
    await command('sentry', 'import', project.slug);
    await project.send(minified());
    expect(await project.all()).toMatchObject([{ title: 'RangeError in total', events: 2 }, { events: 1 }]);
  });

  it('explains trouble in the stats, goes on ingesting, and never shows the token', async () => {
    const sentry = await mockSentry();
    const project = await bridged(sentry, { token: 'sntrys_upload', syncStatus: true });
    const says = (words) => expect.poll(async () => (await stateOf(project)).error ?? '').toContain(words);
    await says('organization token');
    await project.send(errorEvent());

    const { stdout } = await command('sentry', 'connect', project.slug, '--sentry-token', `${sentry.token}x`);
    await says('wrong or revoked');
    sentry.scopes = ['event:read'];
    await relay.ok('PATCH', `/v1/projects/${project.slug}`, {
      sentry: { token: ` Bearer ${sentry.token}\n` },
    });
    await project.decide('TypeError', 'IGNORED');
    await says('needs the scope event:write');
    sentry.scopes = ['event:read', 'event:write'];
    await expect.poll(() => stateOf(project)).toMatchObject({ linked: 1, error: null });
    expect(sentry.issue('TypeError').status).toBe('ignored');

    const moved = await relay.api('PATCH', `/v1/projects/${project.slug}`, {
      body: { sentry: { url: relay.url } },
    });
    expect(moved.json.error.message).toContain('whenever sentry.url changes');
    expect(
      JSON.stringify([stdout, relay.output, await relay.get('/v1/projects'), await relay.get('/v1/stats')]),
    ).not.toContain(sentry.token);
  });
});
