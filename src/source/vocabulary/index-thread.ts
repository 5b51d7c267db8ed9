// Builds one vocabulary and ends, which gives its memory back. Ingest does not wait for a thread of its own.
import { workerData } from 'node:worker_threads';
import type { StoreSettings } from '../../settings.ts';
import { openStore } from '../../store/store.ts';
import { buildVocabulary } from './build.ts';
import type { Sources } from './sources.ts';

const { settings, sources } = workerData as { settings: StoreSettings; sources: Sources };
const store = await openStore(settings);
try {
  await buildVocabulary(store, sources);
} finally {
  await store.close();
}
