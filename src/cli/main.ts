#!/usr/bin/env node
import { Command } from 'commander';
import { Problem } from '../problem.ts';
import { VERSION } from '../version.ts';
import { addAlerts } from './commands/alerts.ts';
import { addCall } from './commands/call.ts';
import { addDemo } from './commands/demo.ts';
import { addDoctor } from './commands/doctor.ts';
import { addInit } from './commands/init.ts';
import { addIssues } from './commands/issues.ts';
import { addMcp } from './commands/mcp.ts';
import { addParked } from './commands/parked.ts';
import { addProject } from './commands/project.ts';
import { addSentry } from './commands/sentry.ts';
import { addServe } from './commands/serve.ts';
import { addSpec } from './commands/spec.ts';
import { addToken } from './commands/token.ts';
import { addTransfer } from './commands/transfer.ts';
import { examples } from './options.ts';
import { plain } from './terminal.ts';

const EXIT_FAILED = 1;
const EXIT_USAGE = 2;

const program = new Command('essence-relay')
  .description('A Sentry-compatible relay that gives coding agents each issue in at most 500 tokens.')
  .version(VERSION)
  .configureOutput({
    outputError: (message, write) => write(`${plain(message).trim().replaceAll('\n', ' ')} See --help.\n`),
  })
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT_USAGE))
  .addHelpText('after', examples('demo', 'serve', 'issues', 'essence 1'));

for (const add of [
  addServe,
  addDemo,
  addInit,
  addIssues,
  addProject,
  addDoctor,
  addAlerts,
  addSentry,
  addToken,
  addParked,
  addCall,
  addMcp,
  addSpec,
  addTransfer,
])
  add(program);

// A reader such as `head` may have seen enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? 0 : EXIT_FAILED),
);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Problem)) throw error;
  console.error(`error: ${plain(error.message)}`);
  process.exitCode = EXIT_FAILED;
}
