// Where the parts are wired together.
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer as createNetServer } from 'node:net';
import type { Context } from './context.ts';
import type { App, Services } from './http/services.ts';
import { createAccept } from './ingest/accept.ts';
import { createAdmission } from './ingest/admission.ts';
import { createLog } from './log.ts';
import { createMetrics } from './metrics.ts';
import { Problem } from './problem.ts';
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
  await checkPort(settings);
  if (!settings.adminToken) await prepareDataFolder(settings.data);
  const store = await setUpStore(settings);
  const context: Context = { settings, store, log: createLog(settings.logLevel) };

  const admission = createAdmission(settings);
  const worker = startWorker(context, admission.measured);
  const directory = await openDirectory(store.db);
  const givenAdmin = settings.adminToken && hashToken(settings.adminToken);
  let publicUrl = settings.publicUrl ?? '';

  const services: Services = {
    ...context,
    directory,
    worker,
    accept: createAccept(context, directory, admission, worker.wake),
    metrics: createMetrics(),
    publicUrl: () => publicUrl,
    // The given admin token is never stored, so changing the setting revokes it.
    authenticate: async (token) =>
      hashToken(token) === givenAdmin ? { scopes: ['admin'], within: null } : findGrant(store.db, token),
  };
  // Loaded only now, so that the worker thread starts up meanwhile.
  const [{ createServer }, { webRoutes }] = await Promise.all([
    import('./http/server.ts'),
    import('./web/index.ts'),
  ]);
  const app = await createServer(services, webRoutes);

  async function close(): Promise<void> {
    // A client that is cut off while it sends got no 200, so nothing was promised.
    const cutOff = setTimeout(() => app.server.closeAllConnections(), store.timings.drain);
    const sweep = setInterval(() => app.server.closeIdleConnections(), 50);
    await app.close();
    clearTimeout(cutOff);
    clearInterval(sweep);
    directory.close();
    await worker.stop();
    await store.close();
  }

  try {
    const first = await bootstrap(context);
    await Promise.all([directory.refresh(), app.ready(), worker.started]);
    const address = await listen(app, settings);
    publicUrl ||= address;
    // On PostgreSQL, with a given admin token, there may be no data folder.
    await writeFile(addressFile(settings.data), `${address}\n`).catch(() => {});
    return { ...first, services, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function listen(app: App, { port, host }: Settings): Promise<string> {
  await app.listen({ port, host });
  const name = host === '0.0.0.0' || host === '::' ? 'localhost' : host.includes(':') ? `[${host}]` : host;
  return `http://${name}:${(app.server.address() as AddressInfo).port}`;
}

async function checkPort({ port, host }: Settings): Promise<void> {
  const probe = createNetServer().listen(port, host);
  try {
    await once(probe, 'listening');
    await once(probe.close(), 'close');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const fault =
      code === 'EADDRINUSE'
        ? `Port ${port} is already in use. Stop what is using it, or pass another with --port.`
        : `Cannot listen on ${host} port ${port} (${code}). Check --host and --port.`;
    throw new Problem('conflict', fault);
  }
}
