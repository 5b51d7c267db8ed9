// An issue's events, users and times within a scope: an environment, a release, or both.
import { sql } from 'kysely';
import { chunksOf, type Db, inChunks } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import type { AudienceTally, Batch, Profile } from './profile.ts';

type Counts = Row<'issue_scopes'>;
type User = Row<'issue_scope_users'>;
type Scope = Pick<User, 'issue_id' | 'environment' | 'release'>;

/** In place of an environment or a release. */
export const ANY = '';
export const SCOPES_PER_ISSUE = 1000;
export const USERS_PER_ISSUE = 1_000_000;

const SUMMED = {
  events: sql<number>`issue_scopes.events + excluded.events`,
  users: sql<number>`issue_scopes.users + excluded.users`,
  first_seen: sql<number>`case when excluded.first_seen < issue_scopes.first_seen
    then excluded.first_seen else issue_scopes.first_seen end`,
  last_seen: sql<number>`case when excluded.last_seen > issue_scopes.last_seen
    then excluded.last_seen else issue_scopes.last_seen end`,
};

export const scopesTally: AudienceTally = {
  tables: ['issue_scopes', 'issue_scope_users'],
  add: (trx, batches) => add(trx, batches, 1),

  async restore(trx, batch) {
    await add(trx, [batch], 0);
    await dropEmpty(trx, batch.issue.id);
  },

  async take(trx, issueId, profiles) {
    const gone = await inChunks([...new Set(profiles.flatMap(({ userKey }) => userKey ?? []))], (users) =>
      trx
        .deleteFrom('issue_scope_users')
        .where('issue_id', '=', issueId)
        .where('user_hash', 'in', users)
        .returningAll()
        .execute(),
    );
    await write(trx, [...eventCounts(issueId, profiles, -1), ...userCounts(gone, [], -1)]);
    await dropEmpty(trx, issueId);
  },

  async merge(trx, fromId, intoId) {
    const counts = await trx.selectFrom('issue_scopes').selectAll().where('issue_id', '=', fromId).execute();
    await write(
      trx,
      counts.map((row) => ({ ...row, issue_id: intoId })),
    );
    await sql`insert into issue_scope_users (issue_id, user_hash, environment, release)
      select ${sql.lit(intoId)}, user_hash, environment, release from issue_scope_users where issue_id = ${fromId}
      on conflict do nothing`.execute(trx);
    // A user of both issues is now counted twice.
    const own = sql`count(distinct user_hash) as users from issue_scope_users where issue_id = ${intoId}`;
    await sql`update issue_scopes set users = exact.users from (
        select environment, '' as release, ${own} group by 1
        union all select '', release, ${own} and release != '' group by 2
        union all select environment, release, ${own} and release != '' group by 1, 2
      ) as exact
      where issue_id = ${intoId} and (issue_scopes.environment, issue_scopes.release) = (exact.environment, exact.release)`.execute(
      trx,
    );
  },

  /** Those that have been quiet longest go. */
  async trim(trx, issueId) {
    const own = sql`environment, release from issue_scopes where issue_id = ${issueId}`;
    const { rows } = await sql`delete from issue_scopes where issue_id = ${issueId}
      and (environment, release) not in (select ${own} order by last_seen desc, release, environment limit ${SCOPES_PER_ISSUE})
      returning issue_id`.execute(trx);
    if (rows.length === 0) return;
    await sql`delete from issue_scope_users where issue_id = ${issueId}
      and (environment, release) not in (select ${own})`.execute(trx);
  },
};

async function add(trx: Db, batches: Batch[], weight: number): Promise<void> {
  const users = batches
    .filter(({ issue }) => issue.users < USERS_PER_ISSUE)
    .flatMap(({ issue, profiles }) =>
      profiles.flatMap(({ userKey, environment, release }) =>
        userKey === null
          ? []
          : { issue_id: issue.id, user_hash: userKey, environment, release: release ?? ANY },
      ),
    );
  const added = await inChunks(users, (chunk) =>
    trx
      .insertInto('issue_scope_users')
      .values(chunk)
      .onConflict((row) => row.doNothing())
      .returningAll()
      .execute(),
  );

  // A user who is new to a release may be known to its environment, and the other way round.
  const newUsers = new Map(batches.map(({ issue, newUsers }) => [issue.id, newUsers]));
  const returning = added.filter(({ issue_id, user_hash }) => !newUsers.get(issue_id)?.has(user_hash));
  const stored = await inChunks(returning, (chunk) =>
    trx
      .selectFrom('issue_scope_users')
      .selectAll()
      .where((row) => row.or(chunk.map(({ issue_id, user_hash }) => row.and({ issue_id, user_hash }))))
      .execute(),
  );
  const fresh = new Set(returning.map(userKeyOf));
  const earlier = stored.filter((user) => !fresh.has(userKeyOf(user)));

  await write(trx, [
    ...batches.flatMap(({ issue, profiles }) => eventCounts(issue.id, profiles, weight)),
    ...userCounts(added, earlier, 1),
  ]);
}

const keyOf = ({ issue_id, environment, release }: Scope): string =>
  `${issue_id}\0${environment}\0${release}`;
const userKeyOf = (user: User): string => `${keyOf(user)}\0${user.user_hash}`;

/** The scopes that something in this environment and release counts in. */
function scopesOf<T extends Scope>(row: T): T[] {
  return row.release === ANY ? [row] : [row, { ...row, release: ANY }, { ...row, environment: ANY }];
}

function eventCounts(issue_id: number, profiles: Profile[], events: number): Counts[] {
  return profiles.flatMap(({ environment, release, at }) =>
    scopesOf({
      issue_id,
      environment,
      release: release ?? ANY,
      events,
      users: 0,
      first_seen: at,
      last_seen: at,
    }),
  );
}

/** What these users add to each scope in which `others` do not have them already. */
function userCounts(changed: User[], others: User[], users: number): Counts[] {
  const counted = new Set(others.flatMap(scopesOf).map(userKeyOf));
  const noTimes = { first_seen: Number.MAX_SAFE_INTEGER, last_seen: 0 };
  return changed
    .flatMap(scopesOf)
    .filter((user) => !counted.has(userKeyOf(user)) && counted.add(userKeyOf(user)))
    .map(({ issue_id, environment, release }) => ({
      issue_id,
      environment,
      release,
      events: 0,
      users,
      ...noTimes,
    }));
}

async function write(trx: Db, counts: Counts[]): Promise<void> {
  const sums = new Map<string, Counts>();
  for (const row of counts) {
    const sum = sums.get(keyOf(row));
    if (!sum) sums.set(keyOf(row), row);
    else {
      sum.events += row.events;
      sum.users += row.users;
      sum.first_seen = Math.min(sum.first_seen, row.first_seen);
      sum.last_seen = Math.max(sum.last_seen, row.last_seen);
    }
  }
  for (const chunk of chunksOf([...sums.values()])) {
    await trx
      .insertInto('issue_scopes')
      .values(chunk)
      .onConflict((row) => row.columns(['issue_id', 'environment', 'release']).doUpdateSet(SUMMED))
      .execute();
  }
}

async function dropEmpty(trx: Db, issueId: number): Promise<void> {
  await trx.deleteFrom('issue_scopes').where('issue_id', '=', issueId).where('events', '<=', 0).execute();
}
