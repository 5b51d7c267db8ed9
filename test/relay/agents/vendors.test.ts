// The files that `init` writes, as the agents' own programs read them.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createRepository, scratchFolder } from '../../support/git.ts';
import { agentPrograms } from '../../support/optional.ts';
import { ADMIN_TOKEN, cli, run, useRelay } from '../../support/relay.ts';

const QUIET = [
  'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1',
  'DISABLE_AUTOUPDATER=1',
  'DISABLE_TELEMETRY=1',
  'COPILOT_AUTO_UPDATE=false',
  'COPILOT_OFFLINE=true',
];

describe.skipIf(!agentPrograms)("the agents' own programs", () => {
  const relay = useRelay();

  it('read what init wrote, beside the servers that were there', { timeout: 120_000 }, async () => {
    const { path } = createRepository({
      '.mcp.json': '{ "mcpServers": { "db": { "command": "db" } } }',
      '.codex/config.toml': '# Ours\n[mcp_servers.db]\ncommand = "db"',
    });
    await cli(['init', path, '--project', 'shop', '--yes', '--url', relay.url, '--token', ADMIN_TOKEN]);
    const url = `${relay.url}/mcp?format=text`;

    // A home in which the person has said that they trust the checkout.
    const home = scratchFolder();
    for (const [name, text] of Object.entries({
      '.codex/config.toml': `check_for_update_on_startup = false\nanalytics.enabled = false\nprojects."${path}".trust_level = "trusted"`,
      '.copilot/config.json': JSON.stringify({ trustedFolders: [path] }),
    })) {
      mkdirSync(dirname(join(home, name)), { recursive: true });
      writeFileSync(join(home, name), text);
    }

    /** It runs with no network, and with none of our environment. */
    async function ask(program, ...args) {
      const environment = ['env', '-i', `PATH=${process.env.PATH}`, `HOME=${home}`, ...QUIET];
      const command = [process.execPath, join(agentPrograms, 'node_modules', program), ...args];
      const { status, stdout, stderr } = await run('unshare', ['-rn', ...environment, ...command], {
        cwd: path,
      });
      expect(status, stderr).toBe(0);
      return stdout;
    }

    const claude = await ask('@anthropic-ai/claude-code/cli-wrapper.cjs', 'mcp', 'get', 'essence');
    expect(claude).toContain(`URL: ${url}`);
    expect(claude).toMatch(/Authorization: Bearer \$\{ESSENCE_TOKEN_SHOP\}/);

    expect(JSON.parse(await ask('.bin/codex', 'mcp', 'list', '--json'))).toMatchObject([
      { name: 'db' },
      { name: 'essence', transport: { url, bearer_token_env_var: 'ESSENCE_TOKEN_SHOP' } },
    ]);

    expect(JSON.parse(await ask('.bin/copilot', 'mcp', 'get', 'essence', '--json')).essence).toMatchObject({
      type: 'http',
      url,
    });
    expect(await ask('.bin/copilot', 'skill', 'list')).toContain('fix-production-bug');
  });
});
