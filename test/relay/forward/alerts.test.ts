import { expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent } from '../../support/events.ts';
import { serve } from '../../support/http.ts';
import { ADMIN_TOKEN, cli, useRelay } from '../../support/relay.ts';

async function receiver(respond = () => [200]) {
  const got = { respond, tries: [], taken: [] };
  const { url } = await serve((_, response, body) => {
    const message = JSON.parse(body);
    const [status, headers] = got.respond(message);
    got.tries.push(Date.now());
    if (status < 300) got.taken.push(message);
    response.writeHead(status, headers).end();
  });
  return Object.assign(got, { url });
}

const bugs = (count, fields) =>
  Array.from({ length: count }, (_, n) => ['event', errorEvent({ type: `Bug${n}Error`, ...fields })]);

onBothDatabases('alerts', (kind) => {
  const relay = useRelay(kind, { env: { ESSENCE_TIMINGS: 'retry=200ms,burst=4s' } });
  const command = (...args) => cli(['alerts', ...args, '--url', relay.url, '--token', ADMIN_TOKEN]);
  const statsOf = async ({ slug }) =>
    (await relay.api('GET', '/v1/stats', { token: await relay.createToken(['read'], slug) })).json;

  it('reach each chat in its format, the first at once and the rest of a burst as one summary', async () => {
    const chats = { slack: await receiver(), discord: await receiver(), teams: await receiver() };
    const hook = await receiver();
    const project = await relay.createProject({
      webhookUrl: hook.url,
      alerts: Object.entries(chats).map(([kind, { url }]) => ({ kind, url })),
    });
    await project.sendItems(...bugs(13, { user: { id: 'u1' } }));
    await expect
      .poll(() => [...Object.values(chats), hook].map(({ taken }) => taken.length))
      .toEqual([2, 2, 2, 13]);

    // Webhooks are sent side by side, and may arrive in any order.
    const { data, url } = hook.taken.find(({ data }) => data.shortId.endsWith('-1'));
    expect(url).toBe(`${relay.url}/issues/${data.issueId}`);
    expect(chats.slack.taken.map(({ text }) => text)).toEqual([
      `New: ${data.shortId} ${data.title}`,
      `12 more issues in ${project.slug}: 12 new`,
    ]);
    for (const { taken } of Object.values(chats)) {
      for (const words of [data.title, '1 event, 1 user', url])
        expect(JSON.stringify(taken[0])).toContain(words);
      expect(JSON.stringify(taken[1])).toContain('and 2 more');
    }
  });

  it('go by environment and kind of news, and leave out noise', async () => {
    const [production, regressions, everything] = [await receiver(), await receiver(), await receiver()];
    const project = await relay.createProject({
      webhookUrl: everything.url,
      alerts: [
        { kind: 'webhook', url: production.url, environments: ['Production'] },
        { kind: 'slack', url: regressions.url, on: ['regressed'] },
      ],
    });
    const extension = [
      { filename: 'chrome-extension://abcdef/content.js', function: 'inject', lineno: 1, in_app: true },
    ];
    await project.send(
      errorEvent({ environment: 'staging' }),
      errorEvent({
        environment: 'production',
        type: 'NoiseError',
        platform: 'javascript',
        frames: extension,
      }),
    );
    await expect.poll(() => statsOf(project)).toMatchObject({ webhookPending: 0, delivered: { webhook: 2 } });
    expect(everything.taken).toHaveLength(2);

    await project.send(errorEvent({ environment: 'production' }));
    await relay.ok('PATCH', `/v1/issues/${project.slug}-1`, { status: 'RESOLVED' });
    await project.send(errorEvent({ environment: 'production', timestamp: Date.now() / 1000 + 1 }));
    await expect
      .poll(() => production.taken.map(({ type }) => type))
      .toEqual(['issue.new', 'issue.regressed']);
    await expect
      .poll(() => regressions.taken)
      .toMatchObject([{ text: expect.stringMatching(/^Regressed: /) }]);
  });

  it('say what sets an issue apart', async () => {
    const slack = await receiver();
    const project = await relay.createProject({
      alerts: [{ kind: 'slack', url: slack.url, on: ['regressed'] }],
    });
    const hits = (count, type, tenant) =>
      Array.from({ length: count }, (_, n) => [
        'event',
        errorEvent({ type, tags: { tenant }, user: { id: tenant + n } }),
      ]);
    await project.sendItems(...hits(12, 'TypeError', 'globex'), ...hits(60, 'OtherError', 'initech'));
    await relay.ok('PATCH', `/v1/issues/${project.slug}-1`, { status: 'RESOLVED' });
    await project.send(errorEvent({ tags: { tenant: 'globex' }, timestamp: Date.now() / 1000 + 1 }));
    await expect
      .poll(() => JSON.stringify(slack.taken))
      .toContain('Set apart by tenant globex: 100% of events');
  });

  it('let no refused message hold up a later one', async () => {
    const hook = await receiver(({ data }) => [data.title.startsWith('Bug') ? 500 : 200]);
    const project = await relay.createProject({ webhookUrl: hook.url });
    await project.sendItems(...bugs(12));
    await project.send(errorEvent());
    await expect.poll(() => hook.taken).toHaveLength(1);
    await expect
      .poll(async () => (await statsOf(project)).destinations)
      .toMatchObject([{ pending: 12, error: 'The webhook answered 500' }]);
    await relay.ok('DELETE', `/v1/projects/${project.slug}`);
  });

  it('obey Retry-After, stop at 410, and start again after a test gets through', async () => {
    const answers = [[429, { 'retry-after': '2' }], [410]];
    const hook = await receiver(() => answers.shift() ?? [200]);
    const project = await relay.createProject();
    expect((await command('add', project.slug, 'webhook', hook.url)).stdout).toContain(hook.url);
    await project.sendItems(...bugs(3));
    await expect
      .poll(() => statsOf(project))
      .toMatchObject({
        dropped: { refused_upstream: 3 },
        destinations: [{ error: expect.stringContaining('410') }],
      });
    expect(hook.tries).toHaveLength(2);
    expect(hook.tries[1] - hook.tries[0]).toBeGreaterThanOrEqual(2000);

    expect(await command('test', project.slug)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('delivered'),
    });
    await project.send(errorEvent());
    await expect.poll(() => hook.taken.map(({ type }) => type)).toEqual(['test', 'issue.new']);
  });
});
