// Where the parts are wired together.

import { writeFile } from 'node:fs/promises';
import type { Context } from './context.ts';
import { createBodies } from './http/bodies.ts';
import { drain, listen, listenersOf } from './http/listen.ts';
import type { Services } from './http/services.ts';
import { createAccept } from './ingest/accept.ts';
import { createAdmission } from './ingest/admission.ts';
import type { Log } from './log.ts';
import { createMetrics } from './metrics.ts';
import { type Bootstrap, bootstrap } from './projects/bootstrap.ts';
import { openDirectory } from './projects/directory.ts';
import { trackLastUse } from './projects/last-use.ts';
import { findGrant, hashToken } from './projects/tokens.ts';
import { addressFile, type Settings } from './settings.ts';
import { prepareDataFolder, setUpStore } from './store/setup.ts';
import type { StartWorker } from './worker/start.ts';
import { startWorkerThread } from './worker/start.ts';

export interface Relay extends Bootstrap {
  services: Services;
  /** Where it listens. */
  address: string;
  /** Finishes the requests in flight and the work in hand, then lets go of everything. */
  close(): Promise<void>;
}

export async function startRelay(
  settings: Settings,
  log: Log,
  startWorker: StartWorker = startWorkerThread,
): Promise<Relay> {
  const listeners = listenersOf(settings);
  if (!settings.adminToken) await prepareDataFolder(settings.data);
  const store = await setUpStore(settings);

  const admission = createAdmission(settings, store.timings.commit);
  const worker = startWorker({ settings, store, log }, admission.measured);
  const context: Context = { settings, store, log, wake: () => worker.tell('wake') };
  const lastUse = trackLastUse(store.db);
  const directory = await openDirectory(store.db, lastUse);
  const givenAdmin = settings.adminToken && hashToken(settings.adminToken);
  let starting = true;
  let publicUrl = settings.publicUrl ?? '';
  let ingestUrl = settings.ingestUrl ?? publicUrl;

  const services: Services = {
    ...context,
    directory,
    lastUse,
    worker,
    accept: createAccept(context, directory, admission),
    metrics: createMetrics(),
    bodies: createBodies(store.timings),
    isStarting: () => starting,
    publicUrl: () => publicUrl,
    ingestUrl: () => ingestUrl,
    // The given admin token is never stored, so changing the setting revokes it.
    async authenticate(token) {
      const hash = hashToken(token);
      if (hash === givenAdmin) return { name: 'admin', scopes: ['admin'], within: null };
      const grant = await findGrant(store.db, token);
      if (grant) lastUse.note('tokens', hash);
      return grant;
    },
  };
  // Loaded only now, so that the worker thread starts up meanwhile.
  const [{ createIngestServer, createServer }, { webRoutes }] = await Promise.all([
    import('./http/server.ts'),
    import('./web/index.ts'),
  ]);
  const app = await createServer(services, webRoutes);
  const ingest = listeners.ingest && { app: createIngestServer(services), at: listeners.ingest };

  async function close(): Promise<void> {
    await Promise.all([drain(app, store.timings.drain), ingest && drain(ingest.app, store.timings.drain)]);
    directory.close();
    await worker.stop();
    await lastUse.close();
    await store.close();
  }

  try {
    const [failure] = await Promise.all([Promise.race([worker.started, worker.failed]), app.ready()]);
    if (failure) throw failure;
    const address = await listen(app, listeners.main);
    const ingestAddress = ingest ? await listen(ingest.app, ingest.at) : address;
    publicUrl ||= address;
    ingestUrl ||= ingestAddress;
    worker.tell({ publicUrl });
    // Last, so that a start that fails does not use up the token that only the first start shows.
    const first = await bootstrap(context);
    await directory.refresh();
    context.wake();
    starting = false;
    // On PostgreSQL, with a given admin token, there may be no data folder.
    await writeFile(addressFile(settings.data), `${address}\n`).catch(() => {});
    return { ...first, services, address, close };
  } catch (error) {
    await close();
    throw error;
  }
}
