// Nothing that got a 200 is lost, and no event counts twice, whatever happens to the relay or its database.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { MiB } from '../../../src/settings.ts';
import { createDatabase, onBothDatabases } from '../../support/database.ts';
import { envelopeOf, errorEvent } from '../../support/events.ts';
import { serve } from '../../support/http.ts';
import { postgresBin } from '../../support/optional.ts';
import { giveToPostgres, startPostgres, startSilenceableLink } from '../../support/postgres-server.ts';
import { run, startRelay } from '../../support/relay.ts';

const BUGS = ['TypeError', 'RangeError', 'URIError'];

async function start(database) {
  const relay = await startRelay(database, { program: true });
  onTestFinished(() => relay.stop('SIGKILL'));
  return relay;
}

/** Senders that each repeat an envelope until it gets a 200. `target` gives the project to send to at the moment. */
function startLoad(target) {
  const statuses = new Set();
  const acknowledged = Object.fromEntries(BUGS.map((type) => [type, 0]));
  let total = 0;
  let running = true;

  async function post(envelope) {
    const answer = await target().post(envelope);
    statuses.add(answer.status);
    await answer.text();
    return answer.status;
  }

  const senders = [...BUGS, ...BUGS].map(async (type) => {
    while (running) {
      const envelope = envelopeOf({}, ['event', errorEvent({ type })]);
      await expect.poll(() => post(envelope)).toBe(200);
      acknowledged[type]++;
      total++;
    }
  });

  return {
    statuses,
    async getsThrough() {
      const before = total;
      await expect.poll(() => total).toBeGreaterThan(before + 60);
    },
    /** Stops, and holds the issues' counts to the 200s. */
    async expectExactCounts(relay) {
      running = false;
      await Promise.all(senders);
      await relay.settled();
      const counts = (await target().issues()).map(({ title, events }) => [
        /\w+Error/.exec(title)[0],
        events,
      ]);
      expect(counts.sort()).toEqual(Object.entries(acknowledged).sort());
      expect((await relay.get('/v1/stats')).failed).toBe(0);
    },
  };
}

const readiness = async (relay) => (await relay.api('GET', '/readyz')).status;

/** A project whose Sentry answers in a way that the relay never does itself. */
async function forwardingProject(relay) {
  const { url } = await serve((_, response) => response.writeHead(202).end('{"id":"from upstream"}'));
  return relay.createProject({
    upstreamDsn: `${url.replace('//', `//${randomBytes(16).toString('hex')}@`)}/42`,
  });
}

/** Mounts a small disk where that is allowed. Elsewhere it limits the size of the files that `pids` may write. */
async function smallDisk(size) {
  const folder = mkdtempSync(join(tmpdir(), 'essence-disk-'));
  const mounted = (await run('mount', ['-t', 'tmpfs', '-o', `size=${size}`, 'tmpfs', folder])).status === 0;
  onTestFinished(async () => {
    if (mounted) await run('umount', ['--lazy', folder]);
    rmSync(folder, { recursive: true, force: true });
  });
  const ballast = join(folder, 'ballast');
  async function limit([main, ...children], bytes) {
    const { uid, gid } = statSync(`/proc/${main}`);
    const apply = (pid) => run('prlimit', ['--pid', String(pid), `--fsize=${bytes}:`], { uid, gid });
    expect(await apply(main)).toMatchObject({ status: 0, stderr: '' });
    // A child may have ended meanwhile.
    await Promise.all(children.map(apply));
  }
  return {
    folder,
    mounted,
    async fill(pids) {
      if (mounted) expect(() => writeFileSync(ballast, Buffer.alloc(size))).toThrow('ENOSPC');
      else await limit(pids, 0);
    },
    async free(pids) {
      if (mounted) rmSync(ballast);
      else await limit(pids, 'unlimited');
    },
  };
}

async function expectToOutlastFullDisk(relay, { fill, free }) {
  const project = await relay.createProject();
  const forwarding = await forwardingProject(relay);
  const large = () => envelopeOf({}, ['event', errorEvent()], ['attachment', randomBytes(MiB)]);
  const load = startLoad(() => project);
  await load.getsThrough();

  await fill();
  await expect.poll(() => [...load.statuses]).toContain(503);
  await expect.poll(async () => (await forwarding.post(large())).text()).toBe('{"id":"from upstream"}');
  await expect.poll(() => readiness(relay)).toBe(503);
  expect((await relay.api('GET', '/healthz')).status).toBe(200);

  await free();
  await load.getsThrough();
  expect((await forwarding.post(large())).status).toBe(200);
  await expect.poll(() => readiness(relay)).toBe(200);
  await load.expectExactCounts(relay);
  expect(load.statuses).toEqual(new Set([200, 503]));
}

onBothDatabases('a relay under load', (kind) => {
  it('is killed again and again, then stopped, and counts each acknowledged event once', async () => {
    const database = await createDatabase(kind);
    onTestFinished(database.remove);
    let relay = await start(database);
    const project = await relay.createProject();
    const load = startLoad(() => relay.attach(project));

    for (const signal of ['SIGKILL', 'SIGKILL', 'SIGKILL', 'SIGKILL', 'SIGTERM']) {
      await load.getsThrough();
      expect(await relay.stop(signal)).toBe(signal === 'SIGTERM' ? 0 : null);
      relay = await start(database);
    }
    await load.expectExactCounts(relay);
  });
});

describe.skipIf(process.platform !== 'linux')('a full disk under SQLite', () => {
  it("gives 503 or the upstream's answer, and recovers without a restart", async () => {
    const disk = await smallDisk(32 * MiB);
    const relay = await start({ flags: ['--data', disk.folder] });
    await expectToOutlastFullDisk(relay, {
      fill: () => disk.fill([relay.pid]),
      free: () => disk.free([relay.pid]),
    });
  });
});

describe.skipIf(!postgresBin)('a PostgreSQL in trouble', () => {
  const server = {};
  beforeAll(async () => {
    Object.assign(server, await startPostgres());
  });
  afterAll(() => server.remove?.());

  it("crashes under load: 503 or the upstream's answer, then recovery without a restart", async () => {
    const relay = await start(await server.createDatabase());
    const project = await relay.createProject();
    const forwarding = await forwardingProject(relay);
    const load = startLoad(() => project);
    await load.getsThrough();

    await server.crash();
    await expect.poll(() => [...load.statuses]).toContain(503);
    expect((await forwarding.post(envelopeOf({}, ['event', errorEvent()]))).status).toBe(202);
    expect(await readiness(relay)).toBe(503);
    expect(await relay.api('GET', '/v1/issues')).toMatchObject({
      status: 503,
      json: { error: { code: 'unavailable' } },
    });
    const metrics = await relay.get('/metrics');
    expect(metrics).toMatch(/^essence_database_up 0$/m);
    expect(metrics).toMatch(/^essence_envelopes_passed_through_total 1$/m);
    expect(metrics).toMatch(/^essence_envelopes_refused_total\{reason="unavailable"\} [1-9]/m);

    await server.start();
    await load.getsThrough();
    await expect.poll(() => readiness(relay)).toBe(200);
    await load.expectExactCounts(relay);
    expect(load.statuses).toEqual(new Set([200, 503]));
  });

  it('goes silent: senders get an answer, dead connections are replaced, and SIGTERM still ends a relay', async () => {
    const database = await server.createDatabase();
    const link = await startSilenceableLink(database);
    onTestFinished(link.close);
    const [relay, leaving] = await Promise.all([start(link), start(link)]);
    const project = await relay.createProject();
    const forwarding = await forwardingProject(relay);
    const load = startLoad(() => project);
    await load.getsThrough();

    link.silence();
    const left = leaving.stop();
    const passed = forwarding.post(envelopeOf({}, ['event', errorEvent()]));
    expect(await readiness(relay)).toBe(503);
    expect((await passed).status).toBe(202);
    await expect.poll(() => [...load.statuses]).toContain(503);
    expect(await left).toBe(0);

    link.restore();
    await load.getsThrough();
    await expect.poll(() => readiness(relay)).toBe(200);
    await load.expectExactCounts(relay);
  });

  it("fills its disk: 503 or the upstream's answer, then recovery without a restart", async () => {
    const disk = await smallDisk(32 * MiB);
    giveToPostgres(disk.folder);
    await server.query(`create tablespace small location '${disk.folder}'`);
    const relay = await start(await server.createDatabase('tablespace small'));
    await expectToOutlastFullDisk(relay, {
      fill: () => disk.fill(server.pids()),
      // A limit on files also stops the write-ahead log, which PostgreSQL itself does not survive.
      free: () => (disk.mounted ? disk.free() : server.crash().then(server.start)),
    });
  });
});
