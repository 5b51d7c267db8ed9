// A relay in the test's own process, worker and all. It starts in a moment, since its modules are loaded already.

import { Command } from 'commander';
import { pino } from 'pino';
import { addServe } from '../../dist/src/cli/commands/serve.js';
import { startRelay } from '../../dist/src/relay.js';
import { startWork } from '../../dist/src/worker/work.js';

/** What `serve` makes of these arguments. */
function settingsOf(args) {
  const program = new Command().exitOverride();
  addServe(program);
  program.commands[0].action(() => {});
  return program.parse(args, { from: 'user' }).commands[0].opts();
}

function startWorker({ settings, log }, onBacklog) {
  const hearing = startWork(settings, log, ({ backlog }) => backlog && onBacklog(backlog));
  const tell = (message) => hearing.then((hear) => hear(message));
  return {
    tell,
    isRunning: () => true,
    started: hearing.then(() => {}),
    failed: new Promise(() => {}),
    stop: () => tell('stop'),
  };
}

export async function startInProcess([serve, ...flags], adminToken, timings) {
  const output = { stderr: '' };
  const log = pino(
    {},
    {
      write(line) {
        output.stderr += line;
      },
    },
  );
  const relay = await startRelay(
    { ...settingsOf([serve, '--timings', timings, ...flags]), adminToken },
    log,
    startWorker,
  );
  let stopped = null;
  return {
    url: relay.address,
    output,
    stop(signal) {
      if (signal) throw new Error('Only a relay that was started as a program takes a signal');
      stopped ??= relay.close();
      return stopped;
    },
  };
}
