import { type Command, Option } from 'commander';
import { AGENT_HEADER } from '../../../api/scopes.ts';
import type { Format } from '../../../essence/model/terms.ts';
import { VERSION } from '../../version.ts';
import { call } from '../client.ts';
import { examples, type RemoteOptions, withRemoteFlags } from '../options.ts';

export function addMcp(program: Command): void {
  withRemoteFlags(program.command('mcp'))
    .description('serve MCP over stdio, reading from a running relay')
    .addOption(
      new Option('--format <format>', "the tools' default form").choices(['text', 'json']).default('json'),
    )
    .addHelpText('after', examples('mcp --format text --url https://errors.example.com --token TOKEN'))
    .action(async (remote: RemoteOptions & { format: Format }) => {
      const { serveStdio } = await import('@modelcontextprotocol/server/stdio');
      const { createMcpServer } = await import('../../../mcp/server.ts');
      // Without a token it falls back on the admin's, and must not hand an agent what that can do.
      const agent = {
        ...remote,
        headers: { [AGENT_HEADER]: remote.token === undefined ? 'read-only' : 'yes' },
      };
      serveStdio(() => createMcpServer((name, input) => call(agent, name, input), remote.format, VERSION));
    });
}
