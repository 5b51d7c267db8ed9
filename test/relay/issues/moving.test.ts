// Merging, regrouping, erasing and expiry, where they meet each other or a crash.

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent } from '../../support/events.ts';
import { startLongLived, times } from '../../support/long-lived.ts';
import { buildApp, bundleOf, SHOP, upload, uploadBundle } from '../../support/uploads.ts';

const eventsOf = (type, count) => times(count, (n) => errorEvent({ type, user: { id: `u${n % 50}` } }));
const merge = (relay, from, into) =>
  relay.api('POST', `/v1/issues/${from}/merge`, { body: { into: String(into) } });
const erase = (relay, { slug }, user) => relay.api('DELETE', `/v1/projects/${slug}/users/${user}`);

/** Both of the shop's bugs look alike while they are minified. */
function minified(app, heavy, fields) {
  const event = app.event({ globals: { heavy }, ...fields });
  for (const frame of event.exception.values[0].stacktrace.frames) frame.function = '?';
  return event;
}

onBothDatabases('moving events', (kind) => {
  it('merges two issues into each other at once, and ends with one that has all', async () => {
    const { relay, post, expectCountsAgree } = await startLongLived(kind);
    const project = await relay.createProject();
    for (const type of ['AError', 'BError']) await post(project, eventsOf(type, 700));
    await relay.settled();

    const answers = await Promise.all([merge(relay, 1, 2), merge(relay, 2, 1)]);
    expect(answers.map(({ status }) => status)).toEqual([200, 200]);
    expect(await project.issues()).toMatchObject([{ events: 1400, usersAffected: 50 }]);
    await expectCountsAgree();
  });

  it('finishes a merge after SIGKILL, with every count right on the way', async () => {
    const { relay, db, post, rows, crash, expectCountsAgree } = await startLongLived(kind, { program: true });
    const project = await relay.createProject();
    await post(project, [...eventsOf('AError', 2500), ...eventsOf('BError', 1)]);
    await relay.settled();

    merge(relay, 1, 2).catch(() => {});
    const target = db.selectFrom('issues').select('events').where('id', '=', 2);
    await expect
      .poll(async () => (await target.executeTakeFirst()).events, { interval: 1 })
      .toBeGreaterThan(1);
    await relay.stop('SIGKILL');
    expect((await rows('issues')).reduce((sum, { events }) => sum + events, 0)).toBe(2501);
    await crash();
    await relay.settled();

    expect(await relay.attach(project).issues()).toMatchObject([{ events: 2501, usersAffected: 50 }]);
    expect((await erase(relay, project, 'u7')).json.events).toBe(50);
    await expectCountsAgree();
  });

  it('erases the name, tags and addresses of a user whose events have expired', async () => {
    const { relay, rows, expire, expectCountsAgree } = await startLongLived(kind);
    const project = await relay.createProject();
    const of = (id) =>
      errorEvent({
        user: { id },
        tags: { seat: `seat-${id}` },
        request: { url: `https://shop.example/${id}` },
      });
    const theirs = [of('marta'), of('marta')];
    await project.send(...theirs, of('ines'));
    await expire(theirs);

    await erase(relay, project, 'marta');
    await relay.settled();
    expect(await project.issues()).toMatchObject([{ events: 1, usersAffected: 1 }]);
    const shown = await Promise.all(
      ['breakdown', 'essence?format=text', 'event'].map((part) => relay.get(`/v1/issues/1/${part}`)),
    );
    expect(
      JSON.stringify([
        shown,
        await rows('issue_values'),
        await rows('issue_visitors'),
        await rows('expired_tallies'),
      ]),
    ).not.toContain('marta');
    await expectCountsAgree();
  });

  it('keeps the count through a regrouping after the pinned event has gone', async () => {
    const { relay, expire, expectCountsAgree } = await startLongLived(kind);
    const [project, app] = [await relay.createProject(), buildApp(SHOP)];
    const events = times(5, (n) => minified(app, false, { user: { id: `u${n}` } }));
    await project.send(...events);
    await expire(events.slice(0, 3));

    await upload(relay, project, app.files, { version: '1' });
    expect(await project.issues()).toMatchObject([{ culprit: 'src/cart.ts', events: 5, usersAffected: 5 }]);
    await expectCountsAgree();
  });

  it('counts right through a seeded mix of events, merges, regroupings, erasures, expiry and SIGKILL', async () => {
    const { relay, post, rows, expire, crash, expectCountsAgree } = await startLongLived(kind, {
      env: { ESSENCE_TIMINGS: 'lease=1s,retention=100ms,retry=200ms' },
    });
    const [project, app] = [await relay.createProject(), buildApp(SHOP)];
    const numbers = fc.sample(fc.noBias(fc.nat()), 5000);
    const pick = (list) => list[numbers.pop() % list.length];
    const USERS = times(9, (n) => `u${n}`);
    /** The user of each event that should be counted. */
    let counted = [];
    let release = 1;

    const steps = {
      async send() {
        const events = times(60, () => {
          const fields = {
            user: { id: pick(USERS) },
            environment: pick(['production', 'staging']),
            release: String(release),
          };
          const bug = pick(['AError', 'BError', 'CError', 'light', 'heavy']);
          return bug.endsWith('Error')
            ? errorEvent({ type: bug, ...fields })
            : minified(app, bug === 'heavy', fields);
        });
        await post(project, events);
        counted.push(...events.map(({ user }) => user.id));
      },
      async merge() {
        const ids = (await rows('issues')).map(({ id }) => id);
        if (ids.length > 1) merge(relay, pick(ids), pick(ids)).catch(() => {});
      },
      regroup: () => uploadBundle(relay, project, bundleOf(app.files), { version: String(release++) }),
      async erase() {
        // Erasing does not reach what still waits in the inbox.
        await expect.poll(() => rows('inbox')).toEqual([]);
        const user = pick(USERS);
        expect((await erase(relay, project, user)).status).toBe(200);
        counted = counted.filter((other) => other !== user);
      },
      expire: async () =>
        expire([{ event_id: '' }, ...(await rows('events')).filter(() => pick([true, false, false]))]),
    };
    for (const round of times(4, Number)) {
      for (const name of [
        'send',
        ...times(7, () => pick(Object.keys(steps))),
        'send',
        round % 2 ? 'merge' : 'regroup',
      ])
        await steps[name]();
      await crash();
    }
    await relay.settled();

    expect((await relay.get('/v1/stats')).failed).toBe(0);
    await expectCountsAgree();
    for (const user of USERS) {
      expect((await rows('issues')).reduce((sum, { events }) => sum + events, 0)).toBe(counted.length);
      await erase(relay, project, user);
      counted = counted.filter((other) => other !== user);
    }
    for (const table of ['issues', 'events', 'stacks', 'expired_tallies'])
      expect(await rows(table)).toEqual([]);
  }, 300_000);
});
