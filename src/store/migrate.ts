import { sql } from 'kysely';
import { Problem } from '../problem.ts';
import type { ColumnTypes, Db, Engine } from './dialect.ts';
import { initial } from './migrations/001-initial.ts';
import { artifacts } from './migrations/002-artifacts.ts';
import { statements } from './migrations/003-statements.ts';
import { wholeIssue } from './migrations/004-whole-issue.ts';
import { fixes } from './migrations/005-fixes.ts';
import { strict } from './migrations/006-strict.ts';
import { limits } from './migrations/007-limits.ts';
import { besideSentry } from './migrations/008-beside-sentry.ts';
import { sealedTokens } from './migrations/009-sealed-tokens.ts';
import { stacks } from './migrations/010-stacks.ts';
import { jobs } from './migrations/011-jobs.ts';
import { tallies } from './migrations/012-tallies.ts';
import { releaseOrder } from './migrations/013-release-order.ts';
import { views } from './migrations/014-views.ts';
import { repositories } from './migrations/015-repositories.ts';
import { trueStatus } from './migrations/016-true-status.ts';
import { agents } from './migrations/017-agents.ts';
import { copies } from './migrations/018-copies.ts';
import { lastUse } from './migrations/019-last-use.ts';

/** In order. A released one is never edited: a change is a new entry. */
const MIGRATIONS: Record<string, (types: ColumnTypes) => string> = {
  '001-initial': initial,
  '002-artifacts': artifacts,
  '003-statements': statements,
  '004-whole-issue': wholeIssue,
  '005-fixes': fixes,
  '006-strict': strict,
  '007-limits': limits,
  '008-beside-sentry': besideSentry,
  '009-sealed-tokens': sealedTokens,
  '010-stacks': stacks,
  '011-jobs': jobs,
  '012-tallies': tallies,
  '013-release-order': releaseOrder,
  '014-views': views,
  '015-repositories': repositories,
  '016-true-status': trueStatus,
  '017-agents': agents,
  '018-copies': copies,
  '019-last-use': lastUse,
};

export const MIGRATION_NAMES = Object.keys(MIGRATIONS);

/** No project has this id, so its lock is free to mean "the schema". */
export const SCHEMA_LOCK = 0;

/** Applies those of `wanted` that are missing. Of relays that start together, one does it and the rest wait. */
export async function migrate(trx: Db, engine: Engine, wanted = MIGRATION_NAMES): Promise<void> {
  await engine.lock(trx, [SCHEMA_LOCK]);
  await sql`create table if not exists migrations (name text primary key)`.execute(trx);
  const applied = await appliedMigrations(trx);
  for (const [name, statements] of Object.entries(MIGRATIONS)) {
    if (applied.includes(name) || !wanted.includes(name)) continue;
    for (const statement of statements(engine.types).split(';'))
      if (statement.trim()) await sql.raw(statement).execute(trx);
    await trx.insertInto('migrations').values({ name }).execute();
  }
}

export async function appliedMigrations(db: Db): Promise<string[]> {
  const applied = (await db.selectFrom('migrations').select('name').orderBy('name').execute()).map(
    ({ name }) => name,
  );
  const unknown = applied.find((name) => !(name in MIGRATIONS));
  if (!unknown) return applied;
  throw new Problem(
    'conflict',
    `This database was written by a newer release of essence-relay (migration ${unknown}). Upgrade this relay.`,
  );
}
