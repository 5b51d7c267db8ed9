// A session is `token id.expiry.signature`, signed with the token's hash. So any relay can check it, it ends when
// the token is revoked, and it is no use as a token to the other local servers that a browser shows cookies to.
import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Services } from '../http/services.ts';
import { type Grant, hashToken, type Scope } from '../projects/tokens.ts';
import { DAY, SECOND } from '../time.ts';
import { isHttps } from './protection.ts';
import type { Visit } from './visit.ts';

const LIFETIME = 14 * DAY;
/** Stands for the id of ESSENCE_ADMIN_TOKEN, which is not stored. */
const GIVEN_ADMIN = 0;

/** `token` must have been authenticated. */
export async function startSession({ services, reply }: Visit, token: string): Promise<void> {
  const hash = hashToken(token);
  const row = await services.store.db
    .selectFrom('tokens')
    .select('id')
    .where('hash', '=', hash)
    .executeTakeFirst();
  const claim = `${row?.id ?? GIVEN_ADMIN}.${Date.now() + LIFETIME}`;
  const { name, options } = cookieOf(services);
  reply.setCookie(name, `${claim}.${sign(claim, hash)}`, { ...options, maxAge: LIFETIME / SECOND });
}

export function endSession({ services, reply }: Visit): void {
  const { name, options } = cookieOf(services);
  reply.clearCookie(name, options);
}

export async function readSession({ services, request }: Visit): Promise<Grant | undefined> {
  const session = request.cookies[cookieOf(services).name] ?? '';
  const [, id, expiry, signature] = /^(\d{1,9})\.(\d{1,15})\.([\w-]{43})$/.exec(session) ?? [];
  if (!signature || Number(expiry) < Date.now()) return undefined;
  const token = await findToken(services, Number(id));
  const genuine =
    token && timingSafeEqual(Buffer.from(signature), Buffer.from(sign(`${id}.${expiry}`, token.hash)));
  return genuine ? token.grant : undefined;
}

async function findToken(
  { store, settings: { adminToken } }: Services,
  id: number,
): Promise<{ hash: string; grant: Grant } | undefined> {
  if (id === GIVEN_ADMIN && adminToken)
    return { hash: hashToken(adminToken), grant: { scopes: ['admin'], projectId: null } };
  const row = await store.db.selectFrom('tokens').selectAll().where('id', '=', id).executeTakeFirst();
  return (
    row && { hash: row.hash, grant: { scopes: row.scopes.split(' ') as Scope[], projectId: row.project_id } }
  );
}

function sign(claim: string, tokenHash: string): string {
  return createHmac('sha256', tokenHash).update(`session ${claim}`).digest('base64url');
}

/** Lax, so that a link to an issue from a chat opens signed in. The prefix keeps sibling domains from setting it. */
function cookieOf(services: Services) {
  const secure = isHttps(services);
  return {
    name: secure ? '__Host-essence_session' : 'essence_session',
    options: { path: '/', httpOnly: true, sameSite: 'lax', secure } as const,
  };
}
