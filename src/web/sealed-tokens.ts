// A session's cookie and an invitation's link each hold a random secret, and the database holds a token encrypted
// under it. So the secret is no token to the API, the database alone gives none away, and deleting the row ends it.
// What came of a form may hold a new token, so it is kept in the same way, for a short while.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { Problem } from '../problem.ts';
import { hashToken } from '../projects/tokens.ts';
import type { Row } from '../store/schema.ts';
import type { Db } from '../store/store.ts';
import { DAY, MINUTE, SECOND } from '../time.ts';

type Kind = Row<'sealed_tokens'>['kind'];

export const LIFETIMES: Record<Kind, number> = { session: 14 * DAY, invitation: 7 * DAY, form: 10 * MINUTE };

const CIPHER = 'aes-256-ctr';
/** Each key encrypts one text only, so the counter can always start at zero. */
const COUNTER = Buffer.alloc(16);
/** How long a repeated form waits for the first to be done. */
const LONGEST_WAIT = 30 * SECOND;

const encrypt = (secret: string, text: string): string =>
  createCipheriv(CIPHER, Buffer.from(secret, 'hex'), COUNTER).update(text).toString('base64');

/** Stores a token, and gives the secret that opens it. */
export async function seal(db: Db, kind: Kind, token: string): Promise<string> {
  const secret = randomBytes(32).toString('hex');
  await db
    .insertInto('sealed_tokens')
    .values({
      hash: hashToken(secret),
      kind,
      token_id: db.selectFrom('tokens').select('id').where('hash', '=', hashToken(token)),
      sealed: encrypt(secret, token),
      expires_at: Date.now() + LIFETIMES[kind],
    })
    .execute();
  await deleteExpired(db);
  return secret;
}

/**
 * Of all calls with one secret, on any relay, only the first acts, and the others get its answer. If it throws or
 * answers with nothing, the next may act. `secret` is 32 bytes in hex.
 */
export async function once(db: Db, secret: string, act: () => Promise<string>): Promise<string> {
  const hash = hashToken(secret);
  await deleteExpired(db);
  for (const deadline = Date.now() + LONGEST_WAIT; Date.now() < deadline; await setTimeout(50)) {
    const earlier = await unseal(db, 'form', secret);
    if (earlier) return earlier;
    const first = await db
      .insertInto('sealed_tokens')
      .values({ hash, kind: 'form', sealed: '', expires_at: Date.now() + LIFETIMES.form })
      .onConflict((row) => row.column('hash').doNothing())
      .returning('hash')
      .executeTakeFirst();
    if (!first) continue;

    let answer = '';
    try {
      answer = await act();
      return answer;
    } finally {
      const row = db.updateTable('sealed_tokens').where('hash', '=', hash);
      await (answer ? row.set({ sealed: encrypt(secret, answer) }).execute() : discard(db, 'form', secret));
    }
  }
  throw new Problem('unavailable', 'This form was sent before, and is not done yet. Reload the page to see.');
}

/** An invitation stays, so that the list of tokens can say that it expired. */
async function deleteExpired(db: Db): Promise<void> {
  await db
    .deleteFrom('sealed_tokens')
    .where('kind', '!=', 'invitation')
    .where('expires_at', '<', Date.now())
    .execute();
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

/** The id of the token behind a secret. `ESSENCE_ADMIN_TOKEN` has none. */
export async function tokenIdOf(db: Db, secret = ''): Promise<number | undefined> {
  const row = await db
    .selectFrom('sealed_tokens')
    .select('token_id')
    .where('hash', '=', hashToken(secret))
    .executeTakeFirst();
  return row?.token_id ?? undefined;
}
