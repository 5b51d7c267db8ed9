// The one exception to the strict view. Until a project has a repository, that view has little to show, and while only
// this machine can send to it, there is no stranger to keep out.

import type { IncomingHttpHeaders } from 'node:http';
import type { Settings } from '../settings.ts';
import type { Db } from '../store/store.ts';

export const LOOPBACK = /^(localhost|127(\.\d+){3}|::1|\[::1\])$/;
const FORWARDING_HEADER = /forwarded|^(?:via|x-real-ip|x-original-host|cf-ray)$|(?:client|connecting)-ip$/;

const isLoopbackUrl = (url: string): boolean => LOOPBACK.test(URL.parse(url)?.hostname ?? '');

/** Whether agents and webhooks get the labelled view of this project. */
export function isFirstTry(
  settings: Settings,
  { repo, exposed }: { repo: string | null; exposed: boolean },
): boolean {
  return repo === null && !exposed && !settings.strict && isLocalRelay(settings);
}

export function isLocalRelay({ host, ingestHost = host, publicUrl, ingestUrl }: Settings): boolean {
  return (
    [host, ingestHost].every((name) => LOOPBACK.test(name)) &&
    [publicUrl, ingestUrl].every((url) => url === undefined || isLoopbackUrl(url))
  );
}

/** A proxy or a tunnel can bring strangers to a relay that listens on loopback. */
export function isProxied(headers: IncomingHttpHeaders): boolean {
  return (
    !isLoopbackUrl(`http://${headers.host}`) ||
    Object.keys(headers).some((name) => FORWARDING_HEADER.test(name))
  );
}

/** Ends the exception for good. Call it before a stranger's event is stored. */
export async function markExposed(db: Db, projectId: number): Promise<void> {
  await db.updateTable('projects').set({ exposed: 1 }).where('id', '=', projectId).execute();
}
