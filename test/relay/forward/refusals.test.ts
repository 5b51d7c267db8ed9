import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { parseEnvelope } from '../../../envelope/index.ts';
import { onBothDatabases } from '../../support/database.ts';
import { envelopeOf, errorEvent, newId } from '../../support/events.ts';
import { serve } from '../../support/http.ts';
import { useRelay } from '../../support/relay.ts';

onBothDatabases('what a destination refuses', (kind) => {
  const relay = useRelay(kind);
  const other = useRelay();
  const statsOf = async ({ slug }, where = relay) =>
    (await where.api('GET', '/v1/stats', { token: await where.createToken(['read'], slug) })).json;

  async function destination(respond) {
    const seen = [];
    const { url } = await serve((request, response, body) => {
      const [status, headers, text] = respond(request.url, body);
      seen.push({ url: request.url, body, status });
      response.writeHead(status, headers).end(text);
    });
    return { url, seen, dsn: `${url.replace('//', `//${newId()}@`)}/42` };
  }

  it('for its quota is discarded, and not sent again', async () => {
    const sentry = await destination(() => [429, { 'retry-after': '3600' }]);
    const project = await relay.createProject({ upstreamDsn: sentry.dsn });
    expect(project.discardRateLimited).toBe(true);
    for (const dropped of [1, 2]) {
      await project.post(envelopeOf({}, ['event', errorEvent()]));
      await expect
        .poll(() => statsOf(project))
        .toMatchObject({ forwardPending: 0, dropped: { rate_limited_upstream: dropped } });
    }
    expect(sentry.seen).toHaveLength(1);
  });

  it('for a feature that is off holds up no other route', async () => {
    const disabled = '{"detail":"event submission rejected with_reason: FeatureDisabled(OurLogsIngestion)"}';
    const sentry = await destination((url) => (url.includes('vercel') ? [403, {}, disabled] : [200]));
    const project = await relay.createProject({ upstreamDsn: sentry.dsn });
    for (const path of ['integration/vercel/logs', 'nel', 'integration/vercel/logs'])
      await project.post('{}', { path });
    await expect
      .poll(() => statsOf(project))
      .toMatchObject({ forwardPending: 0, delivered: { envelope: 1 }, dropped: { refused_upstream: 2 } });
  });

  it.each([
    ['profile_chunk_ui', 'node'],
    ['profile_chunk', 'android'],
  ])('under a limit on %s leaves the profiles of %s alone', async (category, free) => {
    const sentry = await destination(() => [
      200,
      { 'x-sentry-rate-limits': `3600:${category}:organization` },
    ]);
    const project = await relay.createProject({ upstreamDsn: sentry.dsn });
    await project.post(envelopeOf({}, ['event', errorEvent()]));
    await expect.poll(async () => (await statsOf(project)).delivered).toEqual({ envelope: 1 });

    const chunks = ['node', 'android'].map((platform) => ['profile_chunk', {}, { platform }]);
    await project.post(envelopeOf({}, ...chunks));
    await expect.poll(() => sentry.seen).toHaveLength(2);
    expect(parseEnvelope(gunzipSync(sentry.seen[1].body)).items).toMatchObject([
      { headers: { platform: free } },
    ]);
  });

  it("includes a project's own DSN as its upstream, however loopback is spelled", async () => {
    const project = await relay.createProject();
    for (const upstreamDsn of [project.dsn, project.dsn.replace('127.0.0.1', 'localhost')]) {
      const { status, text } = await relay.api('PATCH', `/v1/projects/${project.slug}`, {
        body: { upstreamDsn },
      });
      expect([status, text]).toEqual([400, expect.stringContaining('would loop')]);
    }
  });

  it('includes an envelope that comes back through another relay, which is counted once', async () => {
    const [here, there] = [await relay.createProject(), await other.createProject()];
    await relay.ok('PATCH', `/v1/projects/${here.slug}`, { upstreamDsn: there.dsn });
    await other.ok('PATCH', `/v1/projects/${there.slug}`, { upstreamDsn: here.dsn });
    await here.sendItems(['sessions', { attrs: { release: '1.0.0' }, aggregates: [{ exited: 7 }] }]);

    await expect
      .poll(() => statsOf(there, other))
      .toMatchObject({ forwardPending: 0, dropped: { refused_upstream: 1 } });
    expect(other.output.stderr).toContain('leads back');
    expect((await relay.get(`/v1/releases?project=${here.slug}`)).releases).toMatchObject([{ sessions: 7 }]);
  });

  it('at a wrong Slack address waits, and goes to the corrected one', async () => {
    const [wrong, right] = [await destination(() => [404]), await destination(() => [200])];
    const project = await relay.createProject({ alerts: [{ kind: 'slack', url: wrong.url }] });
    await project.send(errorEvent());
    await expect.poll(() => wrong.seen.length).toBeGreaterThan(0);

    await relay.ok('PATCH', `/v1/projects/${project.slug}`, { alerts: [{ kind: 'slack', url: right.url }] });
    await expect
      .poll(() => right.seen.map(({ body }) => JSON.parse(body).text))
      .toEqual([expect.stringMatching(/^New: /)]);
  });
});
