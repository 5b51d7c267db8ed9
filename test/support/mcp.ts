import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished } from 'vitest';
import { ADMIN_TOKEN, CLI } from './relay.ts';

/** The official MCP client, connected for the rest of the test. */
export async function connectMcp(relay, { token = ADMIN_TOKEN, over = 'http' } = {}) {
  const client = new Client({ name: 'test', version: '1.0.0' });
  await client.connect(
    over === 'http'
      ? new StreamableHTTPClientTransport(new URL('/mcp', relay.url), {
          requestInit: { headers: { authorization: `Bearer ${token}` } },
        })
      : new StdioClientTransport({
          command: process.execPath,
          args: [CLI, 'mcp', '--url', relay.url, '--token', token],
        }),
  );
  onTestFinished(() => client.close());

  async function answer(name, input, isError) {
    const result = await client.callTool({ name, arguments: input });
    expect(result).toEqual({ content: [{ type: 'text', text: expect.any(String) }], isError });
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
