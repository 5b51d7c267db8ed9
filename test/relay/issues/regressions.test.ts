import { describe, expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { CHECKOUT_STACK, errorEvent, frame, newId } from '../../support/events.ts';
import { createRepository } from '../../support/git.ts';
import { serve } from '../../support/http.ts';
import { useRelay } from '../../support/relay.ts';
import { teamOf } from '../../support/releases.ts';

const PR = 'https://example.com/pull/118';

onBothDatabases('a resolved issue', (database) => {
  const relay = useRelay(database);

  /** A project whose first issue has happened in `release`. */
  async function failing(release, settings) {
    const team = await teamOf(relay, settings);
    await team.fail(release, 'production', { value: 'first' });
    return team;
  }
  const statusOf = async (team) => (await team.issue()).status;

  describe('stays resolved', () => {
    it('for a process that is still on the release before the deployed fix, and alerts nobody', async () => {
      const heard = [];
      const { url } = await serve((_, response, body) =>
        response.end(void heard.push(JSON.parse(body).type)),
      );
      const team = await failing('1.0.0', { webhookUrl: url });
      await team.deploy('1.0.0');
      await team.deploy('1.1.0');
      await team.resolve();
      await team.fail('1.0.0');
      expect(await team.issue()).toMatchObject({ status: 'RESOLVED', events: 2, fix: { release: '1.1.0' } });
      expect((await team.lines())[1]).toBe('1 event since did not reopen it: 1 from 1.0.0 in production');

      await team.send({ message: 'another issue' });
      await expect.poll(() => heard).toEqual(['issue.new', 'issue.new']);
    });

    it('in the next release while the current one goes on failing, until the next fails too', async () => {
      const team = await failing('1.0.0');
      await team.resolve('next', { pr: PR });
      await team.fail('1.0.0');
      expect(await team.issue()).toMatchObject({
        status: 'RESOLVED',
        fix: { release: 'next', verdict: 'undeployed' },
      });
      expect((await team.lines())[0]).toBe('fixed in the next release, undeployed: not running yet');

      await team.fail('1.1.0');
      expect(await team.issue()).toMatchObject({
        status: 'REGRESSED',
        fix: { release: '1.1.0', verdict: 'failed' },
        history: [{ action: 'REGRESSED' }, { action: 'RESOLVED', release: '1.1.0' }],
      });
      expect((await team.lines())[0]).toBe(`back: the fix in 1.1.0 failed, pr code "${PR}"`);
    });

    it('when it happens in development, and keeps its pinned event', async () => {
      const team = await failing('1.0.0');
      await team.resolve();
      await team.register('1.1.0');
      await team.fail('1.1.0', 'Development', { value: 'on a laptop' });
      expect(await team.essence()).toMatchObject({ status: 'RESOLVED', exceptionValue: { value: 'first' } });
      expect((await team.lines())[1]).toBe('1 event since did not reopen it: 1 from 1.1.0 in development');
    });

    it.each([undefined, '1.0.0'])(
      'for an older release that was never seen before (resolved in %s)',
      async (fix) => {
        const team = await failing('1.0.0');
        await team.resolve(fix);
        await team.fail('0.9.0');
        expect(await statusOf(team)).toBe('RESOLVED');
      },
    );

    it.each(['preview', 'vercel-preview', 'pr-118', 'staging'])(
      'in the next release, when a build of another branch fails in %s',
      async (environment) => {
        const team = await failing('1.0.0');
        await team.resolve('next');
        await team.deploy('9f3c2ab', environment);
        await team.fail('9f3c2ab', environment);
        expect(await team.issue()).toMatchObject({ status: 'RESOLVED', fix: { release: 'next' } });
      },
    );

    it('for a preview, though previews had the bug too', async () => {
      const team = await failing('1.0.0');
      await team.fail('1.0.1-cart', 'preview');
      await team.resolve('next');
      await team.fail('1.0.1-search', 'preview');
      expect(await statusOf(team)).toBe('RESOLVED');
    });

    it.each(['5.37.0', 'next', undefined])(
      'for a sideloaded build with a higher number, which had the bug before (resolved in %s)',
      async (fix) => {
        const team = await failing('5.36.0');
        await team.fail('999.9.9');
        await team.resolve(fix);
        await team.deploy('5.37.0');
        await team.fail('999.9.9');
        expect(await team.issue()).toMatchObject({ status: 'RESOLVED', fix: { verdict: 'watching' } });
      },
    );

    it('in the next release, for an old client that was never seen before', async () => {
      const team = await failing('5.20.0');
      await team.fail('5.36.0');
      await team.serve('5.36.0', 500);
      await team.resolve('next');
      await team.fail('5.30.0');
      expect(await statusOf(team)).toBe('RESOLVED');
    });

    it('for an old process, however many deploys follow its event', async () => {
      const team = await failing('1.0.0');
      await team.deploy('1.1.0');
      await team.resolve();
      await team.fail('1.0.0');
      await team.ship(Array.from({ length: 25 }, (_, n) => `1.${n + 2}.0`));
      expect(await statusOf(team)).toBe('RESOLVED');
    });

    it('in the next release, for one that was in staging before the fix was merged', async () => {
      const team = await failing('1.0.0');
      await team.deploy('1.1.0', 'staging');
      await team.resolve('next');
      await team.deploy('1.1.0');
      await team.fail('1.1.0');
      await team.deploy('1.2.0');
      expect(await team.issue()).toMatchObject({ status: 'RESOLVED', fix: { release: '1.2.0' } });
    });

    it('and counts every event, however many releases they name', async () => {
      const team = await failing('2.0.0');
      await team.resolve('2.1.0');
      const late = (release) => ['event', errorEvent({ release })];
      await team.sendItems(
        late('old one'),
        late('old one'),
        ...Array.from({ length: 60 }, (_, n) => late(`1.0.${n}`)),
      );
      await team.sendItems(late('old one'));
      expect((await team.lines())[1]).toMatch(
        /^63 events since did not reopen it: 3 from untrusted "old one" in production, .*, 58 elsewhere$/,
      );
    });
  });

  describe('comes back', () => {
    it.each(['1.1.0', 'next'])('after 200 more releases (resolved in %s)', async (fix) => {
      const team = await failing('1.0.0');
      await team.resolve(fix);
      const releases = Array.from({ length: 201 }, (_, n) => `1.${n + 1}.0`);
      await team.sendItems(
        ...releases.map((release) => ['sessions', { attrs: { release }, aggregates: [{ exited: 1 }] }]),
      );
      await team.fail('1.0.0');
      expect(await statusOf(team)).toBe('RESOLVED');
      await team.fail('1.201.0');
      expect(await team.issue()).toMatchObject({ status: 'REGRESSED', fix: { release: '1.1.0' } });
    });

    it.each(['before', 'after'])(
      'though a sender named a higher release %s it was resolved',
      async (when) => {
        const team = await failing('1.0.0');
        if (when === 'after') await team.resolve();
        await team.send({ message: 'any error', release: 'app@99.0.0' });
        if (when === 'before') await team.resolve();
        await team.fail('1.0.0');
        expect(await team.issue()).toMatchObject({
          status: 'REGRESSED',
          fix: { release: null, verdict: 'failed' },
        });
      },
    );

    it('without a release, though a sideloaded build with a higher number had the bug', async () => {
      const team = await failing('5.36.0');
      await team.fail('999.9.9');
      await team.resolve();
      await team.fail('5.36.0');
      expect(await statusOf(team)).toBe('REGRESSED');
    });

    it('in the next release, though a sideloaded build with a higher number had the bug', async () => {
      const team = await failing('5.36.0');
      await team.fail('999.9.9');
      await team.resolve('next');
      await team.send({ message: 'any error', release: '1000.0.0' });
      await team.fail('5.37.0');
      expect(await team.issue()).toMatchObject({
        status: 'REGRESSED',
        fix: { release: '5.37.0', verdict: 'failed' },
      });
    });

    it('in a release that was deployed after the fix, whatever a sender said of it before', async () => {
      const team = await failing('1.0.0');
      await team.fail('1.2.0');
      await team.resolve('1.1.0');
      await team.deploy('1.2.0');
      await team.fail('1.2.0');
      expect(await statusOf(team)).toBe('REGRESSED');
    });

    it('in staging, if it had happened there', async () => {
      const team = await failing('1.0.0');
      await team.fail('1.0.0', 'staging');
      await team.resolve('1.1.0');
      await team.fail('1.1.0', 'staging');
      expect(await statusOf(team)).toBe('REGRESSED');
    });

    it('when its fix is rolled back, and can be resolved again until that is deployed anew', async () => {
      const team = await failing('1.0.0');
      await team.resolve('1.1.0');
      await team.deploy('1.1.0');
      await team.deploy('1.0.0');
      await team.fail('1.0.0');
      expect(await team.issue()).toMatchObject({ status: 'REGRESSED', fix: { verdict: 'undeployed' } });
      expect((await team.lines())[0]).toBe('back: the fix in 1.1.0 was rolled back');

      await team.resolve('1.1.0');
      await team.fail('1.0.0');
      expect(await statusOf(team)).toBe('RESOLVED');
    });

    it('after a rollback to a release that fails', async () => {
      const team = await failing('1.1.0');
      await team.deploy('1.1.0');
      await team.resolve();
      await team.deploy('1.0.0');
      await team.fail('1.0.0', 'production', { value: 'again' });
      expect(await team.essence()).toMatchObject({ status: 'REGRESSED', exceptionValue: { value: 'again' } });
    });

    it('when the rollback is recorded only after its events', async () => {
      const team = await failing('1.1.0');
      await team.deploy('1.1.0');
      await team.resolve();
      const dateFinished = new Date();
      await team.fail('1.0.0');
      expect(await statusOf(team)).toBe('RESOLVED');
      await team.deploy('1.0.0', 'production', { dateFinished });
      expect(await statusOf(team)).toBe('REGRESSED');
    });

    it("in production, though a laptop's release was seen since", async () => {
      const team = await failing('1.0.0');
      await team.fail('2.0.0-local', 'development');
      await team.resolve();
      await team.fail('1.0.0');
      expect(await statusOf(team)).toBe('REGRESSED');
    });

    it.each([
      ['2.0.0', '2.0.1', '2.1.0', undefined],
      ['2.0.0', '2.0.1', '2.1.0', '2.0.1'],
      ['base', 'hotfix', 'feature', 'hotfix'],
    ])('after %s and %s, when %s leaves staging and fails', async (base, hotfix, feature, fix) => {
      const team = await teamOf(relay);
      await team.deploy(base);
      await team.deploy(feature, 'staging');
      await team.serve(feature, 1, 'staging');
      await team.deploy(hotfix);
      await team.fail(hotfix);
      await team.resolve(fix);
      await team.deploy(feature);
      await team.fail(feature);
      expect(await statusOf(team)).toBe('REGRESSED');
    });

    it('when the fix edits the failing line and still fails', async () => {
      const team = await failing('1.0.0');
      await team.resolve('1.1.0');
      const frames = [CHECKOUT_STACK[0], frame('src/pricing.js', 'total', 33, 'return cart?.lines.length;')];
      await team.fail('1.1.0', 'production', { value: 'first', frames });
      expect(await team.issues('status=ALL')).toMatchObject([
        { status: 'REGRESSED', fix: { verdict: 'failed' } },
      ]);
    });

    it.each([
      ['v1.1.0', 'shop@1.1.0+3f9a1c2'],
      ['3f9a1c2', '3f9a1c2d5e7b9f1a3c5d7e9b1f3a5c7d9e1b3f5a'],
    ])('when it was resolved in %s, and %s fails', async (typed, release) => {
      const team = await failing('1.0.0');
      await team.resolve(typed);
      await team.fail(release);
      expect((await team.issue()).fix).toEqual({ release, verdict: 'failed' });
    });

    it('when an issue that has happened in the fix is merged into it', async () => {
      const team = await failing('1.0.0');
      await team.resolve('1.1.0');
      await team.fail('1.1.0', 'production', { type: 'RangeError' });
      await relay.ok('POST', `${team.path(2)}/merge`, { into: `${team.slug}-1` });
      await relay.settled();
      expect(await team.essence()).toMatchObject({ status: 'REGRESSED', exceptionType: 'RangeError' });
    });

    it('in development, if it lives only there', async () => {
      const team = await teamOf(relay);
      await team.fail('1.0.0', 'development');
      await team.resolve();
      await team.fail('1.0.0', 'development');
      expect(await statusOf(team)).toBe('REGRESSED');
    });

    it('in the deployed release, which one that a sender made up does not make look old', async () => {
      const team = await failing('1.0.0');
      await team.deploy('1.0.0');
      await team.serve('99.0.0', 1);
      await team.resolve();
      await team.fail('1.0.0');
      expect(await statusOf(team)).toBe('REGRESSED');
    });

    it.each([undefined, 'next'])(
      'with any later event where no release is known (resolved in %s)',
      async (fix) => {
        const team = await failing(undefined);
        await team.resolve(fix);
        await team.fail(undefined);
        expect(await statusOf(team)).toBe('REGRESSED');
      },
    );

    it('only for a commit that descends from the fix, by git', async () => {
      const repo = createRepository({ 'a.js': '' });
      const [old, buggy, fixed, later] = ['old', 'buggy', 'fixed', 'later'].map((name) => repo.commit(name));
      const team = await failing(buggy, { repo: repo.path });
      await team.resolve(fixed);
      await team.serve(fixed, 1);
      await team.fail(old);
      expect(await statusOf(team)).toBe('RESOLVED');
      await team.fail(later);
      expect(await statusOf(team)).toBe('REGRESSED');
    });
  });

  describe('has a verdict', () => {
    it('that follows the deploy and the sessions that the fix serves', async () => {
      const team = await teamOf(relay);
      await team.deploy('shop@1.1.0');
      await team.sendItems(
        ...Array.from({ length: 10 }, () => ['event', errorEvent({ release: 'shop@1.1.0' })]),
      );
      await team.fail('shop@1.1.0', 'development');
      await team.serve('shop@1.1.0', 400);
      expect((await team.resolve('1.1.1')).fix).toEqual({ release: '1.1.1', verdict: 'undeployed' });

      await team.deploy('shop@1.1.1', 'staging');
      await team.serve('shop@1.1.1', 5000, 'staging');
      expect((await team.issue()).fix.verdict).toBe('undeployed');

      await team.deploy('shop@1.1.1');
      await team.serve('shop@1.1.1', 199);
      expect((await team.lines())[0]).toBe(
        'fixed in shop@1.1.1, watching: 0 events in 199 sessions, 4.9 expected',
      );
      await team.serve('shop@1.1.1', 1041);
      expect((await team.lines())[0]).toBe(
        'fixed in shop@1.1.1, holding: 0 events in 1,240 sessions, 31 expected',
      );
      expect(await team.issues('status=RESOLVED')).toMatchObject([{ fix: { verdict: 'holding' } }]);
    });

    it('from requests where there are no sessions, and none from silence alone', async () => {
      const trace = () => ({ trace_id: newId(), span_id: newId().slice(16) });
      const team = await failing('1.0.0');
      await team.resolve('1.1.0');
      await team.deploy('1.1.0');
      expect((await team.lines())[0]).toBe('fixed in 1.1.0, watching: no sessions or requests to measure by');

      const transaction = () => ['transaction', { release: '1.0.0', contexts: { trace: trace() } }];
      await team.sendItems(transaction(), transaction());
      const attributes = { 'sentry.release': { type: 'string', value: '1.1.0' } };
      const items = Array.from({ length: 20 }, (_, n) => ({ ...trace(), is_segment: n < 10, attributes }));
      await team.sendItems(['span', { items }]);
      expect((await team.lines())[0]).toBe('fixed in 1.1.0, holding: 0 events in 10 requests, 5 expected');
    });

    it('that counts only later traffic, when the release that had the issue goes on running', async () => {
      const team = await failing('1.0.0');
      await team.serve('1.0.0', 100);
      await team.resolve();
      await team.serve('1.0.0', 50);
      expect((await team.lines())[0]).toBe('resolved, watching: 0 events in 50 sessions, 0.5 expected');
    });
  });

  describe('by a commit', () => {
    const commits = (...messages) =>
      messages.map((message, n) => ({ id: `${messages.length - n}`.padStart(8, 'c'), message }));

    it('is fixed in the release that carries it, once', async () => {
      const team = await failing('1.0.0');
      const fix = `Guard the cart (#118)\n\nFixes ${team.slug.toUpperCase()}-1`;
      await team.register('1.1.0', { commits: commits(fix) });
      expect(await team.issue()).toMatchObject({
        status: 'RESOLVED',
        pr: '#118',
        fix: { release: '1.1.0', verdict: 'undeployed' },
        history: [{ action: 'RESOLVED', via: 'commit', by: 'ccccccc1' }],
      });

      await team.fail('1.1.0');
      await team.register('1.2.0', { commits: commits('Tidy', fix) });
      expect(await statusOf(team)).toBe('REGRESSED');
    });

    it('is found in the checkout, where only a ref was uploaded', async () => {
      const repo = createRepository({ 'a.js': '' });
      const team = await failing('1.0.0', { repo: repo.path });
      repo.commit(`fix: guard the cart, closes ${team.slug}-1`);
      await team.register('1.1.0', { refs: [{ commit: repo.commit('Tidy') }] });
      expect(await team.issue()).toMatchObject({ status: 'RESOLVED', fix: { release: '1.1.0' } });
    });

    it('is found in a release that only events name, if the head has it', async () => {
      const repo = createRepository({ 'a.js': '' });
      const team = await failing('1.0.0', { repo: repo.path });
      repo.git('checkout', '-b', 'stranger');
      const unmerged = repo.commit(`Fixes ${team.slug}-1`);
      repo.git('checkout', 'main');
      await team.send({ message: 'forged', release: unmerged, environment: 'production' });
      expect(await statusOf(team)).toBe('NEW');

      const merged = repo.commit(`Closes ${team.slug}-1`);
      await team.send({ message: 'another issue', release: merged, environment: 'production' });
      expect(await team.issue()).toMatchObject({ status: 'RESOLVED', fix: { release: merged } });
    });

    it("is left alone where the id could be one of the upstream's", async () => {
      const { url } = await serve((_, response) => response.end('{}'));
      const team = await failing('1.0.0', { upstreamDsn: `${url.replace('//', `//${newId()}@`)}/1` });
      await team.register('1.1.0', { commits: commits(`Fixes ${team.slug}-1`) });
      expect(await statusOf(team)).toBe('NEW');
    });
  });

  it('in a commit is fixed in the first release that carries it', async () => {
    const team = await failing('1.0.0');
    const sha = 'c0ffee'.padEnd(40, '1');
    await team.resolve(sha);
    await team.fail('1.1.0');
    expect(await statusOf(team)).toBe('RESOLVED');
    await team.register('1.2.0', { commits: [{ id: sha, message: 'Guard the cart' }] });
    await team.fail('1.2.0');
    expect(await team.issue()).toMatchObject({ status: 'REGRESSED', fix: { release: '1.2.0' } });
  });

  it('keeps its history through later changes of status', async () => {
    const team = await failing('1.0.0');
    const { token } = await relay.ok('POST', '/v1/tokens', { scopes: ['triage'], name: 'agent' });
    await relay.api('PATCH', team.path(), { token, body: { status: 'RESOLVED', release: '1.1.0', pr: PR } });
    await team.fail('1.1.0');
    await relay.ok('PATCH', team.path(), { status: 'IGNORED' });
    expect((await team.issue()).history).toMatchObject([
      { action: 'IGNORED', via: 'token', by: 'admin' },
      { action: 'REGRESSED', via: 'event', release: '1.1.0', pr: PR },
      { action: 'RESOLVED', via: 'token', by: 'agent', release: '1.1.0', pr: PR, at: expect.any(String) },
    ]);
  });
});
