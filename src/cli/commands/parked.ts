import type { Command } from 'commander';
import { command } from '../../command.ts';
import { Problem } from '../../problem.ts';
import { callJson } from '../client.ts';
import { type RemoteOptions, remoteCommand, wholeNumber } from '../options.ts';
import { print, printJson, printTable } from '../terminal.ts';

export function addParked(program: Command): void {
  const parked = program.command('parked').description('list and retry work that kept failing');

  remoteCommand(parked, 'list', 'list them, with their errors', 'parked list').action(
    async (options: RemoteOptions) => {
      const answer = await callJson(options, 'list_parked');
      if (options.json) return printJson(answer);
      if (answer.issues)
        printTable(answer.issues, {
          ISSUE: ({ issueId }) => issueId,
          PROJECT: ({ project }) => project,
          WORK: ({ work }) => work,
          ERROR: ({ error }) => error,
        });
      if (answer.jobs)
        printTable(answer.jobs, {
          PROJECT: ({ project }) => project,
          WORK: ({ work }) => work,
          ERROR: ({ error }) => error,
        });
      if (answer.parked.length === 0)
        return answer.issues || answer.jobs ? undefined : print('Nothing is parked.');
      printTable(answer.parked, {
        ID: ({ id }) => id,
        PROJECT: ({ project }) => project,
        RECEIVED: ({ receivedAt }) => receivedAt,
        BYTES: ({ bytes }) => bytes,
        ERROR: ({ error }) => error,
      });
    },
  );

  remoteCommand(parked, 'retry', 'try one again, or all of them', 'parked retry', 'parked retry 812')
    .argument('[id]', 'its number in the list', wholeNumber(1, Number.MAX_SAFE_INTEGER))
    .action(async (id: number | undefined, options: RemoteOptions) => {
      const answer = await callJson(options, 'retry_parked', { id });
      if (id !== undefined && answer.retried === 0)
        throw new Problem(
          'not_found',
          `Envelope ${id} is not parked. See \`${command('parked list', options.data)}\`.`,
        );
      if (options.json) printJson(answer);
      else print(`Back in line: ${answer.retried}.`);
    });
}
