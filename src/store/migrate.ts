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
};

/** No project has this id, so its lock is free to mean "the schema". */
const SCHEMA_LOCK = 0;

/** Brings the schema up to date in one transaction. Of relays that start together, one does it and the rest wait. */
export async function migrate(db: Db, engine: Engine): Promise<void> {
  await db.transaction().execute(async (trx) => {
    await engine.lock(trx, [SCHEMA_LOCK]);
    await sql`create table if not exists migrations (name text primary key)`.execute(trx);
    const applied = (await trx.selectFrom('migrations').select('name').execute()).map(({ name }) => name);

    const unknown = applied.find((name) => !(name in MIGRATIONS));
    if (unknown) {
      throw new Problem(
        'conflict',
        `This database was written by a newer release of essence-relay (migration ${unknown}). Upgrade this relay.`,
      );
    }

    for (const [name, statements] of Object.entries(MIGRATIONS)) {
      if (applied.includes(name)) continue;
      for (const statement of statements(engine.types).split(';'))
        if (statement.trim()) await sql.raw(statement).execute(trx);
      await trx.insertInto('migrations').values({ name }).execute();
    }
  });
}
