import { parentPort, workerData } from 'node:worker_threads';
import { createLog } from '../log.ts';
import type { Settings } from '../settings.ts';
import type { ToWorker } from './work.ts';
import { startWork } from './work.ts';

const settings = workerData as Settings;
const hear = await startWork(settings, await createLog(settings.logLevel), (message) =>
  parentPort?.postMessage(message),
);

parentPort?.on('message', async (message: ToWorker) => {
  await hear(message);
  if (message === 'stop') process.exit();
});
