import { parseDsn } from '../../envelope/index.ts';
import { Problem } from '../problem.ts';
import type { Db } from '../store/store.ts';
import { LOOPBACK } from './first-try.ts';
import { listProjects } from './projects.ts';

/** Refuses an upstream at one of this relay's `addresses`, unless it is another project's DSN. */
export async function refuseOwnUpstream(
  db: Db,
  slug: string,
  upstreamDsn: string | null | undefined,
  addresses: string[],
): Promise<void> {
  const upstream = parseDsn(upstreamDsn ?? '');
  if (!upstream || !addresses.map(placeOf).includes(placeOf(upstream.baseUrl))) return;
  const others = (await listProjects(db)).filter((project) => project.slug !== slug);
  if (others.some(({ keys }) => keys.some(({ publicKey }) => publicKey === upstream.publicKey))) return;
  throw new Problem(
    'bad_request',
    "upstreamDsn is this relay's own address, so envelopes would loop. Give the DSN that Sentry shows.",
  );
}

function placeOf(address: string): string {
  const { hostname, port, pathname } = new URL(address);
  return `${LOOPBACK.test(hostname) ? 'localhost' : hostname}:${port}${pathname.replace(/\/$/, '')}`;
}
