// Times each read, then grows the store tenfold in issues, in releases or in other projects, and times it again.
import { sql } from 'kysely';
import { openStore } from '../dist/src/store/store.js';
import { eventFor } from './load.mjs';
import { onEachDatabase, percentile, startRelay } from './relay.mjs';

const SEED = { issues: 100, events: 10, releases: 30 };
const READS = 100;

const READ_PATHS = {
  essence: (n) => `/v1/issues/${1 + ((n * 7919) % SEED.issues)}/essence?format=text`,
  issue: (n) => `/v1/issues/${1 + ((n * 7919) % SEED.issues)}`,
  list: () => '/v1/issues',
  'list by events': () => '/v1/issues?project=default&sort=events',
  'search, no match': () => '/v1/issues?project=default&query=nothing',
  'tag with a wildcard': () => '/v1/issues?project=default&query=tenant:*7',
  'new in latest': () => '/v1/issues?project=default&firstRelease=latest',
  releases: () => '/v1/releases?limit=5',
};

/** For each way to grow: the tables to copy the seed's rows in, and the columns that a copy has to change. */
const shifted = (column) => ({ [column]: `${column} + n * 1000` });
const OF_ISSUES = {
  issues: { ...shifted('id'), ...shifted('number'), last_seen: 'last_seen - n * 60000' },
  ...Object.fromEntries(
    ['pins', 'analyses', 'issue_hours', 'issue_scopes', 'issue_values', 'issue_words'].map((table) => [
      table,
      shifted('issue_id'),
    ]),
  ),
  events: { ...shifted('issue_id'), event_id: "event_id || '-' || n" },
};
const OF_RELEASES = {
  releases: { ...shifted('id'), version: "version || '-' || n", position: 'position - n * 100000000' },
};
const GROWTH = {
  issues: { copies: [10, 100], tables: OF_ISSUES },
  releases: { copies: [10, 100], tables: OF_RELEASES },
  projects: {
    copies: [10, 100],
    tables: { projects: { id: 'id + n', slug: "slug || '-' || n" }, ...OF_ISSUES, ...OF_RELEASES },
    everywhere: { project_id: 'project_id + n' },
  },
};

export async function run() {
  for (const [name, growth] of Object.entries(GROWTH).filter(([name]) =>
    name.match(process.env.BENCH_LOAD ?? ''),
  )) {
    const [few, many] = growth.copies;
    const results = await onEachDatabase(async (database) => {
      await seed(database);
      await multiply(database, growth, 1, few);
      // A client that is still cold would flatter the ratio.
      await timeReads(database);
      const small = await timeReads(database);
      await multiply(database, growth, few, many);
      const large = await timeReads(database);
      return Object.keys(small).map((read) => [
        read,
        `${small[read]} → ${large[read]} (${(large[read] / small[read]).toFixed(2)}×)`,
      ]);
    });
    console.log(`Median ms with ${few * (SEED[name] ?? 1)} ${name} → with ${many * (SEED[name] ?? 1)}:`);
    const table = {};
    for (const [kind, reads] of Object.entries(results))
      for (const [read, figures] of reads) table[read] = { ...table[read], [kind]: figures };
    console.table(table);
  }
}

/** Real issues and releases, through the relay. The rest are copies, since sending them all would take long. */
async function seed(database) {
  const relay = await startRelay(database);
  for (let issue = 0; issue < SEED.issues; issue++) {
    const post = (_, n) => {
      const event = {
        ...eventFor(issue, n),
        release: `1.${issue % SEED.releases}`,
        tags: { tenant: `tenant-${issue}` },
      };
      return fetch(`${relay.url}/api/1/store/?sentry_key=${relay.project.publicKey}`, {
        method: 'POST',
        body: JSON.stringify(event),
      });
    };
    await Promise.all(Array.from({ length: SEED.events }, post));
  }
  await relay.settled();
  await relay.stop();
}

async function multiply(database, { tables, everywhere }, from, to) {
  const { db, close } = await openStore(database);
  for (const [table, changed] of Object.entries(tables)) {
    const columns = Object.keys(await db.selectFrom(table).selectAll().limit(1).executeTakeFirst());
    const values = columns.map((column) => changed[column] ?? everywhere?.[column] ?? column);
    const isSeed = table === 'projects' ? 'id = 1' : `${'id' in changed ? 'id' : 'issue_id'} < 1000`;
    for (let n = from; n < to; n++)
      await sql
        .raw(
          `insert into ${table} (${columns}) select ${values} from ${table}, (select cast(${n} as bigint) as n) as copy where ${isSeed}`,
        )
        .execute(db);
  }
  await sql`delete from issue_totals`.execute(db);
  await sql`insert into issue_totals select project_id, status, count(*) from issues group by 1, 2`.execute(
    db,
  );
  // PostgreSQL's autovacuum would have done this while the data grew.
  if (database.databaseUrl)
    for (const chore of ['vacuum analyze', 'checkpoint']) await sql.raw(chore).execute(db);
  await close();
}

async function timeReads(database) {
  const relay = await startRelay(database);
  const medians = {};
  for (const [name, path] of Object.entries(READ_PATHS)) {
    const times = [];
    for (let n = 0; n < 2 * READS; n++) {
      const started = performance.now();
      await relay.call(path(n));
      times.push(performance.now() - started);
    }
    medians[name] = percentile(times.slice(READS), 0.5);
  }
  await relay.stop();
  return medians;
}
