// A store that is full, old or busy.

import { randomBytes } from 'node:crypto';
import { request } from 'node:http';
import { expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { envelopeOf, errorEvent } from '../../support/events.ts';
import { serve } from '../../support/http.ts';
import { startLongLived, times } from '../../support/long-lived.ts';
import { teamOf } from '../../support/releases.ts';
import { upload } from '../../support/uploads.ts';

const SMALL = { flags: ['--max-size', '2MiB'] };
const bulky = (n) =>
  errorEvent({
    type: `Bug${n % 5}Error`,
    extra: { rows: times(3, () => randomBytes(4000).toString('hex')) },
  });

onBothDatabases('a long-lived store', (kind) => {
  it('keeps its issues and events while the outbox fills for an upstream that is down', async () => {
    const { relay, rows, post } = await startLongLived(kind, SMALL);
    const down = await serve((_, response) => response.writeHead(503).end());
    const project = await relay.createProject();
    await post(project, times(100, bulky));
    await relay.settled();
    await relay.ok('PATCH', `/v1/projects/${project.slug}`, {
      upstreamDsn: `${down.url.replace('//', `//${'a'.repeat(32)}@`)}/1`,
    });

    for (const _ of times(12, Number))
      await project.post(envelopeOf({}, ['replay_recording', randomBytes(200_000)]));
    await expect.poll(async () => (await relay.get('/v1/stats')).dropped.outbox_full).toBeGreaterThan(8);
    expect(await rows('events')).toHaveLength(100);
    expect(await project.issues()).toHaveLength(5);
  });

  it('deletes the uploads that fill it, and no event', async () => {
    const { relay, rows, post } = await startLongLived(kind, SMALL);
    const project = await relay.createProject();
    await post(project, times(10, bulky));
    for (const version of times(4, String))
      await upload(relay, project, { '~/app.js': randomBytes(700_000).toString('base64') }, { version });

    await expect.poll(async () => (await rows('bundles')).length).toBeLessThan(3);
    expect(await rows('events')).toHaveLength(10);
  });

  it('answers the deletion of a large project at once, and keeps nothing of it or of an envelope in flight', async () => {
    const { relay, rows, post } = await startLongLived(kind);
    const project = await relay.createProject();
    await post(
      project,
      times(1500, (n) => errorEvent({ user: { id: n } })),
    );
    await relay.settled();
    const body = envelopeOf({}, ['event', errorEvent()]);
    const inFlight = request(`${relay.url}/api/1/envelope/?sentry_key=${project.publicKey}`, {
      method: 'POST',
      headers: { 'content-length': body.length },
    });
    const answered = new Promise((resolve) => inFlight.on('response', resolve));
    inFlight.write(body.subarray(0, 50));
    await relay.get('/v1/stats');

    await relay.ok('DELETE', `/v1/projects/${project.slug}`);
    expect((await relay.get('/v1/issues?status=ALL')).total).toBe(0);
    await relay.createProject({ slug: project.slug });
    inFlight.end(body.subarray(50));
    expect((await answered).resume().statusCode).toBe(403);
    await relay.settled();
    for (const table of ['inbox', 'issues', 'events', 'issue_users', 'analyses'])
      expect(await rows(table)).toEqual([]);
    expect(await rows('projects')).toHaveLength(2);
  });

  it('pages through every release of every project once, however old, and orders one against another', async () => {
    const { relay } = await startLongLived(kind);
    const [large, small] = [await teamOf(relay), await teamOf(relay)];
    await large.fail('1.0.0');
    await large.sendItems(
      ...times(320, (n) => [
        'sessions',
        { attrs: { release: `1.${320 - n}.0` }, aggregates: [{ exited: 1 }] },
      ]),
    );
    await small.register('7');

    const listed = [];
    for (let cursor = ''; cursor !== null; ) {
      const page = await relay.get(`/v1/releases?limit=100&cursor=${cursor}`);
      listed.push(...page.releases.map(({ version }) => version));
      cursor = page.nextCursor;
    }
    expect(listed).toEqual(['1.320.0', '7', ...times(320, (n) => `1.${319 - n}.0`)]);
  });

  it('judges many fixes after a deploy without analysing their issues again', async () => {
    const { relay, rows, post } = await startLongLived(kind);
    const team = await teamOf(relay);
    await team.deploy('1.0');
    const yesterday = Date.now() / 1000 - 86_400;
    await post(
      team,
      times(110, (n) => ({
        message: `bug ${n}`,
        fingerprint: [`${n}`],
        release: '1.0',
        timestamp: yesterday,
      })),
    );
    await relay.settled();
    for (const from of [1, 56])
      await relay.ok('PATCH', '/v1/issues', {
        ids: times(55, (n) => String(from + n)),
        status: 'RESOLVED',
        release: 'next',
      });
    await relay.settled();
    const analysedAt = async () =>
      Math.max(...(await rows('analyses')).map(({ analysed_at }) => analysed_at));
    const before = await analysedAt();

    await team.deploy('1.1');
    await team.serve('1.1', 10);
    expect(new Set((await rows('issues')).map(({ fix_release }) => fix_release))).toEqual(new Set(['1.1']));
    expect(await analysedAt()).toBe(before);
  });

  it('counts a repeat without analysing it, and gives the same bytes for the same facts', async () => {
    const { relay, rows } = await startLongLived(kind);
    const project = await relay.createProject();
    await project.send(errorEvent({ value: 'order 1 failed', release: '1' }));
    const before = await rows('analyses');
    await project.send(errorEvent({ value: 'order 2 failed', release: '1' }));
    expect(await rows('analyses')).toEqual(before);
    expect((await project.essence()).blastRadius.events).toBe(2);
    expect(await project.essence()).toEqual(await project.essence());
  });

  it('searches tags within one project, and environments in any case', async () => {
    const { relay } = await startLongLived(kind);
    const [ours, theirs] = [await relay.createProject(), await relay.createProject()];
    await ours.send(
      errorEvent({ environment: 'production', tags: { tenant: 'globex' } }),
      errorEvent({ environment: 'PRODUCTION' }),
    );
    await theirs.send(errorEvent({ environment: 'Prüfung', tags: { tenant: 'initech' } }));

    expect(await ours.issues('query=tenant:*ex')).toHaveLength(1);
    expect(await ours.issues('query=tenant:*tech')).toEqual([]);
    expect(await ours.issues('environment=Production')).toMatchObject([{ events: 2 }]);
    expect(await theirs.issues('environment=PRÜFUNG')).toHaveLength(1);
  });

  it('pins an event of a newer release, and none of an older one that was registered later', async () => {
    const { relay } = await startLongLived(kind);
    const team = await teamOf(relay);
    for (const version of ['3.0', '2.0', '1.0']) await team.register(version);
    const pinned = async (release) => {
      await team.fail(release);
      return (await team.essence()).release.version;
    };
    expect([await pinned('2.0'), await pinned('1.0'), await pinned('3.0')]).toEqual(['2.0', '2.0', '3.0']);
  });
});
