import { createHash, randomBytes } from 'node:crypto';
import { sql } from 'kysely';
import type { Scope } from '../../api/scopes.ts';
import { allows } from '../../api/scopes.ts';
import type { TokenSummary } from '../../api/tokens.ts';
import { command } from '../command.ts';
import { Problem } from '../problem.ts';
import { type Db, inChunks } from '../store/store.ts';
import { isWithin, type Within } from '../store/within.ts';
import { iso } from '../time.ts';

/** What the bearer of a token may do. */
export interface Grant {
  /** Of its token's row. ESSENCE_ADMIN_TOKEN has none. */
  id?: number;
  /** What an issue's history calls it. */
  name?: string;
  scopes: Scope[];
  within: Within;
  /** It reads only the strict view. Under `serve --strict` other tokens do too, so ask the view. */
  strict?: boolean;
  /** With `strict`: it still reads the labelled view of a project that `isFirstTry`. */
  agent?: boolean;
  /** It reads the labelled view even over MCP, and under `serve --strict`. */
  labelled?: boolean;
  /** A person is using it on the web page. */
  onPage?: true;
}

/** What the relay gives an agent unless someone asks for more. */
export const AGENT = { scopes: ['read'], strict: true, agent: true } satisfies Partial<Grant>;

/** A token as an MCP client holds it. */
export function heldByAgent(grant: Grant): Grant {
  return grant.strict || grant.labelled ? grant : { ...grant, strict: true, agent: true };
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
      agent: grant.agent ? 1 : 0,
      labelled: grant.labelled ? 1 : 0,
      created_at: Date.now(),
    })
    .returning('id')
    .executeTakeFirstOrThrow();
  const others = (grant.within?.slice(1) ?? []).map((project_id) => ({ token_id: id, project_id }));
  await inChunks(others, (rows) => db.insertInto('token_projects').values(rows).execute());
  return { id, token };
}

/** Asks the database each time, so that a revoked token stops working on every relay at once. */
export function findGrant(db: Db, token: string): Promise<Grant | undefined> {
  return findGrantByHash(db, hashToken(token));
}

export async function findGrantByHash(db: Db, hash: string): Promise<Grant | undefined> {
  const rows = await db
    .selectFrom('tokens')
    .leftJoin('token_projects', 'token_id', 'id')
    .select(['id', 'name', 'scopes', 'tokens.project_id', 'token_projects.project_id as other'])
    .select(['strict', 'agent', 'labelled'])
    .where('hash', '=', hash)
    .execute();
  const [row] = rows;
  return (
    row && {
      id: row.id,
      name: row.name ?? `token ${row.id}`,
      scopes: row.scopes.split(' ') as Scope[],
      within: row.project_id === null ? null : [row.project_id, ...rows.flatMap(({ other }) => other ?? [])],
      strict: row.strict === 1,
      agent: row.agent === 1,
      labelled: row.labelled === 1,
    }
  );
}

export async function listTokens(db: Db, within: Within): Promise<TokenSummary[]> {
  const rows = await db
    .selectFrom('tokens')
    .leftJoin('projects', 'projects.id', 'tokens.project_id')
    .select(['tokens.id', 'name', 'scopes', 'slug', 'strict', 'labelled', 'created_at', 'used_at'])
    .where(isBoundWithin(within))
    .orderBy('tokens.id')
    .execute();
  const others = await db
    .selectFrom('token_projects')
    .innerJoin('projects', 'projects.id', 'project_id')
    .select(['token_id', 'slug'])
    .orderBy('projects.id')
    .execute();
  return rows.map(({ id, name, scopes, slug, strict, labelled, created_at, used_at }) => ({
    id,
    name,
    scopes: scopes.split(' ') as Scope[],
    project: slug,
    projects:
      slug === null
        ? null
        : [slug, ...others.filter(({ token_id }) => token_id === id).map((other) => other.slug)],
    strict: strict === 1,
    labelled: labelled === 1,
    createdAt: iso(created_at),
    lastUsedAt: used_at === null ? null : iso(used_at),
  }));
}

/** What its holder gave to agents on the consent page goes with it. */
export async function revokeToken(db: Db, id: number, within: Within): Promise<void> {
  const given = await db.selectFrom('oauth_grants').select('token_id').where('giver_id', '=', id).execute();
  const revoked = await db
    .deleteFrom('tokens')
    .where('id', '=', id)
    .where(isBoundWithin(within))
    .returning('id')
    .executeTakeFirst();
  if (!revoked) throw noSuchToken();
  await inChunks(
    given.map(({ token_id }) => token_id),
    (ids) => db.deleteFrom('tokens').where('id', 'in', ids).execute(),
  );
}

/** A token that is made labelled is no longer strict. */
export async function setLabelled(db: Db, id: number, within: Within, labelled: boolean): Promise<void> {
  const changed = await db
    .updateTable('tokens')
    .set(labelled ? { labelled: 1, strict: 0, agent: 0 } : { labelled: 0 })
    .where('id', '=', id)
    .where(isBoundWithin(within))
    .returning('id')
    .executeTakeFirst();
  if (!changed) throw noSuchToken();
}

function noSuchToken(): Problem {
  return new Problem(
    'not_found',
    `No such token. Pass an id from GET /v1/tokens or \`${command('token list')}\`.`,
  );
}

/** Before a project is deleted: a token that has other projects too goes on working for those. */
export async function unbindTokens(trx: Db, projectId: number): Promise<void> {
  const others = sql`from token_projects where token_id = tokens.id`;
  await sql`update tokens set project_id = (select min(project_id) ${others})
    where project_id = ${projectId} and exists (select 1 ${others})`.execute(trx);
  await sql`delete from token_projects
    where project_id = (select tokens.project_id from tokens where id = token_id)`.execute(trx);
}

/** A token's first project is in its own row, and any others are in `token_projects`. All must be among these. */
function isBoundWithin(within: Within) {
  return sql<boolean>`${isWithin(within, 'tokens.project_id')} and not exists (
    select 1 from token_projects where token_id = tokens.id and not ${isWithin(within, 'token_projects.project_id')})`;
}
