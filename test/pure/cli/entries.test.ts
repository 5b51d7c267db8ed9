import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { withJsonEntry, withTomlEntry } from '../../../src/cli/init/entries.ts';

const url = 'http://127.0.0.1:8787/mcp?format=text';
const WITH_TOKEN = { url, variable: 'ESSENCE_TOKEN_SHOP' };
const json = (text, connection = WITH_TOKEN) => withJsonEntry(text, connection, (name) => `$${name}`);
const ENTRY = { type: 'http', url, headers: { Authorization: 'Bearer $ESSENCE_TOKEN_SHOP' } };

describe('JSON', () => {
  it.each([
    '',
    '// Ours\n',
    '{}',
    '{\n  // None yet\n}\n',
    '{ "mcpServers": null }',
    '{\n\t"mcpServers": {\n\t\t// The database\n\t\t"db": { "command": "db" }, // Local\n\t},\n}\n',
    '{\r\n    /* Shared */\r\n    "other": 1 // One\r\n}\r\n',
    '{ "mcpServers": { "essence": { "command": "essence-relay", "args": ["mcp"] } } }',
    '{ "mcpServers": { "essence": {\n// Moved\n"url": "http://127.0.0.1:1/mcp", "headers": { "Authorization": "Bearer old" } } } }',
  ])('gets the entry once, and keeps the comments and line endings of %j', (before) => {
    const after = json(before);
    expect(parseJsonc(after).mcpServers.essence).toEqual(ENTRY);
    for (const [comment] of before.matchAll(/\/\/ \w.*|\/\*.*\*\//g)) expect(after).toContain(comment);
    if (before.includes('\r')) expect(after).not.toMatch(/[^\r]\n/);
    expect(json(after)).toBe(after);
  });

  it('keeps whatever else a file holds', () => {
    const values = fc.dictionary(fc.stringMatching(/^[a-z ]{1,6}$/), fc.jsonValue({ maxDepth: 2 }), {
      maxKeys: 3,
    });
    fc.assert(
      fc.property(values, values, fc.constantFrom(0, 2, '\t'), (rest, servers, indent) => {
        const before = JSON.stringify({ ...rest, mcpServers: servers }, null, indent);
        const { mcpServers, ...others } = JSON.parse(before);
        expect(JSON.parse(json(before))).toEqual({
          ...others,
          mcpServers: { ...mcpServers, essence: ENTRY },
        });
      }),
    );
  });

  it("drops its own header once there is OAuth, and keeps anyone else's", () => {
    expect(json(json(''), { url })).not.toContain('Authorization');
    const own = JSON.stringify({
      mcpServers: { essence: { ...ENTRY, headers: { Authorization: 'Bearer $MINE' } } },
    });
    expect(json(own, { url })).toBe(own);
  });

  it.each([
    ['{\n"mcpServers": {', 'line 2'],
    ['[]', 'must hold an object'],
    ['{"mcpServers": []}', 'must hold an object'],
    ['{"mcpServers": {}, "mcpServers": {}}', 'same key twice'],
  ])('refuses %j', (text, cause) => expect(() => json(text)).toThrow(cause));
});

describe('TOML', () => {
  it.each([
    '',
    '# Ours\nmodel = "a" # Cheap',
    '[mcp_servers.db] # Local\r\ncommand = "db"\r\n',
    '[mcp_servers]\ndb = { command = "db" }\n',
    '[mcp_servers."essence"] # Moved\n  url = "http://127.0.0.1:1/mcp" # Old\n\n[other]\nurl = "kept"\n',
    '[mcp_servers.essence]\ncommand = "essence-relay"\nargs = ["mcp"]\n',
  ])('gets the entry once, and keeps the comments and values of %j', (before) => {
    const after = withTomlEntry(before, WITH_TOKEN);
    const old = parseToml(before);
    const essence = { url, bearer_token_env_var: 'ESSENCE_TOKEN_SHOP' };
    expect(parseToml(after)).toEqual({ ...old, mcp_servers: { ...old.mcp_servers, essence } });
    for (const [comment] of before.matchAll(/# \w+/g)) expect(after).toContain(comment);
    if (before.includes('\r')) expect(after).not.toMatch(/[^\r]\n/);
    expect(withTomlEntry(after, WITH_TOKEN)).toBe(after);
  });

  it("keeps an entry's own settings, and drops the variable once there is OAuth", () => {
    const own = 'enabled_tools = ["list_issues"]\n\n[mcp_servers.essence.http_headers]\nTeam = "shop"\n';
    expect(withTomlEntry(withTomlEntry('', WITH_TOKEN) + own, { url })).toBe(
      `[mcp_servers.essence]\nurl = "${url}"\n${own}`,
    );
  });

  it.each([
    ['a = 1\nb =', 'line 2'],
    ['mcp_servers = { db = { command = "db" } }', 'Write each as a table'],
  ])('refuses %j', (text, cause) => expect(() => withTomlEntry(text, WITH_TOKEN)).toThrow(cause));
});
