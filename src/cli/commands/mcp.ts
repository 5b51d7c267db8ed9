import type { Command } from 'commander';
import { VERSION } from '../../version.ts';
import { restReader } from '../client.ts';
import { examples, type RemoteOptions, withRemoteFlags } from '../options.ts';

export function addMcp(program: Command): void {
  withRemoteFlags(program.command('mcp'))
    .description('serve MCP over stdio, reading from a running relay')
    .addHelpText('after', examples('mcp --url https://errors.example.com --token TOKEN'))
    .action(async (remote: RemoteOptions) => {
      const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
      const { createMcpServer } = await import('../../../mcp/server.ts');
      await createMcpServer(restReader(remote), VERSION).connect(new StdioServerTransport());
    });
}
