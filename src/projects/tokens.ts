import { createHash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { Problem } from '../problem.ts';
import type { Db } from '../store/store.ts';
import { iso } from '../time.ts';

export const SCOPES = ['read', 'triage', 'upload', 'admin'] as const;
export type Scope = (typeof SCOPES)[number];

/** What the bearer of a token may do. */
export interface Grant {
  scopes: Scope[];
  /** The one project that it is bound to, if any. */
  projectId: number | null;
}

export const tokenSummary = z.object({
  id: z.int(),
  name: z.string().nullable(),
  scopes: z.array(z.enum(SCOPES)),
  project: z.string().nullable(),
  createdAt: z.iso.datetime(),
});

export type TokenSummary = z.infer<typeof tokenSummary>;

export function allows({ scopes }: Grant, scope: Scope): boolean {
  return scopes.includes(scope) || scopes.includes('admin');
}

export function requireScope(grant: Grant, scope: Scope): void {
  if (allows(grant, scope)) return;
  throw new Problem(
    'forbidden',
    `This needs a token with the ${scope} scope: essence-relay token create --scope ${scope}`,
  );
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
      project_id: grant.projectId,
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
    .select(['scopes', 'project_id'])
    .where('hash', '=', hashToken(token))
    .executeTakeFirst();
  return row && { scopes: row.scopes.split(' ') as Scope[], projectId: row.project_id };
}

export async function listTokens(db: Db, within: number | null): Promise<TokenSummary[]> {
  const rows = await db
    .selectFrom('tokens')
    .leftJoin('projects', 'projects.id', 'tokens.project_id')
    .select(['tokens.id', 'name', 'scopes', 'slug', 'created_at'])
    .$if(within !== null, (query) => query.where('project_id', '=', within))
    .orderBy('tokens.id')
    .execute();
  return rows.map(({ id, name, scopes, slug, created_at }) => ({
    id,
    name,
    scopes: scopes.split(' ') as Scope[],
    project: slug,
    createdAt: iso(created_at),
  }));
}

export async function revokeToken(db: Db, id: number, within: number | null): Promise<void> {
  const revoked = await db
    .deleteFrom('tokens')
    .where('id', '=', id)
    .$if(within !== null, (query) => query.where('project_id', '=', within))
    .returning('id')
    .executeTakeFirst();
  if (!revoked)
    throw new Problem(
      'not_found',
      'No such token. Pass an id from GET /v1/tokens or `essence-relay token list`.',
    );
}
