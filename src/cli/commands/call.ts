import type { Command } from 'commander';
import { readJsonObject } from '../../../envelope/json.ts';
import { Problem } from '../../problem.ts';
import { call } from '../client.ts';
import { examples, type RemoteOptions, withRemoteFlags } from '../options.ts';
import { print } from '../terminal.ts';

export function addCall(program: Command): void {
  withRemoteFlags(program.command('call <operation> [arguments]'))
    .description('run any operation of /openapi.json by its operationId, with its arguments as JSON')
    .addHelpText(
      'after',
      examples('call read_stats', `call hydrate_frames '{"issueId":"SHOP-42","format":"text"}'`),
    )
    .action(async (name: string, json: string | undefined, remote: RemoteOptions) => {
      const input = readJsonObject(Buffer.from(json ?? '{}'));
      if (!input)
        throw new Problem('bad_request', `The arguments must be a JSON object, such as '{"issueId":"42"}'.`);
      print(await call(remote, name, input));
    });
}
