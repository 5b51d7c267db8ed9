import { type Command, Option } from 'commander';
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
      serveStdio(() => createMcpServer((name, input) => call(remote, name, input), remote.format, VERSION));
    });
}
