// A real relay, driven only as its users drive it.

import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, vi } from 'vitest';
import { createDatabase } from './database.ts';
import { envelopeOf } from './events.ts';
import { startInProcess } from './in-process.ts';
import { ROOT } from './paths.ts';

export const CLI = join(ROOT, 'dist/bin/main.js');
export const ADMIN_TOKEN = 'admin-token-for-tests';
/** So that no test waits out a real timer. These are still long enough for a machine that is busy. */
const QUICK = 'lease=3s,retention=1s,retry=200ms,unready=2s,silence=2s,lockHold=6s';

/** The environment for a child, without the settings and proxies of whoever runs the tests. */
export function childEnv(env = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^ESSENCE_|_proxy$/i.test(name));
  return { ...Object.fromEntries(inherited), ...env };
}

/** Runs a program to its end. A failure is a result like any other. */
export function run(file, args, { env, ...options } = {}) {
  return new Promise((resolve) => {
    execFile(file, args, { ...options, env: childEnv(env), maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

export const cli = (args, options) => run(process.execPath, [CLI, ...args], options);

/**
 * Starts a relay on a database from `createDatabase`. It runs in the test's process, unless the test is about the
 * `program` itself or gives it an environment.
 */
export async function startRelay(database, { flags = [], env, program = env !== undefined } = {}) {
  const args = ['serve', '--port', '0', ...database.flags, ...flags];
  const { url, ...running } = await (program
    ? startProgram(args, env)
    : startInProcess(args, ADMIN_TOKEN, QUICK));

  /** Any request, as the admin unless `token` says otherwise. `json` is the parsed body where it is JSON. */
  async function api(method, path, { body, token = ADMIN_TOKEN, headers } = {}) {
    const response = await fetch(url + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    const json =
      text && response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, text, json };
  }

  /** A request that has to succeed. Gives its JSON, or its text. */
  async function ok(method, path, body) {
    const answer = await api(method, path, { body });
    expect(answer.status, answer.text).toBeLessThan(300);
    return answer.json ?? answer.text;
  }

  const get = (path) => ok('GET', path);
  const settled = () =>
    vi.waitFor(async () => expect((await api('GET', '/v1/stats')).json.pending).toBe(0), {
      timeout: 60_000,
      interval: 15,
    });

  /** A project with ways to send to it and read it back. */
  function attach(project) {
    const post = (body, { path = 'envelope', headers } = {}) =>
      fetch(`${url}/api/${project.id}/${path}/?sentry_key=${project.publicKey}`, {
        method: 'POST',
        body,
        headers,
      });
    const issues = async (query = '') => (await get(`/v1/issues?project=${project.slug}&${query}`)).issues;

    /** Sends `[type, payload]` items in one envelope, and waits until they show. */
    async function sendItems(...items) {
      expect((await post(envelopeOf({}, ...items))).status).toBe(200);
      await settled();
    }

    /** Sends events in order, each in its own envelope, and waits until they show. */
    async function send(...events) {
      for (const event of events) expect((await post(envelopeOf({}, ['event', event]))).status).toBe(200);
      await settled();
    }

    /** The essence of the project's only issue. */
    async function essence(query = '') {
      const all = await issues('status=ALL');
      expect(all).toHaveLength(1);
      return get(`/v1/issues/${all[0].issueId}/essence?${query}`);
    }

    return { ...project, post, send, sendItems, issues, essence };
  }

  return {
    url,
    ...running,
    database,
    api,
    ok,
    get,
    settled,
    attach,
    createProject: async (settings = {}) =>
      attach(await ok('POST', '/v1/projects', { slug: `p${randomUUID().slice(0, 6)}`, ...settings })),
    createToken: async (scopes, project) => (await ok('POST', '/v1/tokens', { scopes, project })).token,
  };
}

/** One relay for the enclosing suite. Tests keep apart by each making a project. */
export function useRelay(kind = 'sqlite', options = {}) {
  const relay = {};
  beforeAll(async () => {
    Object.assign(relay, await startRelay(await createDatabase(kind), options));
  });
  afterAll(async () => {
    await relay.stop?.();
    await relay.database?.remove();
  });
  return relay;
}

async function startProgram(args, env) {
  const child = spawn(process.execPath, [CLI, ...args], {
    env: childEnv({ ESSENCE_ADMIN_TOKEN: ADMIN_TOKEN, ESSENCE_TIMINGS: QUICK, ...env }),
  });
  const output = { stdout: '', stderr: '' };
  const exited = once(child, 'close');
  const url = await new Promise((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      output.stderr += chunk;
    });
    child.stdout.on('data', (chunk) => {
      output.stdout += chunk;
      if (output.stdout.includes('mcp add')) resolve(/listening on (\S+)/.exec(output.stdout)[1]);
    });
    exited.then(() => reject(new Error(`The relay did not start: ${output.stderr}`)));
  });
  /** Gives the exit status. */
  async function stop(signal = 'SIGTERM') {
    child.kill(signal);
    return (await exited)[0];
  }
  return { url, output, pid: child.pid, stop };
}
