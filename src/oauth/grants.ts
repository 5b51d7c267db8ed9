// What a person has allowed a client. A grant is a row of `tokens`, so it is listed and revoked like any token. Nobody
// knows that row's own secret: the client holds short-lived ones instead, which are stored as hashes.

import { randomBytes } from 'node:crypto';
import type { Context } from '../context.ts';
import type { LastUse } from '../projects/last-use.ts';
import { createToken, findGrantByHash, type Grant, hashToken } from '../projects/tokens.ts';
import type { Row } from '../store/schema.ts';
import type { Db } from '../store/store.ts';
import { DAY, SECOND } from '../time.ts';
import { resourceOf } from './metadata.ts';

type Kind = Row<'oauth_secrets'>['kind'];
type StoredGrant = Omit<Row<'oauth_grants'>, 'expires_at'>;
export type Secret = StoredGrant & Row<'oauth_secrets'> & { token_hash: string };

/** How long a secret that was used is remembered, to notice a second use. */
const REMEMBERED = 7 * DAY;
/** Two processes of one client may refresh at once. Any other second use means that the secret was stolen. */
const REFRESH_GRACE = 10 * SECOND;

export const newSecret = (kind: Kind): string => `esr_${kind}_${randomBytes(32).toString('hex')}`;

/**
 * ESSENCE_ADMIN_TOKEN has no row whose deletion could end its grants. So their hashes are salted with it, and changing
 * it leaves none of their secrets to be found.
 */
const saltedHash = ({ settings }: Context, secret: string): string =>
  hashToken(`${secret} ${settings.adminToken}`);

export async function createGrant(
  context: Context,
  rights: Grant,
  stored: Omit<StoredGrant, 'token_id'>,
  code: Issued,
): Promise<void> {
  await context.store.write([], async (trx) => {
    const { id: token_id } = await createToken(trx, rights, rights.name ?? null);
    await trx
      .insertInto('oauth_grants')
      .values({ ...stored, token_id, expires_at: code.expires_at })
      .execute();
    await saveSecrets(context, trx, { ...stored, token_id }, [code]);
  });
}

interface Issued {
  kind: Kind;
  secret: string;
  expires_at: number;
}

/** The grant lasts as long as the last of these. Says whether it still stands. */
export async function saveSecrets(
  context: Context,
  trx: Db,
  { token_id, giver_id }: StoredGrant,
  secrets: Issued[],
): Promise<boolean> {
  const standing = await trx
    .updateTable('oauth_grants')
    .set({ expires_at: Math.max(...secrets.map(({ expires_at }) => expires_at)) })
    .where('token_id', '=', token_id)
    .returning('token_id')
    .executeTakeFirst();
  if (!standing) return false;
  const rows = secrets.map(({ secret, ...row }) => ({
    ...row,
    token_id,
    hash: giver_id === null ? saltedHash(context, secret) : hashToken(secret),
  }));
  await trx.insertInto('oauth_secrets').values(rows).execute();
  await trx
    .deleteFrom('oauth_secrets')
    .where('token_id', '=', token_id)
    .where('expires_at', '<', Date.now())
    .execute();
  return true;
}

/** Relays with different public URLs may share a database, and each knows only its own grants. */
export function findSecret(context: Context, kinds: Kind[], secret: string): Promise<Secret | undefined> {
  return context.store.db
    .selectFrom('oauth_secrets')
    .innerJoin('oauth_grants', 'oauth_grants.token_id', 'oauth_secrets.token_id')
    .innerJoin('tokens', 'tokens.id', 'oauth_secrets.token_id')
    .selectAll('oauth_secrets')
    .select([
      'giver_id',
      'client_id',
      'resource',
      'redirect_uri',
      'code_challenge',
      'tokens.hash as token_hash',
    ])
    .where('oauth_secrets.hash', 'in', [hashToken(secret), saltedHash(context, secret)])
    .where('kind', 'in', kinds)
    .where('resource', '=', resourceOf(context.settings.publicUrl ?? ''))
    .where('oauth_secrets.expires_at', '>', Date.now())
    .executeTakeFirst();
}

/** Uses up a code or a refresh token, and says whether that was allowed. A second use ends the whole grant. */
export async function spend(db: Db, { hash, kind, token_id, used_at }: Secret): Promise<boolean> {
  const now = Date.now();
  const first = await db
    .updateTable('oauth_secrets')
    .set({ used_at: now, expires_at: now + REMEMBERED })
    .where('hash', '=', hash)
    .where('used_at', 'is', null)
    .returning('hash')
    .executeTakeFirst();
  if (first || (kind === 'refresh' && now - (used_at ?? now) < REFRESH_GRACE)) return true;
  await endGrant(db, token_id);
  return false;
}

export async function endGrant(db: Db, tokenId: number): Promise<void> {
  await db.deleteFrom('tokens').where('id', '=', tokenId).execute();
}

/** Removes the grants that no client came back for. */
export async function endExpiredGrants(db: Db): Promise<void> {
  const expired = db.selectFrom('oauth_grants').select('token_id').where('expires_at', '<', Date.now());
  await db.deleteFrom('tokens').where('id', 'in', expired).execute();
}

/** What the bearer of an access token may do. */
export async function findAccess(
  context: Context & { lastUse: LastUse },
  token: string,
): Promise<Grant | undefined> {
  const secret = await findSecret(context, ['access'], token);
  if (!secret) return undefined;
  context.lastUse.note('tokens', secret.token_hash);
  return findGrantByHash(context.store.db, secret.token_hash);
}
