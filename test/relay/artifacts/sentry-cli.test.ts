import { describe, expect, it } from 'vitest';
import { errorEvent } from '../../support/events.ts';
import { run, useRelay } from '../../support/relay.ts';
import { folderOf, sentryCli } from '../../support/uploads.ts';

const relay = useRelay();

describe.each([2, 3])('sentry-cli %i', (version) => {
  async function setUp() {
    const cwd = folderOf();
    const git = async (...args) =>
      (
        await run('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd })
      ).stdout.trim();
    await git('init');
    await git('remote', 'add', 'origin', 'git@git.invalid:acme/shop.git');
    for (const message of ['First', 'Second']) await git('commit', '--allow-empty', '-m', message);
    const project = await relay.createProject({ repo: cwd });
    const token = await relay.createToken(['upload', 'read'], project.slug);
    const tryCli = (line) => sentryCli(relay, project, line.split(' '), { version, token, cwd });
    async function cli(line) {
      const { status, stdout, stderr } = await tryCli(line);
      expect(status, `${line}: ${stderr}`).toBe(0);
      return stdout;
    }
    return { project, cli, tryCli, shas: (await git('rev-list', 'HEAD')).split('\n') };
  }

  it('stores the commit that --commit names, and still sends whole commits with --auto', async () => {
    const { project, cli, tryCli, shas } = await setUp();
    const commits = async () =>
      (await relay.get(`/api/0/projects/any/${project.slug}/releases/1.0/commits/`)).map(({ id }) => id);
    await cli('releases set-commits 1.0 --auto');
    expect(await commits()).toEqual(shas);
    await cli(`releases set-commits 1.0 --commit acme/shop@${shas[1]}`);
    expect(await cli('releases info 1.0 --show-commits')).toContain(shas[1]);
    expect(await commits()).toEqual([shas[1]]);
    expect((await tryCli(`releases set-commits 1.0 --commit other@${shas[0]}`)).stderr).toContain(
      'Unknown repo',
    );
    await cli('releases set-commits 1.0 --clear');
    expect(await commits()).toEqual([]);
  });

  it('uploads a map that begins with a byte order mark, which is then used', async () => {
    const project = await relay.createProject();
    const map = { version: 3, sources: ['src/cart.ts'], sourcesContent: ['total();'], mappings: 'AAAA' };
    const cwd = folderOf({
      'app.js': 't();\n//# sourceMappingURL=app.js.map',
      'app.js.map': `\ufeff${JSON.stringify(map)}`,
    });
    const { status, stderr } = await sentryCli(relay, project, ['sourcemaps', 'upload', '-r', '1.0', '.'], {
      version,
      cwd,
    });
    expect(status, stderr).toBe(0);
    const frames = [{ filename: 'https://shop.example/app.js', lineno: 1, colno: 1 }];
    await project.send(errorEvent({ platform: 'javascript', release: '1.0', frames }));
    expect((await project.essence()).frames[0]).toMatchObject({ file: 'src/cart.ts', symbolicated: true });
  });

  it('lists releases, deploys and issues, and deletes a release that no issue was seen in', async () => {
    const { project, cli, tryCli } = await setUp();
    await cli('releases new 1.0');
    await cli('deploys new -r 1.0 -e production');
    await project.send(errorEvent({ release: '2.0' }), errorEvent({ type: 'RangeError' }));
    await relay.ok('PATCH', `/v1/issues/${project.slug}-2`, { status: 'RESOLVED' });

    expect(await cli('releases list --raw')).toBe('2.0\n1.0\n');
    expect(await cli('deploys list -r 1.0')).toContain('production');
    expect(await cli('issues list')).toMatch(/RangeError.*resolved[\s\S]*TypeError.*unresolved/);
    expect(await cli('issues list --query is:resolved')).not.toContain('TypeError');

    expect((await tryCli('releases delete 2.0')).stderr).toContain('was seen in it');
    expect(await cli('releases delete 1.0')).toContain('Deleted');
    expect((await tryCli('releases info 1.0')).status).toBe(1);
  });

  it('says that the rest is not supported', async () => {
    const { tryCli } = await setUp();
    for (const line of ['monitors list', 'events list', 'issues resolve --all', 'releases archive 1.0'])
      expect(await tryCli(line), line).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('not supported'),
      });
  });
});
