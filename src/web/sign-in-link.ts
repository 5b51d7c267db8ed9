import { randomBytes } from 'node:crypto';
import type { Services } from '../http/services.ts';
import { LOOPBACK } from '../projects/first-try.ts';
import { hashToken } from '../projects/tokens.ts';
import { MINUTE } from '../time.ts';

const LIFETIME = 15 * MINUTE;

/** The link that each running relay printed, until it is used. */
const unused = new WeakMap<Services, { codeHash: string; token: string; expires: number }>();

/** The address that `serve` prints. Others may read a log, so it signs in only where they cannot reach the relay. */
export async function signInLink(services: Services, adminToken: string): Promise<string> {
  const address = services.publicUrl();
  if (![services.settings.host, new URL(address).hostname].every((host) => LOOPBACK.test(host)))
    return `${address}/`;
  const code = randomBytes(18).toString('hex');
  unused.set(services, { codeHash: hashToken(code), token: adminToken, expires: Date.now() + LIFETIME });
  return `${address}/sign-in/${code}`;
}

/** The token that a link's code stands for, once. */
export function redeem(services: Services, code: string): string | undefined {
  const link = unused.get(services);
  if (link?.codeHash !== hashToken(code)) return undefined;
  unused.delete(services);
  return Date.now() < link.expires ? link.token : undefined;
}
