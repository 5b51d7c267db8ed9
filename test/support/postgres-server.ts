// A PostgreSQL server of a test's own, which it may stop, freeze and fill.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { expect } from 'vitest';
import { postgresBin } from './optional.ts';
import { run } from './relay.ts';

/** PostgreSQL refuses to run as root. */
function owner() {
  const id = (flag) => Number(execFileSync('id', [flag, 'postgres']));
  return process.getuid() === 0 ? { uid: id('-u'), gid: id('-g') } : {};
}

export function giveToPostgres(folder) {
  const { uid, gid } = owner();
  if (uid) chownSync(folder, uid, gid);
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** With `tls`, it has a certificate that it signed itself. */
export async function startPostgres({ tls = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'essence-postgres-'));
  giveToPostgres(folder);
  const cluster = join(folder, 'cluster');
  const port = await freePort();
  const urlOf = (name) => `postgres://postgres@127.0.0.1:${port}/${name}`;
  const tool = (name, ...args) =>
    run(join(postgresBin, name), ['-D', cluster, ...args], { cwd: folder, ...owner() });
  const must = async (running) => {
    const { status, stderr } = await running;
    expect(status, stderr).toBe(0);
  };
  const options = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c shared_buffers=16MB -c ssl=${tls}`;
  const start = () => must(tool('pg_ctl', 'start', '-w', '-l', join(folder, 'log'), '-o', options));
  /** As a power cut would: the next start recovers from the write-ahead log. */
  const crash = () => tool('pg_ctl', 'stop', '-w', '-m', 'immediate');

  async function query(statement, database = 'postgres') {
    const client = new pg.Client(urlOf(database));
    await client.connect();
    return (await client.query(statement).finally(() => client.end())).rows;
  }

  await must(tool('initdb', '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'));
  const certify = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout server.key -out server.crt';
  if (tls) await must(run('openssl', certify.split(' '), { cwd: cluster, ...owner() }));
  await start();
  let databases = 0;
  return {
    start,
    crash,
    query,
    /** Its own process first, then the children that it has at the moment. */
    pids() {
      const pid = Number.parseInt(readFileSync(join(cluster, 'postmaster.pid'), 'utf8'), 10);
      return [
        pid,
        ...readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number),
      ];
    },
    /** For `startRelay`. */
    async createDatabase(clauses = '') {
      const name = `essence_${++databases}`;
      await query(`create database ${name} ${clauses}`);
      return { name, databaseUrl: urlOf(name), flags: ['--database-url', urlOf(name)] };
    },
    async remove() {
      await crash();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** A way to a database that can go silent, as a network does: nothing is refused or closed, and nothing arrives. */
export async function startSilenceableLink({ databaseUrl }) {
  const target = new URL(databaseUrl);
  const sockets = new Set();
  let silent = false;
  const keep = (socket) => {
    sockets.add(socket.on('error', () => {}));
    return socket;
  };
  const server = createServer({ allowHalfOpen: true }, (client) => {
    keep(client);
    if (!silent) client.pipe(keep(connect(Number(target.port), target.hostname))).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    flags: ['--database-url', Object.assign(new URL(target), { port: server.address().port }).href],
    silence() {
      silent = true;
      for (const socket of sockets) socket.unpipe();
    },
    /** New connections work again. The old ones stay silent for good, as after a failover. */
    restore() {
      silent = false;
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
