// No Docker engine is needed: the Dockerfile's own steps run in clean folders, all but those that change the system.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { envelopeOf, errorEvent } from '../support/events.ts';
import { ROOT } from '../support/paths.ts';
import { childEnv, run } from '../support/relay.ts';

const TEN_MINUTES = 600_000;
const read = (path) => readFileSync(join(ROOT, path), 'utf8');

/** The Dockerfile's stages, each a list of `[instruction, arguments]`. */
const stages = read('docker/Dockerfile')
  .replaceAll('\\\n', '')
  .split(/^FROM .*$/m)
  .slice(1)
  .map((stage) => [...stage.matchAll(/^([A-Z]+) (.*)$/gm)].map(([, ...step]) => step));

const compose = [['docker', 'compose'], ['docker-compose']].find(
  ([file, ...args]) => spawnSync(file, [...args, 'version']).status === 0,
);

/** Copies as `COPY` does: a folder's contents, or a file into a folder. */
function copy(from, to) {
  cpSync(from, statSync(from).isDirectory() ? to : join(to, basename(from)), {
    recursive: true,
    verbatimSymlinks: true,
  });
}

// Installing takes the network, so this runs only where TEST_PACKAGE is set.
it.skipIf(!process.env.TEST_PACKAGE)(
  "builds by the image's steps, serves, and passes its health check",
  { timeout: TEN_MINUTES },
  async () => {
    const scratch = mkdtempSync(join(tmpdir(), 'essence-image-'));
    onTestFinished(() => rmSync(scratch, { recursive: true, force: true }));
    const [context, builder, image] = ['context', 'builder', 'image'].map((name) => join(scratch, name));
    for (const [, path] of read('.dockerignore').matchAll(/^!(.+)$/gm))
      cpSync(join(ROOT, path), join(context, path), { recursive: true });

    for (const [index, root] of [builder, image].entries()) {
      let cwd = root;
      for (const [instruction, text] of stages[index]) {
        if (instruction === 'WORKDIR') {
          cwd = join(root, text);
          mkdirSync(cwd, { recursive: true });
        } else if (instruction === 'COPY') {
          const paths = text.replace('--from=build ', '').split(' ');
          for (const path of paths.slice(0, -1))
            copy(join(text.startsWith('--from') ? builder : context, path), join(cwd, paths.at(-1)));
        } else if (instruction === 'RUN' && root === builder) {
          const { status, stdout, stderr } = await run('sh', ['-c', text], { cwd });
          expect(status, stdout + stderr).toBe(0);
        }
      }
    }
    rmSync(builder, { recursive: true });
    expect(existsSync(join(image, 'app/node_modules/vitest'))).toBe(false);

    const final = Object.fromEntries(stages[1]);
    expect(final.USER).toBe('node');
    const env = {
      ...Object.fromEntries(final.ENV.split(' ').map((pair) => pair.split('='))),
      ESSENCE_HOST: '127.0.0.1',
      ESSENCE_PORT: '0',
    };
    env.ESSENCE_DATA = join(image, env.ESSENCE_DATA);
    const [node, main] = JSON.parse(final.ENTRYPOINT);
    const relay = spawn(node, [join(image, main), ...JSON.parse(final.CMD)], {
      env: childEnv(env),
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => relay.kill('SIGKILL'));
    const { origin, port, username, pathname } = new URL(
      /DSN +(\S+)/.exec(await once(relay.stdout, 'data'))[1],
    );

    const body = envelopeOf({}, ['event', errorEvent()]);
    await fetch(`${origin}/api${pathname}/envelope/?sentry_key=${username}`, { method: 'POST', body });
    const essence = () => run(join(image, main), ['essence', '1', '--url', origin], { env });
    await expect.poll(async () => (await essence()).stdout).toContain('cart has no lines');

    const [checker, ...check] = JSON.parse(/CMD (.*)/.exec(final.HEALTHCHECK)[1]);
    const health = async () => (await run(checker, check, { env: { ...env, ESSENCE_PORT: port } })).status;
    expect(await health()).toBe(0);
    relay.kill();
    expect((await once(relay, 'close'))[0]).toBe(0);
    expect(await health()).toBe(1);
  },
);

describe.skipIf(!compose)('the compose file', () => {
  const config = (env) =>
    run(
      compose[0],
      [...compose.slice(1), '-f', join(ROOT, 'docker/compose.yaml'), 'config', '--format', 'json'],
      { env },
    );

  it('gives two relays one PostgreSQL, and publishes only the relays, on loopback', async () => {
    const { status, stdout, stderr } = await config({
      POSTGRES_PASSWORD: 'p@ss/word',
      ESSENCE_ADMIN_TOKEN: 'token',
    });
    expect(status, stderr).toBe(0);
    const { postgres, ...relays } = JSON.parse(stdout).services;
    expect(postgres.ports).toBeUndefined();
    expect(Object.keys(relays)).toHaveLength(2);

    for (const { build, environment, ports, depends_on } of Object.values(relays)) {
      expect(join(build.context, build.dockerfile)).toBe(join(ROOT, 'docker/Dockerfile'));
      expect(new URL(environment.ESSENCE_DATABASE_URL)).toMatchObject({
        host: 'postgres',
        username: postgres.environment.POSTGRES_USER,
      });
      expect(environment.PGPASSWORD).toBe(postgres.environment.POSTGRES_PASSWORD);
      expect(ports).toMatchObject([
        { host_ip: '127.0.0.1', target: Number(Object.fromEntries(stages[1]).EXPOSE) },
      ]);
      expect(depends_on.postgres.condition).toBe('service_healthy');
    }
  });

  it('has no default secrets', async () => {
    expect((await config({ POSTGRES_PASSWORD: 'secret' })).stderr).toContain('ESSENCE_ADMIN_TOKEN');
    expect((await config({ POSTGRES_PASSWORD: '', ESSENCE_ADMIN_TOKEN: 'token' })).stderr).toContain(
      'POSTGRES_PASSWORD',
    );
  });
});
