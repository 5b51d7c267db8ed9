// An issue's tallies are kept as its events are written, so that no read has to go over events. Recording, merging and
// regrouping all work from the one table below, and from the audience's. Each call is part of a change to the issue's
// row, which marks it stale.

import { type RawBuilder, sql } from 'kysely';
import type { ErrorEvent } from '../../event/model.ts';
import { isOnServer } from '../../event/traits.ts';
import { rowList } from '../../store/lists.ts';
import { chunksOf, type Db, inChunks } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { startOfHour } from '../../time.ts';
import { type Profile, profileOf } from '../audience/profile.ts';
import { USERS_PER_ISSUE } from '../audience/scopes.ts';
import { addToAudience, mergeAudience, restoreAudience, takeFromAudience } from '../audience/tallies.ts';

type Value = string | number;
type Issue = Row<'issues'>;

/** The tables that hold tallies, each with its columns after `issue_id`. */
const STORES = {
  issue_users: { key: ['user_hash'], rest: [] },
  issue_hours: { key: ['hour'], rest: ['events'] },
  /** Shared by any number of tallies, told apart by `kind`. */
  issue_facets: { key: ['kind', 'value'], rest: ['first_seen'] },
} satisfies Record<string, { key: string[]; rest: string[] }>;

interface Tally {
  store: keyof typeof STORES;
  valuesOf(event: ErrorEvent): (Value | null)[];
  /** The most values that one issue keeps. Later ones are not recorded. */
  cap: number;
  /** How many it has, where the issue's row says so and counting would be slow. */
  size?(issue: Issue): number;
}

const TALLIES = {
  user: {
    store: 'issue_users',
    valuesOf: (event) => [event.userKey],
    cap: USERS_PER_ISSUE,
    size: (issue) => issue.users,
  },
  hour: { store: 'issue_hours', valuesOf: (event) => [startOfHour(event.at)], cap: 100_000 },
  environment: { store: 'issue_facets', valuesOf: (event) => [event.environment], cap: 200 },
  release: { store: 'issue_facets', valuesOf: (event) => [event.release], cap: 10_000 },
  /** The releases in which a browser's scripts had debug ids. A script without one is then not the app's. */
  debugIds: {
    store: 'issue_facets',
    valuesOf: (event) => (event.images?.length && !isOnServer(event) ? [event.release ?? ''] : []),
    cap: 10_000,
  },
} satisfies Record<string, Tally>;

type TallyName = keyof typeof TALLIES;
export type TallyValues = Record<TallyName, Value[]> & { profile: Profile };

/** What tallies need of an event under its issue. */
interface Entry {
  issueId: number;
  receivedAt: number;
  tallies: TallyValues;
}

/** By issue: each value that is new to it. For a tally that counts events, each value that was touched, with its total. */
type Written = Map<number, Map<Value, number>>;

/** A tally with its place in the database spelled out. */
const PLACED = (Object.entries(TALLIES) as [TallyName, Tally][]).map(([name, tally]) => {
  const { key, rest }: { key: string[]; rest: string[] } = STORES[tally.store];
  const refs = (columns: string[]) => sql.join(columns.map((column) => sql.ref(column)));
  const counts = rest.includes('events');
  const action = counts
    ? sql`update set events = ${sql.table(tally.store)}.events + excluded.events`
    : sql`nothing`;
  return {
    ...tally,
    name,
    counts,
    table: sql.table(tally.store),
    names: [...key, ...rest],
    columns: refs([...key, ...rest]),
    value: sql.ref(key.at(-1) ?? ''),
    own: key.includes('kind') ? sql`kind = ${name}` : sql`true`,
    onConflict: sql`on conflict (issue_id, ${refs(key)}) do ${action}`,
  };
});

type Placed = (typeof PLACED)[number];

export function tallyValues(event: ErrorEvent): TallyValues {
  const values = { profile: profileOf(event) } as TallyValues;
  for (const { name, valuesOf } of PLACED) values[name] = valuesOf(event).filter((value) => value !== null);
  return values;
}

export async function addToTallies(
  trx: Db,
  issues: Issue[],
  entries: Entry[],
): Promise<Record<TallyName, Written>> {
  const written = {} as Record<TallyName, Written>;
  for (const tally of PLACED) written[tally.name] = await add(trx, tally, issues, entries);

  const batches = new Map(
    issues.map((issue) => [
      issue.id,
      { issue, profiles: [] as Profile[], newUsers: written.user.get(issue.id) },
    ]),
  );
  for (const { issueId, tallies } of entries) batches.get(issueId)?.profiles.push(tallies.profile);
  await addToAudience(trx, [...batches.values()]);
  return written;
}

/**
 * Takes events out of an issue's tallies, and gives how many users went. Where a tally does not count events, a value
 * goes even if events that stay have it too: `restoreTallies` brings those back.
 */
export async function takeFromTallies(
  trx: Db,
  issueId: number,
  leaving: Omit<Entry, 'issueId'>[],
): Promise<number> {
  const gone = {} as Record<TallyName, number>;
  for (const tally of PLACED) {
    const { table, counts } = tally;
    const rows = summed(
      tally,
      leaving.map((entry) => ({ ...entry, issueId })),
    );
    for (const { value, events } of counts ? rows : [])
      await sql`update ${table} set events = events - ${events} where ${rowsOf(tally, issueId, [value])}`.execute(
        trx,
      );
    const deleted = await inChunks(
      rows.map(({ value }) => value),
      async (values) => {
        const unused = sql`${rowsOf(tally, issueId, values)} and ${counts ? sql`events <= 0` : sql`true`}`;
        return (await sql`delete from ${table} where ${unused} returning issue_id`.execute(trx)).rows;
      },
    );
    gone[tally.name] = deleted.length;
  }
  await takeFromAudience(trx, issueId, profilesOf(leaving));
  return gone.user;
}

/** Gives an issue back the values of events that stayed with it, and says how many users that added. */
export async function restoreTallies(trx: Db, issue: Issue, staying: Entry[]): Promise<number> {
  const written: Partial<Record<TallyName, Written>> = {};
  for (const tally of PLACED)
    if (!tally.counts) written[tally.name] = await add(trx, tally, [issue], staying);
  await restoreAudience(trx, { issue, profiles: profilesOf(staying) });
  return written.user?.get(issue.id)?.size ?? 0;
}

/** Adds one issue's tallies to another's, and says how many users that added. */
export async function mergeTallies(trx: Db, fromId: number, intoId: number): Promise<number> {
  const added = {} as Record<TallyName, number>;
  for (const { name, table, columns, own, onConflict } of PLACED) {
    const { numAffectedRows } = await sql`insert into ${table} (issue_id, ${columns})
      select ${sql.lit(intoId)}, ${columns} from ${table} where issue_id = ${fromId} and ${own} ${onConflict}`.execute(
      trx,
    );
    added[name] = Number(numAffectedRows ?? 0);
  }
  await mergeAudience(trx, fromId, intoId);
  return added.user;
}

function profilesOf(entries: Pick<Entry, 'tallies'>[]): Profile[] {
  return entries.map(({ tallies }) => tallies.profile);
}

/** One row for each issue and value. */
function summed({ name }: Placed, entries: Entry[]) {
  const rows = new Map<
    string,
    { issue_id: number; kind: string; value: Value; events: number; first_seen: number }
  >();
  for (const { issueId, receivedAt, tallies } of entries) {
    for (const value of tallies[name]) {
      const key = `${issueId} ${value}`;
      const row = rows.get(key) ?? {
        issue_id: issueId,
        kind: name,
        value,
        events: 0,
        first_seen: receivedAt,
      };
      rows.set(key, row);
      row.events++;
    }
  }
  return [...rows.values()];
}

async function add(trx: Db, tally: Placed, issues: Issue[], entries: Entry[]): Promise<Written> {
  const { table, names, columns, value, counts, onConflict } = tally;
  const written: Written = new Map();
  for (const chunk of chunksOf(summed(tally, entries))) {
    // Each table has its own name for the value's column.
    const tuples = chunk.map((row: Record<string, Value>) => [
      row.issue_id,
      ...names.map((name) => row[name] ?? row.value),
    ]);
    const { rows } = await sql<{ issue_id: number; value: Value; events: number }>`
      insert into ${table} (issue_id, ${columns}) ${rowList(tuples)} ${onConflict}
      returning issue_id, ${value} as value, ${counts ? sql`events` : sql`1`} as events`.execute(trx);
    for (const row of rows)
      written.set(row.issue_id, (written.get(row.issue_id) ?? new Map()).set(row.value, row.events));
  }
  // With one value an event, an issue has no more values than events.
  const oneEach = entries.every(({ tallies }) => tallies[tally.name].length <= 1);
  for (const issue of issues)
    if (!oneEach || issue.events > tally.cap) await holdToCap(trx, tally, issue, written.get(issue.id));
  return written;
}

/** Takes back the values, of those just written, that put an issue over the tally's cap. */
async function holdToCap(trx: Db, tally: Placed, issue: Issue, written?: Map<Value, number>): Promise<void> {
  const { table, own, cap, size } = tally;
  if (!written) return;
  const count = sql<{
    held: number;
  }>`select count(*) as held from ${table} where issue_id = ${issue.id} and ${own}`;
  const held = size ? size(issue) + written.size : ((await count.execute(trx)).rows[0]?.held ?? 0);
  if (held <= cap) return;

  // The rarest go, and of those the latest.
  const excess = [...written]
    .sort(([, a], [, b]) => b - a)
    .slice(cap - held)
    .map(([value]) => value);
  for (const value of excess) written.delete(value);
  for (const values of chunksOf(excess))
    await sql`delete from ${table} where ${rowsOf(tally, issue.id, values)}`.execute(trx);
}

function rowsOf({ own, value }: Placed, issueId: number, values: Value[]): RawBuilder<unknown> {
  return sql`issue_id = ${issueId} and ${own} and ${value} in (${sql.join(values)})`;
}
