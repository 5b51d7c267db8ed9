// A session is a row in the database, so any relay can open it, and signing out or revoking its token ends it.
import { type Grant, hashToken } from '../projects/tokens.ts';
import { SECOND } from '../time.ts';
import { isHttps } from './protection.ts';
import { discard, LIFETIMES, seal, unseal } from './sealed-tokens.ts';
import type { Visit } from './visit.ts';

/** How many relays' cookies are tried for one request. */
const MOST_COOKIES = 8;

/** `token` must have been authenticated. */
export async function startSession(visit: Visit, token: string): Promise<void> {
  await discardSessions(visit);
  const secret = await seal(visit.services.store.db, 'session', token);
  visit.session = secret;
  const { name, options } = cookieOf(visit);
  visit.reply.setCookie(name, secret, { ...options, maxAge: LIFETIMES.session / SECOND });
}

export async function endSession(visit: Visit): Promise<void> {
  await discardSessions(visit);
  const { name, options } = cookieOf(visit);
  visit.reply.clearCookie(name, options);
}

export async function readSession(visit: Visit): Promise<Grant | undefined> {
  const { store, authenticate } = visit.services;
  for (const secret of secretsOf(visit)) {
    const token = await unseal(store.db, 'session', secret);
    if (!token) continue;
    visit.session = secret;
    return authenticate(token);
  }
  return undefined;
}

async function discardSessions(visit: Visit): Promise<void> {
  for (const secret of secretsOf(visit)) await discard(visit.services.store.db, 'session', secret);
}

/** This address's cookie, and then those of other ports, which may be relays on the same database. */
function secretsOf(visit: Visit): string[] {
  const { prefix, name } = cookieOf(visit);
  const { cookies } = visit.request;
  const others = Object.keys(cookies).filter((other) => other !== name && other.startsWith(prefix));
  return [name, ...others].slice(0, MOST_COOKIES).flatMap((each) => cookies[each] ?? []);
}

/**
 * Named after the address, since all ports of a host share their cookies. `__Host-` keeps sibling domains from setting
 * it, and Lax lets a link from a chat open signed in.
 */
function cookieOf({ services, request }: Visit) {
  const secure = isHttps(services);
  const prefix = secure ? '__Host-essence_session_' : 'essence_session_';
  return {
    prefix,
    name: prefix + hashToken(`${request.host} ${services.publicUrl()}`).slice(0, 8),
    options: { path: '/', httpOnly: true, sameSite: 'lax', secure } as const,
  };
}
