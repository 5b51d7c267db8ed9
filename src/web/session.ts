// A session is a token's id, and the token itself sealed under its stored hash. So any relay can open it, and it ends
// when the token is revoked. The cookie alone is no token to the other local servers that a browser shows it to, and
// the database alone cannot make one.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Services } from '../http/services.ts';
import { type Grant, hashToken } from '../projects/tokens.ts';
import { DAY, SECOND } from '../time.ts';
import { isHttps } from './protection.ts';
import type { Visit } from './visit.ts';

const LIFETIME = 14 * DAY;
/** Stands for the id of ESSENCE_ADMIN_TOKEN, which is not stored. */
const GIVEN_ADMIN = 0;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** `token` must have been authenticated. */
export async function startSession({ services, reply }: Visit, token: string): Promise<void> {
  const hash = hashToken(token);
  const row = await services.store.db
    .selectFrom('tokens')
    .select('id')
    .where('hash', '=', hash)
    .executeTakeFirst();
  const sealed = seal(JSON.stringify([token, Date.now() + LIFETIME]), hash);
  const { name, options } = cookieOf(services);
  reply.setCookie(name, `${row?.id ?? GIVEN_ADMIN}.${sealed}`, { ...options, maxAge: LIFETIME / SECOND });
}

export function endSession({ services, reply }: Visit): void {
  const { name, options } = cookieOf(services);
  reply.clearCookie(name, options);
}

export async function readSession({ services, request }: Visit): Promise<Grant | undefined> {
  const session = request.cookies[cookieOf(services).name] ?? '';
  const [, id, sealed] = /^(\d{1,9})\.([\w-]+)$/.exec(session) ?? [];
  const hash = sealed && (await hashOf(services, Number(id)));
  const opened = sealed && hash && unseal(sealed, hash);
  if (!opened) return undefined;
  const [token, expiry] = JSON.parse(opened) as [string, number];
  return expiry > Date.now() ? services.authenticate(token) : undefined;
}

async function hashOf({ store, settings }: Services, id: number): Promise<string | undefined> {
  if (id === GIVEN_ADMIN) return settings.adminToken && hashToken(settings.adminToken);
  return (await store.db.selectFrom('tokens').select('hash').where('id', '=', id).executeTakeFirst())?.hash;
}

function seal(text: string, hash: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', Buffer.from(hash, 'hex'), nonce);
  return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString(
    'base64url',
  );
}

function unseal(sealed: string, hash: string): string | undefined {
  const bytes = Buffer.from(sealed, 'base64url');
  try {
    const nonce = bytes.subarray(0, NONCE_BYTES);
    const decipher = createDecipheriv('aes-256-gcm', Buffer.from(hash, 'hex'), nonce, {
      authTagLength: TAG_BYTES,
    });
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([
      decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)),
      decipher.final(),
    ]).toString();
  } catch {
    return undefined;
  }
}

/** Lax, so that a link to an issue from a chat opens signed in. The prefix keeps sibling domains from setting it. */
function cookieOf(services: Services) {
  const secure = isHttps(services);
  return {
    name: secure ? '__Host-essence_session' : 'essence_session',
    options: { path: '/', httpOnly: true, sameSite: 'lax', secure } as const,
  };
}
