import * as next from '@modelcontextprotocol/client';
import { StdioClientTransport as NextStdioTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished } from 'vitest';
import { ADMIN_TOKEN, CLI } from './relay.ts';

const LIBRARIES = {
  '1.x': { Client, Http: StreamableHTTPClientTransport, Stdio: StdioClientTransport },
  '2.x': { Client: next.Client, Http: next.StreamableHTTPClientTransport, Stdio: NextStdioTransport },
};

/** An official MCP client, connected for the rest of the test. The 2.x one can be pinned to a protocol `revision`. */
export async function connectMcp(
  relay,
  { token = ADMIN_TOKEN, over = 'http', format, library = '1.x', revision, authProvider } = {},
) {
  const { Client, Http, Stdio } = LIBRARIES[library];
  const client = new Client(
    { name: 'test', version: '1.0.0' },
    revision && { versionNegotiation: { mode: { pin: revision } } },
  );
  await client.connect(
    over === 'http'
      ? new Http(new URL(format ? `/mcp?format=${format}` : '/mcp', relay.url), {
          requestInit: { headers: { authorization: `Bearer ${token}` } },
          authProvider,
        })
      : new Stdio({
          command: process.execPath,
          args: [CLI, 'mcp', '--url', relay.url, '--token', token, ...(format ? ['--format', format] : [])],
        }),
  );
  onTestFinished(() => client.close());

  async function answer(name, input, isError) {
    const result = await client.callTool({ name, arguments: input });
    const { _meta, ...answered } = result;
    expect(answered).toEqual({ content: [{ type: 'text', text: expect.any(String) }], isError });
    return result.content[0].text;
  }

  return {
    client,
    /** The text of a call that has to succeed. */
    call: (name, input = {}) => answer(name, input, undefined),
    /** The text of a call that has to fail. */
    refusal: (name, input = {}) => answer(name, input, true),
  };
}
