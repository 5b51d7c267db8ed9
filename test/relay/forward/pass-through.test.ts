import { gunzipSync, gzipSync } from 'node:zlib';
import { getReportDialogEndpoint } from '@sentry/core';
import { defaultStackParser, makeNodeTransport, NodeClient } from '@sentry/node';
import { describe, expect, it } from 'vitest';
import { parseEnvelope } from '../../../envelope/index.ts';
import { envelopeOf, errorEvent, newId } from '../../support/events.ts';
import { serve } from '../../support/http.ts';
import { useRelay } from '../../support/relay.ts';

/** A project whose upstream answers as `respond` says. Its first key and id are not the upstream's. */
async function forwarding(relay, respond = () => [200], settings = {}) {
  const sentry = { key: newId(), respond, seen: [] };
  const { url } = await serve(({ method, url, headers }, response, body) => {
    const [status, answerHeaders, text] = sentry.respond(url);
    sentry.seen.push({ method, url, headers, body, status, at: Date.now() });
    response.writeHead(status, answerHeaders).end(text);
  });
  sentry.dsn = `${url.replace('//', `//${sentry.key}@`)}/4242`;
  const project = await relay.createProject();
  await relay.ok('PATCH', `/v1/projects/${project.slug}`, { upstreamDsn: sentry.dsn, ...settings });
  const token = await relay.createToken(['read'], project.slug);
  const stats = async () => (await relay.api('GET', '/v1/stats', { token })).json;
  return { sentry, project, stats, base: `${relay.url}/api/${project.id}` };
}

const itemsOf = ({ body }) => parseEnvelope(gunzipSync(body)).items;

describe('routes that are only forwarded', () => {
  const relay = useRelay('sqlite', { env: { ESSENCE_TIMINGS: 'retry=200ms,checkIn=5s' } });

  it.each([
    ['minidump/?sentry_key=KEY&sentry[release]=1', 200],
    ['unreal/KEY/?AppID=CrashReporter', 200],
    [`events/${'e'.repeat(32)}/attachments/?sentry_key=KEY`, 201],
    ['cron/nightly-run/KEY/?status=ok', 202],
    ['nel/?sentry_key=KEY', 200],
  ])("%s is kept through an outage, and goes on with the upstream's id and key", async (path, status) => {
    const { sentry, project, base } = await forwarding(relay, () => [sentry.seen.length === 0 ? 503 : 200]);
    const body = gzipSync('MDMP');
    const headers = { 'content-type': 'multipart/form-data; boundary=x', 'content-encoding': 'gzip' };
    const send = (key) =>
      fetch(`${base}/${path.replace('KEY', key)}`, {
        method: 'POST',
        body,
        headers: { ...headers, cookie: 'a=1' },
      });
    expect([(await send(newId())).status, (await send(project.publicKey)).status]).toEqual([403, status]);

    await expect.poll(() => sentry.seen).toHaveLength(2);
    expect(sentry.seen[1]).toMatchObject({
      url: `/api/4242/${path.replace('KEY', sentry.key)}`,
      body,
      headers: { ...headers, 'x-sentry-forwarded-for': '127.0.0.1' },
    });
    expect(Object.keys(sentry.seen[1].headers).filter((name) => /auth|cookie/.test(name))).toEqual([]);
  });

  it('answer an OTLP exporter in the form that it sent', async () => {
    const { sentry, project, base } = await forwarding(relay);
    for (const [type, text] of [
      ['application/x-protobuf', ''],
      ['application/json', '{}'],
    ]) {
      const headers = { 'content-type': type, 'x-sentry-auth': `sentry sentry_key=${project.publicKey}` };
      const answer = await fetch(`${base}/integration/otlp/v1/traces`, {
        method: 'POST',
        headers,
        body: '{}',
      });
      expect([answer.headers.get('content-type').split(';')[0], await answer.text()]).toEqual([type, text]);
    }
    await expect.poll(() => sentry.seen).toHaveLength(2);
    expect(sentry.seen[0].headers['x-sentry-auth']).toContain(sentry.key);
  });

  it("give the sender Sentry's own answer to the feedback dialog and to an upload", async () => {
    const { sentry, project, base } = await forwarding(relay, (url) =>
      url.includes('embed')
        ? [200, { 'content-type': 'text/javascript', 'set-cookie': 'a=1' }, 'showDialog()']
        : [201, { location: '/api/4242/upload/abc/?signature=s', 'tus-resumable': '1.0.0' }],
    );
    const dialog = await fetch(getReportDialogEndpoint(project.dsn, { eventId: 'e1' }));
    expect([await dialog.text(), dialog.headers.get('set-cookie')]).toEqual(['showDialog()', null]);
    expect(sentry.seen[0].url).toBe(
      `/api/embed/error-page/?dsn=${encodeURIComponent(sentry.dsn)}&eventId=e1`,
    );

    const headers = { 'x-sentry-auth': `Sentry sentry_key=${project.publicKey}`, 'upload-length': '3' };
    const created = await fetch(`${base}/upload/`, { method: 'POST', headers });
    await fetch(relay.url + created.headers.get('location'), { method: 'PATCH', headers, body: 'abc' });
    expect(sentry.seen[2]).toMatchObject({
      method: 'PATCH',
      url: '/api/4242/upload/abc/?signature=s',
      headers: { 'upload-length': '3' },
    });
  });

  it('pass on no other route', async () => {
    const { project, base, stats } = await forwarding(relay);
    const post = async (path) =>
      (await fetch(`${base}/${path}?sentry_key=${project.publicKey}`, { method: 'POST' })).status;
    expect([await post('keys/'), await post('cron/..%2F..%2F0/')]).toEqual([404, 400]);
    expect(await stats()).toMatchObject({ forwardPending: 0, delivered: {} });
  });

  it("keep a real SDK's check-ins in order through an outage, and drop stale ones", async () => {
    const { sentry, project, stats } = await forwarding(relay, () => [503]);
    const client = new NodeClient({
      dsn: project.dsn,
      integrations: [],
      transport: makeNodeTransport,
      stackParser: defaultStackParser,
    });
    async function checkIn(monitorSlug) {
      client.captureCheckIn({ monitorSlug, status: 'in_progress' });
      await client.flush(5000);
    }
    await checkIn('stale');
    await expect.poll(async () => (await stats()).dropped).toEqual({ stale_check_in: 1 });

    const failed = sentry.seen.length;
    sentry.respond = () => [sentry.seen.length === failed + 1 ? 503 : 200];
    for (const slug of ['a', 'b', 'c']) await checkIn(slug);
    const taken = () => sentry.seen.filter(({ status }) => status === 200).flatMap(itemsOf);
    await expect
      .poll(() => taken().map(({ payload }) => JSON.parse(payload).monitor_slug))
      .toEqual(['a', 'b', 'c']);
  });

  it.each([
    ['log', { 'x-sentry-rate-limits': '3600:log_byte:organization', 'retry-after': '1' }],
    ['trace_metric', { 'x-sentry-rate-limits': '3600:trace_metric_byte:organization', 'retry-after': '1' }],
    ['attachment', { 'x-sentry-rate-limits': '3600:attachment_item:organization', 'retry-after': '1' }],
    ['hologram', { 'x-sentry-rate-limits': '1:hologram_second:organization', 'retry-after': '3600' }],
  ])('hold %s items after one 429, and send errors meanwhile', async (type, limit) => {
    const { sentry, project, stats } = await forwarding(
      relay,
      () => (sentry.seen.length === 0 ? [429, limit] : [200]),
      { discardRateLimited: false },
    );
    await project.post(envelopeOf({}, [type, {}]));
    await expect.poll(async () => (await stats()).destinations[0].error).toContain('rate limiting');
    await project.post(envelopeOf({}, [type, {}], ['event', errorEvent()]));
    await expect
      .poll(() => sentry.seen.map((request) => itemsOf(request).map(({ headers }) => headers.type)))
      .toEqual([[type], ['event']]);
    expect((await stats()).forwardPending).toBe(2);
  });

  it('hold envelopes whose key Sentry calls malformed, and say why', async () => {
    const { sentry, project, stats } = await forwarding(relay, () => [
      400,
      {},
      '{"detail":"bad sentry DSN public key"}',
    ]);
    await project.post(envelopeOf({}, ['event', errorEvent()]));
    await expect
      .poll(async () => (await stats()).destinations[0]?.error)
      .toContain('bad sentry DSN public key');
    sentry.respond = () => [200];
    await expect.poll(async () => (await stats()).delivered).toEqual({ envelope: 1 });
  });

  it('forward an error with an attachment that unpacks to 25 MB', async () => {
    const { sentry, project } = await forwarding(relay);
    const attachment = Buffer.alloc(25_000_000, 'line\n');
    await project.post(
      gzipSync(envelopeOf({}, ['event', errorEvent()], ['attachment', attachment]), { level: 1 }),
      {
        headers: { 'content-encoding': 'gzip' },
      },
    );
    await expect.poll(() => sentry.seen.length).toBe(1);
    expect(attachment.equals(itemsOf(sentry.seen[0])[1].payload)).toBe(true);
  });
});
