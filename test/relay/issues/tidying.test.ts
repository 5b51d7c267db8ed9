import { describe, expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent, frame, newId } from '../../support/events.ts';
import { ADMIN_TOKEN, cli, useRelay } from '../../support/relay.ts';
import { teamOf } from '../../support/releases.ts';

const failingIn = (name, fields) =>
  errorEvent({ value: `${name} broke`, frames: [frame(`src/${name}.js`, name, 1)], ...fields });

onBothDatabases('tidying', (database) => {
  const relay = useRelay(database, { env: { ESSENCE_TIMINGS: 'strayFeedback=1s' } });
  const merge = (team, number, into) => relay.api('POST', `${team.path(number)}/merge`, { body: { into } });

  describe('a merge', () => {
    it('adds up two issues, and the old id and future events follow', async () => {
      const team = await teamOf(relay);
      const moved = failingIn('tax', {
        user: { id: 1 },
        release: '1.0.0',
        timestamp: Date.now() / 1000 - 60,
      });
      await team.send(
        failingIn('ship', { user: { id: 1 }, release: '1.1.0' }),
        moved,
        failingIn('tax', { user: { id: 2 }, environment: 'staging' }),
      );
      const source = await team.issue(2);
      const { shortId } = await team.issue(1);
      expect((await merge(team, 2, shortId)).json).toMatchObject({
        shortId,
        events: 3,
        usersAffected: 2,
        firstSeen: source.firstSeen,
        firstRelease: '1.0.0',
        history: [{ action: 'MERGED', merged: source.shortId }],
      });
      expect((await merge(team, 2, shortId)).json).toMatchObject({ shortId, events: 3 });

      await team.send(failingIn('tax'));
      expect(await team.issues('status=ALL')).toMatchObject([{ shortId, events: 4 }]);
      expect(await team.issues('environment=staging')).toHaveLength(1);
      expect((await relay.get(`/v1/issues/${source.issueId}`)).shortId).toBe(shortId);
      expect(await relay.get(`${team.path(2)}/event?eventId=${moved.event_id}&format=text`)).toContain(
        'tax broke',
      );
    });

    it('moves more events than fit one transaction', async () => {
      const team = await teamOf(relay);
      const events = Array.from({ length: 1001 }, () => ({ event_id: newId(), message: 'often' }));
      await team.sendItems(...events.map((event) => ['event', event]));
      await team.send({ message: 'seldom' });
      await merge(team, 1, `${team.slug}-2`);
      await team.sendItems(...events.map((event) => ['event', event]));
      expect(await team.issues()).toMatchObject([{ events: 1002 }]);
    });

    it('is refused into the same issue, or one of another project', async () => {
      const [team, other] = [await teamOf(relay), await teamOf(relay)];
      for (const { send } of [team, other]) await send(errorEvent());
      expect((await merge(team, 1, (await team.issue()).issueId)).json.error.message).toContain(
        'into itself',
      );
      expect((await merge(team, 1, `${other.slug}-1`)).json.error.message).toContain('two projects');
    });
  });

  describe('a change of status', () => {
    it('takes several issues, all or none', async () => {
      const team = await teamOf(relay);
      await team.send(...['a', 'b', 'c'].map((name) => failingIn(name)));
      const update = (numbers, fields) =>
        relay.api('PATCH', '/v1/issues', {
          body: { ids: numbers.map((n) => `${team.slug}-${n}`), ...fields },
        });

      expect((await update([1, 9], { status: 'IGNORED' })).status).toBe(404);
      expect((await update([1, 2], { status: 'IGNORED', release: '1.0' })).status).toBe(400);
      expect(await team.issues()).toHaveLength(3);
      expect((await update([1, 2, 2], { status: 'RESOLVED', release: 'next' })).json.issues).toHaveLength(2);
      expect((await update([3, 2], { status: 'IGNORED', expectedStatus: 'NEW' })).status).toBe(409);
      expect(await team.issues()).toMatchObject([{ culprit: 'src/c.js' }]);
    });

    it('is decided under the lock, so that of many at once each sees the one before', async () => {
      const team = await teamOf(relay);
      await team.send(errorEvent());
      await Promise.all(
        Array.from({ length: 8 }, () => relay.ok('PATCH', team.path(), { status: 'RESOLVED' })),
      );
      expect((await team.issue()).history).toHaveLength(1);
    });
  });

  it('works from the command line', async () => {
    const team = await teamOf(relay);
    await team.send(...['a', 'b', 'c'].map((name) => failingIn(name, { release: '1.0.0' })));
    const [a, b, c] = [1, 2, 3].map((number) => `${team.slug.toUpperCase()}-${number}`);
    const said = async (...args) => (await cli([...args, '--url', relay.url, '--token', ADMIN_TOKEN])).stdout;

    expect(await said('merge', c, b)).toBe(`Merged into ${b}.\n`);
    expect(await said('resolve', a, c, '--release', '1.0.0')).toBe(`${a} is resolved.\n${b} is resolved.\n`);
    expect(await said('releases', '--project', team.slug)).toContain(`2 fixed: ${b} ${a}`);
  });

  it('feedback whose error never comes is an issue too, unlike one whose error came', async () => {
    const team = await teamOf(relay);
    const event = errorEvent();
    await team.sendItems(
      ['event', event],
      ['user_report', { event_id: event.event_id, comments: 'I pressed pay' }],
      ['user_report', { event_id: newId(), comments: 'The page went blank' }],
    );
    await expect.poll(() => team.issues('query=blank')).toMatchObject([{ title: 'Feedback', events: 1 }]);
    expect(await team.issues()).toHaveLength(2);
    expect(await relay.get(`${team.path()}/event?format=text`)).toContain('I pressed pay');
  });

  it('feedback that names no error is an issue of its own, without its name and address', async () => {
    const team = await teamOf(relay);
    const feedback = (message) => [
      'feedback',
      {
        event_id: newId(),
        type: 'feedback',
        release: '1.0.0',
        contexts: { feedback: { message, name: 'Given Name', contact_email: 'someone@example.com' } },
      },
    ];
    for (const message of ['The pay button does nothing', 'Order 7 is late', 'Order 7 is late'])
      await team.sendItems(feedback(message));
    expect(await team.issues('sort=events')).toMatchObject([
      {
        title: 'Feedback',
        level: 'info',
        events: 2,
        exceptionValue: { value: 'Order 7 is late', trust: 'untrusted' },
      },
      { exceptionValue: { value: 'The pay button does nothing' } },
    ]);
    expect(await relay.get(`${team.path()}/event?format=text`)).not.toMatch(/Given Name|someone@/);
  });
});
