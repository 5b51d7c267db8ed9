// What the set-up page offers to copy.
import { parseDsn } from '../../envelope/index.ts';

export interface Snippet {
  name: string;
  /** Where the text goes. */
  caption: string;
  /** From a DSN for an SDK, and from the address of `/mcp` and a token for an agent. */
  write(address: string, token: string): string;
}

const json = (value: object): string => JSON.stringify(value, null, 2);
const bearer = (token: string) => ({ Authorization: `Bearer ${token}` });
const importing = (sdk: string) => (dsn: string) =>
  `import * as Sentry from '${sdk}';\n\nSentry.init({ dsn: '${dsn}' });`;
const rubyInit = (dsn: string): string => `Sentry.init do |config|\n  config.dsn = '${dsn}'\nend`;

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
    write: importing('@sentry/browser'),
  },
  { name: 'Bun', caption: 'bun add @sentry/bun', write: importing('@sentry/bun') },
  { name: 'Deno', caption: 'deno add npm:@sentry/deno', write: importing('@sentry/deno') },
  {
    name: 'Python',
    caption: 'pip install sentry-sdk',
    write: (dsn) => `import sentry_sdk\n\nsentry_sdk.init(dsn="${dsn}")`,
  },
  {
    name: 'Go',
    caption: 'go get github.com/getsentry/sentry-go',
    write: (dsn) => `package main

import (
\t"log"
\t"time"

\t"github.com/getsentry/sentry-go"
)

func main() {
\tif err := sentry.Init(sentry.ClientOptions{Dsn: "${dsn}", AttachStacktrace: true}); err != nil {
\t\tlog.Fatal(err)
\t}
\tdefer sentry.Flush(2 * time.Second)
\tdefer func() {
\t\tif failure := recover(); failure != nil {
\t\t\tsentry.CurrentHub().Recover(failure)
\t\t\tpanic(failure)
\t\t}
\t}()

\t// Your app goes here. Report an error with sentry.CaptureException(err).
}`,
  },
  {
    name: 'Ruby',
    caption: 'bundle add sentry-ruby',
    write: (dsn) => `require 'sentry-ruby'

${rubyInit(dsn)}

# The SDK does not itself report the exception that ends a program.
at_exit do
  Sentry.capture_exception($!, hint: { background: false }) if $!.is_a?(StandardError)
end`,
  },
  {
    name: 'Rails',
    caption: 'bundle add sentry-ruby sentry-rails, and save this as config/initializers/sentry.rb',
    write: rubyInit,
  },
  {
    name: 'OpenTelemetry',
    caption: 'For a service that exports OTLP over HTTP. It needs no Sentry SDK',
    write(dsn) {
      const { baseUrl, projectId, publicKey } = parseDsn(dsn) ?? {};
      return `export OTEL_EXPORTER_OTLP_ENDPOINT='${baseUrl}/api/${projectId}/integration/otlp'\nexport OTEL_EXPORTER_OTLP_HEADERS='x-sentry-auth=sentry sentry_key=${publicKey}'`;
    },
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
    caption: "~/.copilot/mcp-config.json, which Copilot's command line reads too",
    write: (url, token) => json({ mcpServers: { essence: { type: 'http', url, headers: bearer(token) } } }),
  },
  {
    name: 'Codex',
    caption: '~/.codex/config.toml',
    write: (url, token) =>
      `[mcp_servers.essence]\nurl = "${url}"\nhttp_headers = { Authorization = "Bearer ${token}" }`,
  },
];
