// What a second project sees while the first sends each heavy input, with every heap held to 256 MB.
// BENCH_ONLY=regex picks inputs by their names.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { envelope, error, INPUTS, post } from './heavy-inputs.mjs';
import { DATABASES, onEachDatabase, startRelay } from './relay.mjs';

const ANSWER_MS = 1000;
const READABLE_MS = 5000;
const EVERY_MS = 100;
/** How long the second project goes on after the input was sent, if that is still being worked on. */
const WATCH_MS = 12_000;

export async function run() {
  const { BENCH_ONLY = '' } = process.env;
  for (const kind of DATABASES) {
    console.log(
      `${kind}. The target: every answer 200 within ${ANSWER_MS} ms, every event readable within ${READABLE_MS} ms.`,
    );
    for (const [name, input] of Object.entries(INPUTS).filter(([name]) => name.match(BENCH_ONLY))) {
      const row = (await onEachDatabase((database) => measure(database, input), [kind]))[kind];
      if (!row) break;
      if (!row.met) process.exitCode = 1;
      console.log(
        `${name}: ${Object.entries(row)
          .map((entry) => entry.join(' '))
          .join(', ')}`,
      );
    }
  }
}

async function measure(database, { prepare, flags }) {
  const relay = await startRelay(database, { flags, nodeFlags: ['--max-old-space-size=256'] });
  try {
    const urlOf = ({ id, publicKey }) => `${relay.url}/api/${id}/envelope/?sentry_key=${publicKey}`;
    const issueOf = async ({ slug }) => (await relay.json(`/v1/issues?project=${slug}`)).issues[0]?.issueId;
    const { project } = relay;
    const { token } = await relay.json('/v1/tokens', { scopes: ['read'], project: project.slug });
    const ownStats = () => fetch(`${relay.url}/v1/stats`, { headers: { authorization: `Bearer ${token}` } });
    const isWorking = async () => (await (await ownStats()).json()).pending > 0;
    async function read(part) {
      while (await isWorking()) await sleep(200);
      await relay.call(`/v1/issues/${await issueOf(project)}/${part}`);
      return 'read';
    }
    const send = await prepare({ relay, project, url: urlOf(project), read, data: database.data });

    const second = await relay.json('/v1/projects', { slug: 'second' });
    await post(urlOf(second), envelope(error()));
    await relay.settled();
    const essence = `/v1/issues/${await issueOf(second)}/essence`;
    const watcher = watch(urlOf(second), async () => (await relay.json(essence)).blastRadius.events - 1);

    let peak = 0;
    const sampling = setInterval(() => (peak = Math.max(peak, relay.megabytes())), 500);
    await sleep(2 * EVERY_MS);
    const statuses = await send().finally(() => clearInterval(sampling));
    for (const end = Date.now() + WATCH_MS; Date.now() < end; await sleep(500)) {
      peak = Math.max(peak, relay.megabytes());
      if (!(await isWorking()) && end - Date.now() < WATCH_MS - ANSWER_MS) break;
    }
    const seen = await watcher.stop();
    const { failed } = await relay.json('/v1/stats');
    const deaths = relay.log().split('The worker thread died').length - 1;
    return {
      'it got': [...new Set(statuses)].join(' '),
      ...seen,
      'peak MB': peak,
      ...(!database.databaseUrl && {
        'file MB': Math.round(statSync(join(database.data, 'relay.db')).size / 1e5) / 10,
      }),
      parked: failed,
      deaths,
      met:
        seen['not 200'] + failed + deaths === 0 &&
        seen['answer ms'] <= ANSWER_MS &&
        seen['readable ms'] <= READABLE_MS,
    };
  } finally {
    await relay.stop();
  }
}

/** Sends an event at a steady rate, and notes the slowest answer and the longest that one took to show in the essence. */
function watch(url, countShown) {
  const [answers, acceptedAt] = [[], []];
  let [slowest, latest, shown, refused] = [0, 0, 0, 0];
  let stopBy = Infinity;

  async function sendOne() {
    const started = performance.now();
    if ((await post(url, envelope(error())).catch(() => 0)) === 200) acceptedAt.push(started);
    else refused++;
    slowest = Math.max(slowest, performance.now() - started);
  }
  async function follow() {
    while (stopBy === Infinity || (shown < acceptedAt.length && Date.now() < stopBy)) {
      await sleep(EVERY_MS);
      const count = await countShown();
      if (shown < acceptedAt.length) latest = Math.max(latest, performance.now() - acceptedAt[shown]);
      shown = count;
    }
  }
  const sending = setInterval(() => answers.push(sendOne()), EVERY_MS);
  const following = follow();

  return {
    async stop() {
      clearInterval(sending);
      await Promise.all(answers);
      stopBy = Date.now() + 2 * READABLE_MS;
      await following;
      return {
        events: answers.length,
        'not 200': refused,
        'answer ms': Math.round(slowest),
        'readable ms': Math.round(latest),
      };
    },
  };
}
