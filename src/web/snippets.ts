// What the set-up page offers to copy.

export interface Snippet {
  name: string;
  /** Where the text goes. */
  caption: string;
  /** From a DSN for an SDK, and from the address of `/mcp` for an agent. */
  write(address: string): string;
}

const json = (value: object): string => JSON.stringify(value, null, 2);
const bearer = (variable: string) => ({ Authorization: `Bearer \${${variable}}` });

export const SDKS: Snippet[] = [
  {
    name: 'Node.js',
    caption: 'npm install @sentry/node',
    write: (dsn) => `import * as Sentry from '@sentry/node';\n\nSentry.init({ dsn: '${dsn}' });`,
  },
  {
    name: 'Browser',
    caption: 'npm install @sentry/browser',
    write: (dsn) => `import * as Sentry from '@sentry/browser';\n\nSentry.init({ dsn: '${dsn}' });`,
  },
  {
    name: 'Python',
    caption: 'pip install sentry-sdk',
    write: (dsn) => `import sentry_sdk\n\nsentry_sdk.init(dsn="${dsn}")`,
  },
  {
    name: 'Go',
    caption: 'go get github.com/getsentry/sentry-go',
    write: (dsn) => `err := sentry.Init(sentry.ClientOptions{\n\tDsn: "${dsn}",\n})`,
  },
  {
    name: 'Ruby',
    caption: 'bundle add sentry-ruby',
    write: (dsn) => `Sentry.init do |config|\n  config.dsn = '${dsn}'\nend`,
  },
  {
    name: 'Other',
    caption: 'Most server SDKs read this variable',
    write: (dsn) => `export SENTRY_DSN='${dsn}'`,
  },
];

export const AGENTS: Snippet[] = [
  {
    name: 'Claude Code',
    caption: 'In a terminal, with your token in place of TOKEN',
    write: (url) =>
      `claude mcp add --transport http essence "${url}" \\\n  --header "Authorization: Bearer TOKEN"`,
  },
  {
    name: 'Cursor',
    caption: '.cursor/mcp.json, with the token in ESSENCE_TOKEN',
    write: (url) => json({ mcpServers: { essence: { url, headers: bearer('env:ESSENCE_TOKEN') } } }),
  },
  {
    name: 'VS Code',
    caption: '.vscode/mcp.json, which asks for the token',
    write: (url) =>
      json({
        inputs: [
          { type: 'promptString', id: 'essence-token', description: 'essence-relay token', password: true },
        ],
        servers: { essence: { type: 'http', url, headers: bearer('input:essence-token') } },
      }),
  },
  {
    name: 'Codex',
    caption: '~/.codex/config.toml, with the token in ESSENCE_TOKEN',
    write: (url) => `[mcp_servers.essence]\nurl = "${url}"\nbearer_token_env_var = "ESSENCE_TOKEN"`,
  },
];
