// Where the parts are wired together.
import { writeFile } from 'node:fs/promises';
import type { Context } from './context.ts';
import { createBodies } from './http/bodies.ts';
import { checkPorts, drain, listen, listenersOf } from './http/listen.ts';
import type { Services } from './http/services.ts';
import { createAccept } from './ingest/accept.ts';
import { createAdmission } from './ingest/admission.ts';
import { createLog } from './log.ts';
import { createMetrics } from './metrics.ts';
import { type Bootstrap, bootstrap } from './projects/bootstrap.ts';
import { openDirectory } from './projects/directory.ts';
import { findGrant, hashToken } from './projects/tokens.ts';
import { addressFile, type Settings } from './settings.ts';
import { prepareDataFolder, setUpStore } from './store/setup.ts';
import { startWorker } from './worker/start.ts';

export interface Relay extends Bootstrap {
  services: Services;
  /** Finishes the requests in flight and the work in hand, then lets go of everything. */
  close(): Promise<void>;
}

export async function startRelay(settings: Settings): Promise<Relay> {
  // First, so that a start that is going to fail does not use up the token that only the first start shows.
  const listeners = listenersOf(settings);
  await checkPorts(listeners);
  if (!settings.adminToken) await prepareDataFolder(settings.data);
  const store = await setUpStore(settings);
  const context: Context = { settings, store, log: createLog(settings.logLevel) };

  const admission = createAdmission(settings, store.timings.commit);
  const worker = startWorker(context, admission.measured);
  const directory = await openDirectory(store.db);
  const givenAdmin = settings.adminToken && hashToken(settings.adminToken);
  let publicUrl = settings.publicUrl ?? '';
  let ingestUrl = settings.ingestUrl ?? publicUrl;

  const services: Services = {
    ...context,
    directory,
    worker,
    accept: createAccept(context, directory, admission, worker.wake),
    metrics: createMetrics(),
    bodies: createBodies(store.timings),
    publicUrl: () => publicUrl,
    ingestUrl: () => ingestUrl,
    // The given admin token is never stored, so changing the setting revokes it.
    authenticate: async (token) =>
      hashToken(token) === givenAdmin
        ? { name: 'admin', scopes: ['admin'], within: null }
        : findGrant(store.db, token),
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
    await store.close();
  }

  try {
    const first = await bootstrap(context);
    await Promise.all([directory.refresh(), app.ready(), worker.started]);
    const address = await listen(app, listeners.main);
    const ingestAddress = ingest ? await listen(ingest.app, ingest.at) : address;
    publicUrl ||= address;
    worker.setPublicUrl(publicUrl);
    ingestUrl ||= ingestAddress;
    // On PostgreSQL, with a given admin token, there may be no data folder.
    await writeFile(addressFile(settings.data), `${address}\n`).catch(() => {});
    return { ...first, services, close };
  } catch (error) {
    await close();
    throw error;
  }
}
