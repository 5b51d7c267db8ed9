// Installing takes the network and minutes, so these run only where TEST_PACKAGE is set.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { childEnv, run } from '../support/relay.ts';

const TEN_MINUTES = 600_000;

const CONSUMER = `
import { parseEnvelope, type Envelope } from 'essence-relay/envelope';
import { estimateTokens, type Essence } from 'essence-relay/essence';

const envelope: Envelope = parseEnvelope(new TextEncoder().encode('{}\\n{"type":"event"}\\n{}'));
// @ts-expect-error The types are real, and not \`any\`.
const level: Essence['level'] = 'loud';
console.log(envelope.items[0]?.headers.type, estimateTokens(level) > 0);
`;

async function succeed(cwd, file, ...args) {
  const { status, stdout, stderr } = await run(file, args, { cwd });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

/** Starts a relay in its own process group, so that npm and its child end together. Gives its address. */
async function start(cwd, file, args, env) {
  const child = spawn(file, args, {
    cwd,
    detached: true,
    env: childEnv(env),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'close');
  onTestFinished(() => process.kill(-child.pid) && exited);
  let output = '';
  for await (const chunk of child.stdout.iterator({ destroyOnReturn: false })) {
    output += chunk;
    if (output.includes('mcp add')) break;
  }
  child.stdout.resume();
  return /listening on (\S+)/.exec(output)[1];
}

describe.skipIf(!process.env.TEST_PACKAGE)('outside the checkout', { timeout: TEN_MINUTES }, () => {
  let scratch = '';
  const clone = () => join(scratch, 'clone');

  // A copy, because packing rebuilds dist/ under the other tests' feet.
  beforeAll(async () => {
    scratch = mkdtempSync(join(tmpdir(), 'essence-package-'));
    for (const file of (await succeed(ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard'))
      .trim()
      .split('\n')) {
      mkdirSync(dirname(join(clone(), file)), { recursive: true });
      cpSync(join(ROOT, file), join(clone(), file));
    }
    await succeed(clone(), 'git', 'init');
    await succeed(clone(), 'git', 'add', '.');
    await succeed(
      clone(),
      'git',
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.com',
      'commit',
      '-m',
      'Copy',
    );
  });
  afterAll(() => rmSync(scratch, { recursive: true, force: true }));

  async function expectWorkingInstall(name, source) {
    const app = join(scratch, name);
    mkdirSync(app);
    writeFileSync(join(app, 'package.json'), '{"type":"module"}');
    await succeed(app, 'npm', 'install', source);

    const bin = join(app, 'node_modules/.bin/essence-relay');
    expect(await succeed(app, bin, 'demo')).toContain('coupon.percentOff');
    const url = await start(app, bin, ['serve', '--port', '0']);
    expect((await fetch(`${url}/readyz`)).status).toBe(200);
    const stylesheet = /href="([^"]+\.css[^"]*)"/.exec(await (await fetch(url)).text())[1];
    expect((await fetch(new URL(stylesheet, url))).status).toBe(200);

    writeFileSync(join(app, 'consumer.ts'), CONSUMER);
    const types = ['--types', 'node', '--typeRoots', join(ROOT, 'node_modules/@types')];
    await succeed(
      app,
      join(ROOT, 'node_modules/.bin/tsc'),
      '--strict',
      '--skipLibCheck',
      '--module',
      'nodenext',
      ...types,
      'consumer.ts',
    );
    expect(await succeed(app, process.execPath, 'consumer.js')).toBe('event true\n');
  }

  it('npm start alone installs, builds and serves a fresh clone, even under NODE_ENV=production', async () => {
    const url = await start(clone(), 'npm', ['start', '--', '--port', '0'], { NODE_ENV: 'production' });
    expect((await fetch(`${url}/readyz`)).status).toBe(200);
    expect(Number.parseInt(await succeed(clone(), 'du', '-sm', 'node_modules'), 10)).toBeLessThan(200);
    // This is how a checkout's commands are printed. It finds the relay's port by itself.
    expect(await succeed(clone(), 'npx', 'essence-relay', 'project', 'list')).toContain(new URL(url).host);
  });

  it('the packed package holds only what it needs to run, and works', async () => {
    await succeed(clone(), 'npm', 'run', 'prestart');
    const [{ filename, files }] = JSON.parse(
      await succeed(clone(), 'npm', 'pack', '--json', '--pack-destination', scratch),
    );
    const needed =
      /^(dist\/bin\/.+\.(js|css|svg|txt)|dist\/(envelope|essence)\/.+\.(js|d\.ts)|package\.json|README\.md|LICENSE)$/;
    expect(files.map(({ path }) => path).filter((path) => !needed.test(path))).toEqual([]);
    await expectWorkingInstall('from-pack', join(scratch, filename));
  });

  it('an install from a git URL works', () =>
    expectWorkingInstall('from-git', `git+${pathToFileURL(clone())}`));
});
