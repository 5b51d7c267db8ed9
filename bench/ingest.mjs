import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { openStore } from '../dist/src/store/store.js';
import { eventFor, ISSUES, send } from './load.mjs';
import { onEachDatabase, percentile, startProcess, startRelay } from './relay.mjs';

const SECONDS = 10;
/** V8 is still compiling for about this long. */
const WARM_UP = { seconds: 20 };

export async function run() {
  console.table(await onEachDatabase(measure));
}

async function parseOnlyRate() {
  const yardstick = await startProcess([`${import.meta.dirname}/parse-only.mjs`]);
  await send(yardstick.url, 'key', WARM_UP);
  const { length } = await send(yardstick.url, 'key', { seconds: SECONDS });
  await yardstick.stop();
  return length / SECONDS;
}

async function measure(database) {
  // Just before each relay, since a shared machine's speed drifts.
  const parseOnly = await parseOnlyRate();
  const starts = [];
  for (let n = 0; n < 5; n++) {
    const spawned = performance.now();
    const relay = await startRelay(database);
    await relay.call('/readyz');
    starts.push(performance.now() - spawned);
    await relay.stop();
  }

  const relay = await startRelay(database);
  try {
    const load = (options) => send(relay.url, relay.project.publicKey, options);
    await sleep(2000);
    const idle = relay.megabytes();
    const warmUp = await load(WARM_UP);
    await relay.settled();

    let loaded = 0;
    /** The clock runs until the last essence is rebuilt, not just until the last acknowledgement. */
    async function flatOut(options) {
      const started = performance.now();
      const { length } = await load({ seconds: SECONDS, ...options });
      loaded = Math.max(loaded, relay.megabytes());
      await relay.settled();
      return [length, length / ((performance.now() - started) / 1000)];
    }
    const [sent, perSecond] = await flatOut();

    const atHalf = await load({ seconds: SECONDS, rate: perSecond / 2 });
    await relay.settled();
    const stored = warmUp.length + sent + atHalf.length;
    const bytes = await storedBytes(database);
    const [distinct, distinctPerSecond] = await flatOut({ distinctStacks: true });
    await checkCounts(relay, stored + distinct);

    return {
      'parse-only/s': Math.round(parseOnly),
      'events/s': Math.round(perSecond),
      'of parse-only': Number((perSecond / parseOnly).toFixed(2)),
      'every stack different': Number((distinctPerSecond / parseOnly).toFixed(2)),
      'bytes an event': Math.round(bytes / stored),
      'ack p99 ms': percentile(atHalf, 0.99),
      'to essence ms': percentile(await timesToEssence(relay), 0.5),
      'idle MB': idle,
      'loaded MB': Math.max(loaded, relay.megabytes()),
      'start ms': Math.round(percentile(starts, 0.5)),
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
  const { issues } = await relay.json('/v1/issues?limit=100');
  const stored = issues.reduce((sum, { events }) => sum + events, 0);
  if (issues.length === ISSUES && stored === acknowledged) return;
  throw new Error(`${acknowledged} events were acknowledged, but ${issues.length} issues hold ${stored}`);
}

/** From the 200 for a new bug until its essence has been read. */
async function timesToEssence(relay) {
  const times = [];
  for (let issue = ISSUES + 1; issue <= ISSUES + 21; issue++) {
    await sleep(200);
    const body = JSON.stringify(eventFor(issue, 1));
    await fetch(`${relay.url}/api/1/store/?sentry_key=${relay.project.publicKey}`, { method: 'POST', body });
    const acknowledged = performance.now();
    while (!(await relay.call(`/v1/issues/DEFAULT-${issue}/essence`).catch(() => sleep(2))));
    times.push(performance.now() - acknowledged);
  }
  return times;
}
