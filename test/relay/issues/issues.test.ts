import { describe, expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { CHECKOUT_STACK, errorEvent, frame, newId } from '../../support/events.ts';
import { useRelay } from '../../support/relay.ts';

const HOUR = 3600;
const now = () => Date.now() / 1000;
const failingIn = (name, fields) =>
  errorEvent({ value: `${name} broke`, frames: [frame(`src/${name}.js`, name, 1)], ...fields });

onBothDatabases('issues', (database) => {
  const relay = useRelay(database);
  const path = (project, number = 1) => `/v1/issues/${project.slug}-${number}`;
  const statusOf = async (project) => (await project.essence()).status;
  const related = async (project, name, number) =>
    (await relay.get(`${path(project, number)}/changes`)).sections?.find((section) => section.name === name)
      ?.items ?? [];

  describe('status', () => {
    it('regresses when a resolved issue happens again, and its essence moves to that event', async () => {
      const project = await relay.createProject();
      await project.send(errorEvent({ value: 'first' }));
      expect(await statusOf(project)).toBe('NEW');
      await relay.ok('PATCH', path(project), { status: 'RESOLVED', pr: null });
      expect(await project.issues()).toEqual([]);

      await project.send(errorEvent({ value: 'again', timestamp: now() + 1 }));
      expect(await project.essence()).toMatchObject({
        status: 'REGRESSED',
        exceptionValue: { value: 'again' },
      });
    });

    it('stays resolved for an event from before the fix, or from an older release', async () => {
      const project = await relay.createProject();
      await project.send(errorEvent({ release: 'b' }), errorEvent({ release: 'a' }));
      await relay.ok('PATCH', path(project), { status: 'RESOLVED' });

      await project.send(
        errorEvent({ release: 'a', timestamp: now() - 60 }),
        errorEvent({ release: 'b', timestamp: now() + 1 }),
      );
      expect(await project.essence()).toMatchObject({ status: 'RESOLVED', blastRadius: { events: 4 } });
      await project.send(errorEvent({ release: 'a', timestamp: now() + 1 }));
      expect(await statusOf(project)).toBe('REGRESSED');
    });

    it('stays ignored until it is reopened', async () => {
      const project = await relay.createProject();
      await project.send(errorEvent());
      await relay.ok('PATCH', path(project), { status: 'IGNORED' });
      await project.send(errorEvent({ timestamp: now() + 1 }));
      expect(await statusOf(project)).toBe('IGNORED');
      await relay.ok('PATCH', path(project), { status: 'ONGOING' });
      expect(await project.issues()).toMatchObject([{ status: 'ONGOING', events: 2 }]);
    });

    it.each([
      [1, 'ESCALATING'],
      [25, 'NEW'],
    ])('with %i events an hour before, 30 in this hour leave it %s', async (usual, status) => {
      const project = await relay.createProject();
      const at = now();
      const burst = (count, hoursAgo) =>
        Array.from({ length: count }, () => ['event', errorEvent({ timestamp: at - hoursAgo * HOUR })]);
      await project.sendItems(...burst(usual, 3), ...burst(usual, 2), ...burst(usual, 1));
      await project.sendItems(...burst(30, 0));
      expect(await statusOf(project)).toBe(status);
      expect((await relay.get(path(project))).hourly.map(({ events }) => events)).toEqual([
        usual,
        usual,
        usual,
        30,
      ]);
    });
  });

  describe('blast radius', () => {
    it("has the events' own times, distinct users and environments", async () => {
      const project = await relay.createProject();
      const at = Math.floor(now());
      await project.send(
        { message: 'x', timestamp: at - 60, user: { id: 1, email: 'a@example.com' } },
        { message: 'x', timestamp: at - 600, user: { id: '1' }, environment: 'staging' },
        { message: 'x', timestamp: at - 30, user: { email: 'b@example.com' } },
        { message: 'x', timestamp: at - 40 },
      );
      const iso = (seconds) => new Date(seconds * 1000).toISOString().replace('.000', '');
      expect((await project.essence()).blastRadius).toEqual({
        events: 4,
        usersAffected: 2,
        firstSeen: iso(at - 600),
        lastSeen: iso(at - 30),
        environments: ['production', 'staging'],
        crashFreeRate: null,
      });
    });

    it('has the crash-free rate from both kinds of session item, with each session counted once', async () => {
      const project = await relay.createProject();
      await project.send(errorEvent({ release: 'r1' }));
      const attrs = { release: 'r1' };
      const [crashing, healthy] = [newId(), newId()];
      await project.sendItems(
        ['session', { sid: crashing, status: 'unhandled', attrs }],
        ['session', { sid: healthy, init: true, attrs }],
      );
      await project.sendItems(
        ['session', { sid: crashing, init: true, attrs }],
        ['session', { sid: crashing, status: 'unhandled', attrs }],
        ['sessions', { attrs, aggregates: [{ exited: 12, errored: 4, crashed: 1, unhandled: 1 }] }],
        ['sessions', { attrs: { release: 'other' }, aggregates: [{ crashed: 50 }] }],
      );
      expect((await project.essence()).blastRadius.crashFreeRate).toBe(0.95);
    });
  });

  describe('changes', () => {
    it('are those shortly before the issue began, nearest first, even when they are posted after it', async () => {
      const project = await relay.createProject();
      const began = now() - 100;
      await project.send(errorEvent({ timestamp: began }));
      for (const [summary, before] of [
        ['last week', 170 * HOUR],
        ['migration', 900],
        ['flag flip', 94],
        ['afterwards', -50],
      ]) {
        await relay.ok('POST', '/v1/changes', {
          project: project.slug,
          kind: 'flag',
          summary,
          reference: null,
          at: new Date((began - before) * 1000),
        });
      }
      await relay.settled();
      expect(await related(project, 'changes')).toMatchObject([
        { summary: 'flag flip', deltaSeconds: 94 },
        { summary: 'migration' },
      ]);
      expect((await project.essence()).hydration).toContainEqual(
        expect.objectContaining({ reason: 'flag 94s before' }),
      );
    });

    it('include the first sighting of its release, whose name may give the commit', async () => {
      const project = await relay.createProject();
      const release = 'shop@2.14.0+3f9a1c2d';
      await project.sendItems(['session', { sid: newId(), started: now() - 300, attrs: { release } }]);
      await project.send(errorEvent({ release }));
      expect(await related(project, 'changes')).toMatchObject([{ kind: 'release', reference: release }]);
      expect((await project.essence()).release).toEqual({
        version: release,
        commit: '3f9a1c2',
        deployedAt: null,
      });
    });

    it("include another release's once it is registered, and the handle's price follows", async () => {
      const project = await relay.createProject();
      const version = 'worker@2';
      await project.sendItems([
        'session',
        { sid: newId(), started: now() - 60, attrs: { release: version } },
      ]);
      await project.send(errorEvent());
      await relay.ok('POST', '/api/0/organizations/any/releases/', { version, projects: [project.slug] });
      await relay.settled();

      const { estimatedTokens } = await relay.get(`${path(project)}/changes`);
      const text = await project.essence('format=text');
      expect(text).toMatch(/^release worker@2 first seen 6\ds before$/m);
      expect(Number(/hydrate_changes (\d+) /.exec(text)[1])).toBeGreaterThanOrEqual(estimatedTokens);
    });
  });

  it('similar ones are found by family, stack and message, resolved first with their fix', async () => {
    const project = await relay.createProject();
    const [caller, fault] = CHECKOUT_STACK;
    await project.send(
      errorEvent({ value: 'a', frames: [frame('src/jobs.js', 'nightly', 2), fault] }),
      errorEvent({ value: 'b', type: 'RangeError', frames: [caller, fault, frame('src/tax.js', 'tax', 1)] }),
      failingIn('mail', { value: 'order 7 has no lines' }),
      failingIn('unrelated'),
      errorEvent({ value: 'order 9912 has no lines' }),
    );
    await relay.ok('PATCH', path(project, 3), { status: 'RESOLVED', pr: 'https://example.com/pull/118' });
    await relay.settled();

    expect(await related(project, 'similar issues', 5)).toMatchObject([
      { title: 'TypeError in mail', matchedBy: 'message', resolvedByPr: 'https://example.com/pull/118' },
      { title: 'TypeError in total', matchedBy: 'fingerprint-family' },
      { title: 'RangeError in tax', matchedBy: 'stack' },
    ]);
    expect(await related(project, 'similar issues', 1)).toMatchObject([{ matchedBy: 'fingerprint-family' }]);
    expect(await related(project, 'similar issues', 4)).toEqual([]);
  });

  describe('the list', () => {
    it('filters, sorts and searches', async () => {
      const project = await relay.createProject();
      const old = failingIn('applyCoupon', {
        timestamp: now() - 5 * HOUR,
        release: 'r1',
        breadcrumbs: [{ message: 'x' }],
      });
      await project.send(
        old,
        ...[1, 2].map((id) =>
          failingIn('ship', { user: { id }, environment: 'staging', timestamp: now() - 60 }),
        ),
        ...[1, 2, 3].map(() => ({ message: 'Größe is 100% wrong' })),
      );
      const found = async (query) =>
        (await project.issues(query)).map(({ shortId }) => Number(shortId.split('-')[1]));
      const cases = {
        '': [3, 2, 1],
        'sort=events&limit=1': [3],
        'sort=users&limit=1': [2],
        'sort=actionability': [1, 2, 3],
        'environment=staging': [2],
        'release=r1': [1],
        'since=1h': [3, 2],
        'status=resolved': [],
        'query=COUPON broke': [1],
        'query=/srv/shop/src/ship.js:1:3': [2],
        'query=GRÖßE': [3],
        'query=%25': [3],
        [`query=${old.event_id}`]: [1],
        [`query=${project.slug}-2`]: [2],
      };
      for (const [query, numbers] of Object.entries(cases))
        expect(await found(query), query).toEqual(numbers);
    });

    it('pages through ties without a gap or a repeat', async () => {
      const project = await relay.createProject();
      await project.sendItems(...[...'abcdefg'].map((name) => ['event', failingIn(name)]));
      const seen = [];
      let cursor = '';
      while (cursor !== null) {
        const page = await relay.get(
          `/v1/issues?project=${project.slug}&sort=events&limit=3&cursor=${cursor}`,
        );
        seen.push(...page.issues.map(({ culprit }) => culprit));
        cursor = page.nextCursor;
      }
      expect(seen).toEqual([...'gfedcba'].map((name) => `src/${name}.js`));
      expect((await relay.api('GET', '/v1/issues?cursor=events.1.1')).json.error.code).toBe('stale_cursor');
    });
  });

  it('an essence has an ETag that changes when it does', async () => {
    const project = await relay.createProject();
    await project.send(errorEvent());
    const etag = (await relay.api('GET', `${path(project)}/essence`)).headers.get('etag');
    const again = async () =>
      (await relay.api('GET', `${path(project)}/essence`, { headers: { 'if-none-match': etag } })).status;
    expect(await again()).toBe(304);
    await project.send(errorEvent());
    expect(await again()).toBe(200);
  });

  it('deleting an issue removes its events, and deleting a project all that it had', async () => {
    const project = await relay.createProject();
    const event = errorEvent();
    await project.send(event);
    await relay.ok('DELETE', path(project));
    expect((await relay.api('GET', path(project))).status).toBe(404);

    await project.send(event);
    expect(await project.issues()).toMatchObject([{ shortId: expect.stringMatching(/-2$/), events: 1 }]);
    await relay.ok('DELETE', `/v1/projects/${project.slug}`);
    expect((await relay.api('GET', path(project, 2))).status).toBe(404);
    expect((await project.post('{}')).status).toBe(403);
  });
});
