import type { AddressInfo } from 'node:net';
import { Problem } from '../problem.ts';
import type { Settings } from '../settings.ts';
import type { App } from './services.ts';

interface Listener {
  port: number;
  host: string;
  /** How its flags start. */
  flag: '--' | '--ingest-';
}

type Listeners = { main: Listener; ingest?: Listener };

export function listenersOf({ port, host, ingestPort, ingestHost }: Settings): Listeners {
  const main: Listener = { port, host, flag: '--' };
  if (ingestPort !== undefined)
    return { main, ingest: { port: ingestPort, host: ingestHost ?? host, flag: '--ingest-' } };
  if (ingestHost) throw new Problem('bad_request', '--ingest-host needs --ingest-port.');
  return { main };
}

/** Gives the address. */
export async function listen(app: App, { port, host, flag }: Listener): Promise<string> {
  await app.listen({ port, host }).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Problem(
      'conflict',
      code === 'EADDRINUSE'
        ? `Port ${port} is already in use. Stop what is using it, or pass another with ${flag}port.`
        : `Cannot listen on ${host} port ${port} (${code}). Check ${flag}host and ${flag}port.`,
    );
  });
  const name = host === '0.0.0.0' || host === '::' ? 'localhost' : host.includes(':') ? `[${host}]` : host;
  return `http://${name}:${(app.server.address() as AddressInfo).port}`;
}

/** Stops listening, and gives the requests in flight `timeout` milliseconds. */
export async function drain(app: App, timeout: number): Promise<void> {
  // A client that is cut off while it sends got no 200, so nothing was promised.
  const cutOff = setTimeout(() => app.server.closeAllConnections(), timeout);
  const sweep = setInterval(() => app.server.closeIdleConnections(), 50);
  await app.close();
  clearTimeout(cutOff);
  clearInterval(sweep);
}
