// What the set-up page offers to copy.

export interface Snippet {
  name: string;
  /** Where the text goes. */
  caption: string;
  /** From a DSN for an SDK, and from the address of `/mcp` and a token for an agent. */
  write(address: string, token: string): string;
}

const json = (value: object): string => JSON.stringify(value, null, 2);
const bearer = (token: string) => ({ Authorization: `Bearer ${token}` });

export const SDKS: Snippet[] = [
  {
    name: 'Node.js',
    caption: "npm install @sentry/node, and put this first in the app's main file (CommonJS)",
    write: (dsn) => `const Sentry = require('@sentry/node');\n\nSentry.init({ dsn: '${dsn}' });`,
  },
  {
    name: 'Node.js (ESM)',
    caption: 'npm install @sentry/node, and save this as instrument.mjs',
    // An app's own imports run before any of its statements, so the SDK would start too late to see Express.
    write: (dsn) =>
      `// Start the app with: node --import ./instrument.mjs app.js\nimport * as Sentry from '@sentry/node';\n\nSentry.init({ dsn: '${dsn}' });`,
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

/** Each goes into the user's own settings, where the token cannot be committed by accident. */
export const AGENTS: Snippet[] = [
  {
    name: 'Claude Code',
    caption: "In a terminal, in your app's folder",
    write: (url, token) =>
      `claude mcp add --transport http essence "${url}" \\\n  --header "Authorization: Bearer ${token}"`,
  },
  {
    name: 'Cursor',
    caption: '~/.cursor/mcp.json',
    write: (url, token) => json({ mcpServers: { essence: { url, headers: bearer(token) } } }),
  },
  {
    name: 'VS Code',
    caption: 'The mcp.json that "MCP: Open User Configuration" opens',
    write: (url, token) => json({ servers: { essence: { type: 'http', url, headers: bearer(token) } } }),
  },
  {
    name: 'Codex',
    caption: '~/.codex/config.toml',
    write: (url, token) =>
      `[mcp_servers.essence]\nurl = "${url}"\nhttp_headers = { Authorization = "Bearer ${token}" }`,
  },
];
