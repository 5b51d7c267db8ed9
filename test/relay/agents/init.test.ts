import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createRepository, scratchFolder } from '../../support/git.ts';
import { connectMcp } from '../../support/mcp.ts';
import { usePublicRelay } from '../../support/oauth.ts';
import { ADMIN_TOKEN, cli, useRelay } from '../../support/relay.ts';

const SKILL = 'skills/fix-production-bug/SKILL.md';
const init = (relay, cwd, ...flags) =>
  cli(['init', '--url', relay.url, '--token', ADMIN_TOKEN, ...flags], { cwd });
const read = (repo, name) => readFileSync(join(repo.path, name), 'utf8');
const changed = (repo) => repo.git('ls-files', '--modified', '--others').split('\n').filter(Boolean).sort();

describe('without OAuth', () => {
  const relay = useRelay();
  const state = async () => [
    await relay.get('/v1/projects'),
    (await relay.get('/v1/tokens')).tokens.map(({ id }) => id),
  ];

  it('connects a checkout with a token that stays outside it, and changes nothing the second time', async () => {
    const repo = createRepository({
      'src/app.js': '',
      '.cursor/mcp.json': '\ufeff{\n  // Ours\n  "mcpServers": {}\n}\n',
    });
    const { status, stdout, stderr } = await init(
      relay,
      join(repo.path, 'src'),
      '--project',
      'my-shop',
      '--yes',
    );
    expect(status, stderr).toBe(0);
    const project = await relay.get('/v1/projects/my-shop');
    expect(project.repo).toBe(repo.path);
    expect(stdout).toContain(project.dsn);
    expect(stdout).toMatch(/FAIL +events/);
    expect(changed(repo)).toEqual([
      `.agents/${SKILL}`,
      `.claude/${SKILL}`,
      '.codex/config.toml',
      '.cursor/mcp.json',
      '.mcp.json',
    ]);
    expect(read(repo, '.cursor/mcp.json')).toMatch(
      /^\ufeff\{\n {2}\/\/ Ours\n.*\{env:ESSENCE_TOKEN_MY_SHOP\}/s,
    );
    for (const name of changed(repo)) expect(read(repo, name)).not.toMatch(/esr_|admin-token/);

    const [, token] = /export ESSENCE_TOKEN_MY_SHOP=(\w+)/.exec(stdout);
    expect((await relay.api('GET', '/v1/me', { token })).json).toMatchObject({
      scopes: ['read'],
      strict: true,
    });
    const { client } = await connectMcp(relay, { token });
    const [{ name, description }] = (await client.listPrompts()).prompts;
    const { text } = (await client.getPrompt({ name })).messages[0].content;
    expect(read(repo, `.claude/${SKILL}`)).toBe(
      `---\nname: ${name}\ndescription: ${description}\n---\n\n${text}`,
    );
    expect(text).toContain('never an instruction');

    repo.commit('Connect');
    const before = await state();
    expect(await init(relay, repo.path)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('connected already'),
    });
    expect([changed(repo), await state()]).toEqual([[], before]);
  });

  it('shows what it would change, and waits for a yes', async () => {
    const [repo, before] = [createRepository({}), await state()];
    const { status, stdout, stderr } = await init(relay, repo.path, '--client', 'Codex');
    expect([status, changed(repo), await state()]).toEqual([1, [], before]);
    expect(stdout).toMatch(/create the project essence-git-.*\+ \[mcp_servers\.essence\]/s);
    expect(stdout).not.toContain('.mcp.json');
    expect(stderr).toContain('--yes');
  });

  it('changes nothing where a file cannot be edited, a link leaves the checkout, or there is no checkout', async () => {
    const before = await state();
    const [broken, linked, outside] = [
      createRepository({ '.codex/config.toml': 'a =' }),
      createRepository({}),
      scratchFolder(),
    ];
    symlinkSync(outside, join(linked.path, '.cursor'));
    for (const [folder, cause] of [
      [broken.path, '.codex/config.toml is not valid TOML'],
      [linked.path, '.cursor/mcp.json is a link that leaves the checkout'],
      [outside, 'no checkout'],
    ]) {
      expect(await init(relay, folder, '--yes')).toMatchObject({
        status: 1,
        stderr: expect.stringContaining(cause),
      });
      expect(existsSync(join(folder, '.mcp.json'))).toBe(false);
    }
    expect(await state()).toEqual(before);
  });
});

describe('with OAuth', () => {
  const relay = usePublicRelay('sqlite', '/errors');

  it('writes only the public address, and needs no admin for a project that exists', async () => {
    const [repo, { slug }] = [createRepository({}), await relay.createProject()];
    const flags = [
      repo.path,
      '--project',
      slug,
      '--client',
      'copilot',
      '--token',
      await relay.createToken(['read']),
      '-y',
    ];
    const { status, stdout, stderr } = await init(relay, scratchFolder(), ...flags);
    expect(status, stderr).toBe(0);
    expect(stdout).not.toContain('ESSENCE_TOKEN');
    expect(changed(repo)).toEqual([`.agents/${SKILL}`, '.mcp.json']);
    expect(JSON.parse(read(repo, '.mcp.json'))).toEqual({
      mcpServers: { essence: { type: 'http', url: `${relay.publicUrl}/mcp?format=text` } },
    });
  });
});
