import { sql } from 'kysely';
import { openStore } from '../dist/src/store/store.js';
import { eventFor } from './load.mjs';
import { onEachDatabase, percentile, startRelay } from './relay.mjs';

const SEED_ISSUES = 250;
const EVENTS_PER_ISSUE = 20;
const READS = 400;

/** Each table that grows with issues, and the columns that a copy has to change. `n` numbers the copy. */
const OFFSET = `n * ${SEED_ISSUES}`;
const COPIES = {
  issues: { id: `id + ${OFFSET}`, number: `number + ${OFFSET}`, last_seen: 'last_seen - n * 60000' },
  pins: { issue_id: `issue_id + ${OFFSET}` },
  essences: { issue_id: `issue_id + ${OFFSET}` },
  issue_facets: { issue_id: `issue_id + ${OFFSET}` },
  issue_hours: { issue_id: `issue_id + ${OFFSET}` },
  issue_scopes: { issue_id: `issue_id + ${OFFSET}` },
  issue_words: { issue_id: `issue_id + ${OFFSET}` },
  events: { issue_id: `issue_id + ${OFFSET}`, event_id: "event_id || '-' || n" },
};

export async function run() {
  const results = await onEachDatabase(async (database) => {
    await seed(database);
    await multiply(database, 1, 20);
    // A client that is still cold would flatter the ratio.
    await timeReads(database, 20 * SEED_ISSUES);
    const small = await timeReads(database, 20 * SEED_ISSUES);
    await multiply(database, 20, 200);
    const large = await timeReads(database, 200 * SEED_ISSUES);
    return Object.fromEntries(
      Object.keys(small).map((read) => [
        read,
        `${small[read]} → ${large[read]} (${(large[read] / small[read]).toFixed(2)}×)`,
      ]),
    );
  });
  console.log('Median ms at 100,000 events in 5,000 issues → at 1,000,000 in 50,000:');
  console.table(results);
}

/** Real issues, through the relay. Sending all million would take a quarter of an hour, so the rest are copies. */
async function seed(database) {
  const relay = await startRelay(database);
  for (let issue = 0; issue < SEED_ISSUES; issue++) {
    const body = JSON.stringify(eventFor(issue, issue));
    const post = () =>
      fetch(`${relay.url}/api/1/store/?sentry_key=${relay.project.publicKey}`, { method: 'POST', body });
    await Promise.all(Array.from({ length: EVENTS_PER_ISSUE }, post));
  }
  await relay.settled();
  await relay.stop();
}

async function multiply(database, from, to) {
  const { db, close } = await openStore(database);
  for (const [table, changed] of Object.entries(COPIES)) {
    const columns = Object.keys(await db.selectFrom(table).selectAll().limit(1).executeTakeFirst());
    const values = columns.map((column) => changed[column] ?? column);
    for (let n = from; n < to; n++) {
      const originals = `${table}, (select ${n} as n) as copy where ${table === 'issues' ? 'id' : 'issue_id'} <= ${SEED_ISSUES}`;
      await sql.raw(`insert into ${table} (${columns}) select ${values} from ${originals}`).execute(db);
    }
  }
  // PostgreSQL's autovacuum would have done this while the data grew.
  if (database.databaseUrl)
    for (const chore of ['vacuum analyze', 'checkpoint']) await sql.raw(chore).execute(db);
  await close();
}

async function timeReads(database, issues) {
  const relay = await startRelay(database);
  const paths = {
    essence: (n) => `/v1/issues/${1 + ((n * 7919) % issues)}/essence`,
    list: () => '/v1/issues',
    'list by events': () => '/v1/issues?project=default&sort=events',
    'search, no match': () => '/v1/issues?query=nothing',
  };
  const medians = {};
  for (const [name, path] of Object.entries(paths)) {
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
