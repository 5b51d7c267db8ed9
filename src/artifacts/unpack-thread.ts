// A thread that lives for one upload, on a connection of its own.
import { parentPort, workerData } from 'node:worker_threads';
import { Problem } from '../problem.ts';
import { openStore } from '../store/store.ts';
import type { Job, Outcome } from './assemble.ts';
import { unpackUpload } from './unpack.ts';

const { settings, upload } = workerData as Job;
const store = await openStore(settings);
let outcome: Outcome;
try {
  outcome = { bundles: await unpackUpload(store, upload) };
} catch (error) {
  if (!(error instanceof Problem) && !store.engine.isOutage(error)) throw error;
  outcome = error instanceof Problem ? { refusal: error.message } : { outage: true };
} finally {
  await store.close();
}
parentPort?.postMessage(outcome);
