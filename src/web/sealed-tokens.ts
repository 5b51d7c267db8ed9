// A session's cookie and an invitation's link each hold a random secret, and the database holds a token encrypted
// under it. So the secret is no token to the API, the database alone gives none away, and deleting the row ends it.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { hashToken } from '../projects/tokens.ts';
import type { Row } from '../store/schema.ts';
import type { Db } from '../store/store.ts';
import { DAY } from '../time.ts';

type Kind = Row<'sealed_tokens'>['kind'];

export const LIFETIMES: Record<Kind, number> = { session: 14 * DAY, invitation: 7 * DAY };

const CIPHER = 'aes-256-ctr';
/** Each key encrypts one text only, so the counter can always start at zero. */
const COUNTER = Buffer.alloc(16);

/** Stores a token, and gives the secret that opens it. */
export async function seal(db: Db, kind: Kind, token: string): Promise<string> {
  const key = randomBytes(32);
  const secret = key.toString('hex');
  await db
    .deleteFrom('sealed_tokens')
    .where('kind', '=', 'session')
    .where('expires_at', '<', Date.now())
    .execute();
  await db
    .insertInto('sealed_tokens')
    .values({
      hash: hashToken(secret),
      kind,
      token_id: db.selectFrom('tokens').select('id').where('hash', '=', hashToken(token)),
      sealed: createCipheriv(CIPHER, key, COUNTER).update(token).toString('base64'),
      expires_at: Date.now() + LIFETIMES[kind],
    })
    .execute();
  return secret;
}

/** The token behind a secret, unless it has expired or been discarded. */
export async function unseal(db: Db, kind: Kind, secret: string): Promise<string | undefined> {
  const row = await db
    .selectFrom('sealed_tokens')
    .select('sealed')
    .where((row) => row.and({ kind, hash: hashToken(secret) }))
    .where('expires_at', '>', Date.now())
    .executeTakeFirst();
  if (!row) return undefined;
  return createDecipheriv(CIPHER, Buffer.from(secret, 'hex'), COUNTER)
    .update(row.sealed, 'base64')
    .toString();
}

/** Whether there was one to discard. Of two requests at once, only one hears yes. */
export async function discard(db: Db, kind: Kind, secret: string): Promise<boolean> {
  const row = await db
    .deleteFrom('sealed_tokens')
    .where((row) => row.and({ kind, hash: hashToken(secret) }))
    .returning('hash')
    .executeTakeFirst();
  return row !== undefined;
}

/** When each invitation that nobody has accepted expires, by its token's id. */
export async function openInvitations(db: Db): Promise<Map<number | null, number>> {
  const rows = await db
    .selectFrom('sealed_tokens')
    .select(['token_id', 'expires_at'])
    .where('kind', '=', 'invitation')
    .execute();
  return new Map(rows.map(({ token_id, expires_at }) => [token_id, expires_at]));
}
