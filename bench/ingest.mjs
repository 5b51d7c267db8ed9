import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { openStore } from '../dist/src/store/store.js';
import { envelopesFor, eventFor, ISSUES, LOADS, send } from './load.mjs';
import { DATABASES, onEachDatabase, percentile, startProcess, startRelay } from './relay.mjs';

/** This many warm up, and as many are timed. */
const EVENTS = 10_000;
const AT_HALF_RATE = 3000;
const RUNS = Number(process.env.BENCH_RUNS ?? 3);

export async function run() {
  const medians = {};
  for (const [name, load] of Object.entries(LOADS).filter(([name]) =>
    name.match(process.env.BENCH_LOAD ?? ''),
  )) {
    const envelopes = envelopesFor(load, 2 * EVENTS + AT_HALF_RATE);
    const parts = [0, 1, 2].map((part) => envelopes.slice(part * EVENTS, (part + 1) * EVENTS));
    for (const kind of DATABASES) {
      const runs = [];
      for (let n = 0; n < RUNS; n++)
        runs.push(...Object.values(await onEachDatabase((database) => measure(database, parts), [kind])));
      for (const figure of Object.keys(runs[0] ?? {}))
        medians[figure] = {
          ...medians[figure],
          [`${kind}, ${name}`]: percentile(
            runs.map((figures) => figures[figure]),
            0.5,
          ),
        };
    }
  }
  console.log(`Each figure is the median of ${RUNS} runs:`);
  console.table(medians);
}

async function perSecond(work) {
  const started = performance.now();
  await work();
  return EVENTS / ((performance.now() - started) / 1000);
}

async function parseOnlyRate([warmUp, timed]) {
  const yardstick = await startProcess([`${import.meta.dirname}/parse-only.mjs`]);
  await send(yardstick.url, 'key', warmUp);
  return perSecond(() => send(yardstick.url, 'key', timed)).finally(yardstick.stop);
}

async function measure(database, [warmUp, timed, paced]) {
  // Just before each relay, since a shared machine's speed drifts.
  const parseOnly = await parseOnlyRate([warmUp, timed]);
  await (await startRelay(database)).stop();
  const spawned = performance.now();
  const relay = await startRelay(database);
  const start = performance.now() - spawned;
  try {
    const load = (envelopes, rate) => send(relay.url, relay.project.publicKey, envelopes, rate);
    await sleep(2000);
    const idle = relay.megabytes();
    await load(warmUp);
    await relay.settled();

    let loaded = 0;
    // The clock runs until nothing is pending, not just until the last acknowledgement.
    const rate = await perSecond(async () => {
      await load(timed);
      loaded = relay.megabytes();
      await relay.settled();
    });
    loaded = Math.max(loaded, relay.megabytes());
    const atHalf = await load(paced, rate / 2);
    await relay.settled();
    const acknowledged = warmUp.length + timed.length + paced.length;
    await checkCounts(relay, acknowledged);

    return {
      'parse-only/s': Math.round(parseOnly),
      'events/s': Math.round(rate),
      'of parse-only': rate / parseOnly,
      'bytes an event': Math.round((await storedBytes(database)) / acknowledged),
      'ack p99 ms': percentile(atHalf, 0.99),
      'to essence ms': percentile(await timesToEssence(relay), 0.5),
      'idle MB': idle,
      'loaded MB': loaded,
      'start ms': Math.round(start),
    };
  } finally {
    await relay.stop();
  }
}

/** All tables and indexes but the inbox, which is empty by now and whose space is used again. */
async function storedBytes(database) {
  const { db, close } = await openStore(database);
  const query = database.databaseUrl
    ? sql`select sum(pg_total_relation_size(relid)) as bytes from pg_stat_user_tables where relname != 'inbox'`
    : sql`select (page_count - freelist_count) * page_size as bytes
        from pragma_page_count, pragma_freelist_count, pragma_page_size`;
  return (await query.execute(db).finally(close)).rows[0].bytes;
}

async function checkCounts(relay, acknowledged) {
  const { issues, total } = await relay.json('/v1/issues?limit=100');
  const stored = issues.reduce((sum, { events }) => sum + events, 0);
  if (stored !== acknowledged)
    throw new Error(`${acknowledged} events were acknowledged, but ${total} issues hold ${stored}`);
}

/** From the 200 for a new bug until its essence has been read. */
async function timesToEssence(relay) {
  const { total } = await relay.json('/v1/issues');
  const times = [];
  for (let n = 1; n <= 11; n++) {
    await sleep(100);
    const body = JSON.stringify(eventFor(ISSUES + n, 1));
    await fetch(`${relay.url}/api/1/store/?sentry_key=${relay.project.publicKey}`, { method: 'POST', body });
    const acknowledged = performance.now();
    while (!(await relay.call(`/v1/issues/DEFAULT-${total + n}/essence`).catch(() => sleep(2))));
    times.push(performance.now() - acknowledged);
  }
  return times;
}
