// A relay process to measure, on a database of its own.
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';

const CLI = join(import.meta.dirname, '../dist/bin/main.js');
export const TOKEN = 'admin-token-for-the-bench';
const postgresUrl = process.env.TEST_DATABASE_URL;
/** BENCH_DATABASE picks one. */
export const DATABASES = ['SQLite', 'PostgreSQL'].filter((name) =>
  name.includes(process.env.BENCH_DATABASE ?? ''),
);

/** Runs `measure` on an empty database of each kind, and gives its results by the database's name. */
export async function onEachDatabase(measure, kinds = DATABASES) {
  const results = {};
  for (const kind of kinds) {
    if (kind === 'PostgreSQL' && !postgresUrl) {
      console.log('Set TEST_DATABASE_URL to measure on PostgreSQL too.');
      continue;
    }
    const name = `essence_bench_${randomUUID().slice(0, 8)}`;
    const data = mkdtempSync(join(tmpdir(), name));
    const databaseUrl = kind === 'PostgreSQL' ? new URL(`/${name}`, postgresUrl).href : undefined;
    if (databaseUrl) await administer(`create database ${name}`);
    try {
      results[kind] = await measure({ data, databaseUrl });
    } finally {
      rmSync(data, { recursive: true, force: true });
      if (databaseUrl) await administer(`drop database ${name} with (force)`);
    }
  }
  return results;
}

/** Starts a server, and waits for it to print its address. */
export async function startProcess(args, env) {
  const child = spawn(process.execPath, args, {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
    process.stderr.write(chunk);
  });
  const exited = once(child, 'exit');
  const [banner] = await Promise.race([once(child.stdout, 'data'), exited]);
  return {
    url: /http:\/\/\S+/.exec(banner)[0],
    pid: child.pid,
    log: () => log,
    megabytes: () =>
      Math.round((Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) * 1024) / 1e6),
    stop: () => child.kill() && exited,
  };
}

export async function startRelay({ data, databaseUrl = '' }, { flags = [], nodeFlags = [] } = {}) {
  const env = { ESSENCE_ADMIN_TOKEN: TOKEN, ESSENCE_DATABASE_URL: databaseUrl, ESSENCE_LOG_LEVEL: 'warn' };
  const relay = await startProcess(
    [...nodeFlags, CLI, 'serve', '--port', '0', '--data', data, ...flags],
    env,
  );

  async function call(path, body) {
    const init = {
      method: body ? 'POST' : 'GET',
      body: JSON.stringify(body),
      headers: { authorization: `Bearer ${TOKEN}` },
    };
    const answer = await fetch(relay.url + path, init);
    if (!answer.ok) throw new Error(`${path} answered ${answer.status}: ${await answer.text()}`);
    return answer.text();
  }
  const json = async (path, body) => JSON.parse(await call(path, body));

  async function settled() {
    while ((await json('/v1/stats')).pending > 0) await sleep(50);
  }

  return { ...relay, call, json, settled, project: await json('/v1/projects/default') };
}

/** Of a process on Linux: its CPU time so far, and its resident memory now and at its peak. */
export function usageOf(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const megabytes = (key) => (Number(new RegExp(`${key}:\\s+(\\d+)`).exec(status)[1]) * 1024) / 1e6;
  return {
    seconds: (Number(user) + Number(system)) / 100,
    now: megabytes('VmRSS'),
    peak: megabytes('VmHWM'),
  };
}

export function percentile(values, fraction) {
  return Number(values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * fraction)].toFixed(2));
}

async function administer(statement) {
  const client = new pg.Client(postgresUrl);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}
