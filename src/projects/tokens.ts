import { createHash, randomBytes } from 'node:crypto';
import { allows, type Scope, type TokenSummary } from '../../api/tokens.ts';
import { command } from '../command.ts';
import { Problem } from '../problem.ts';
import type { Db } from '../store/store.ts';
import { isWithin, type Within } from '../store/within.ts';
import { iso } from '../time.ts';

/** What the bearer of a token may do. */
export interface Grant {
  /** What an issue's history calls it. */
  name?: string;
  scopes: Scope[];
  within: Within;
  /** It reads only the strict view. Under `serve --strict` other tokens do too, so ask the view. */
  strict?: boolean;
}

export function requireScope(grant: Grant, scope: Scope | 'any'): void {
  if (allows(grant, scope)) return;
  throw new Problem(
    'forbidden',
    `This needs a token with the ${scope} scope: ${command(`token create --scope ${scope}`)}`,
  );
}

/** For what would take a strict token's bearer past the strict view. */
export function refuseStrict({ strict }: Grant, action: string): void {
  if (strict) throw new Problem('forbidden', `To ${action}, use a token that is not strict.`);
}

/** Tokens are long and random, so a plain hash is enough to keep them out of the database. */
export function hashToken(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

export async function createToken(
  db: Db,
  grant: Grant,
  name: string | null,
): Promise<{ id: number; token: string }> {
  const token = `esr_${randomBytes(20).toString('hex')}`;
  const { id } = await db
    .insertInto('tokens')
    .values({
      hash: hashToken(token),
      name,
      scopes: [...new Set(grant.scopes)].join(' '),
      project_id: grant.within?.[0] ?? null,
      strict: grant.strict ? 1 : 0,
      created_at: Date.now(),
    })
    .returning('id')
    .executeTakeFirstOrThrow();
  return { id, token };
}

/** Asks the database each time, so that a revoked token stops working on every relay at once. */
export async function findGrant(db: Db, token: string): Promise<Grant | undefined> {
  const row = await db
    .selectFrom('tokens')
    .select(['id', 'name', 'scopes', 'project_id', 'strict'])
    .where('hash', '=', hashToken(token))
    .executeTakeFirst();
  return (
    row && {
      name: row.name ?? `token ${row.id}`,
      scopes: row.scopes.split(' ') as Scope[],
      within: row.project_id === null ? null : [row.project_id],
      strict: row.strict === 1,
    }
  );
}

export async function listTokens(db: Db, within: Within): Promise<TokenSummary[]> {
  const rows = await db
    .selectFrom('tokens')
    .leftJoin('projects', 'projects.id', 'tokens.project_id')
    .select(['tokens.id', 'name', 'scopes', 'slug', 'strict', 'created_at'])
    .where(isWithin(within))
    .orderBy('tokens.id')
    .execute();
  return rows.map(({ id, name, scopes, slug, strict, created_at }) => ({
    id,
    name,
    scopes: scopes.split(' ') as Scope[],
    project: slug,
    strict: strict === 1,
    createdAt: iso(created_at),
  }));
}

export async function revokeToken(db: Db, id: number, within: Within): Promise<void> {
  const revoked = await db
    .deleteFrom('tokens')
    .where('id', '=', id)
    .where(isWithin(within))
    .returning('id')
    .executeTakeFirst();
  if (!revoked)
    throw new Problem(
      'not_found',
      `No such token. Pass an id from GET /v1/tokens or \`${command('token list')}\`.`,
    );
}
