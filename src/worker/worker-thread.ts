// The worker thread: everything that happens after a 200, on a connection of its own.

import { parentPort, workerData } from 'node:worker_threads';
import { expireArtifacts } from '../artifacts/expiry.ts';
import type { Context } from '../context.ts';
import { trimOutbox } from '../forward/outbox.ts';
import { createSender } from '../forward/sender.ts';
import { backlog } from '../ingest/inbox.ts';
import { backfillStep } from '../issues/audience/backfill.ts';
import { examineReleases } from '../issues/fix/examine.ts';
import { reviewFixes } from '../issues/fix/review.ts';
import { markOutdated } from '../issues/materialize/rebuild.ts';
import { backfillStatements } from '../issues/record/backfill.ts';
import { fadeStatuses } from '../issues/status.ts';
import { fileStrayFeedback } from '../issues/stray-feedback.ts';
import { createLog } from '../log.ts';
import { trimSightings } from '../releases/sightings.ts';
import { enforceRetention } from '../retention/index.ts';
import { deleteExcess } from '../retention/size.ts';
import { createBridges } from '../sentry/bridges.ts';
import { MiB, type Settings } from '../settings.ts';
import { openStore } from '../store/store.ts';
import { MINUTE, SECOND } from '../time.ts';
import { findOutdatedVocabularies, refreshVocabulary } from '../vocabulary/refresh.ts';
import { type Loop, startLoop } from './loop.ts';
import { createSchedule } from './schedule.ts';
import type { FromWorker, ToWorker } from './start.ts';

/** How soon work that nobody woke us for is noticed: the outbox, another relay's, or a lease that ran out. */
const POLL = 250;
/** In bytes a millisecond. The size is checked before a tenth of `--max-size` can have been added. */
const FASTEST_GROWTH = (50 * MiB) / SECOND;

const settings = workerData as Settings;
const store = await openStore(settings);
const context: Context = { settings, store, log: createLog(settings.logLevel) };
const tell = (message: FromWorker): void => void parentPort?.postMessage(message);

let makeRoomAt = 0;

/** A storm would outrun the retention loop of a small database, whose file then never shrinks back. */
async function makeRoom(): Promise<void> {
  if (performance.now() < makeRoomAt) return;
  for (
    const end = performance.now() + SECOND / 2;
    performance.now() < end && (await deleteExcess(context));
  );
  makeRoomAt = performance.now() + settings.maxSize / 10 / FASTEST_GROWTH;
  measuring.wake();
}

/** Apart from ingest, since it waits for git. */
async function followReleases(): Promise<boolean> {
  const examined = await examineReleases(context);
  const reviewed = await reviewFixes(context);
  if (reviewed) ingesting.wake();
  return examined || reviewed;
}

let publicUrl: string | undefined;
const sender = createSender(context, () => publicUrl);
const bridges = createBridges(context);
const loop = (name: string, pause: number, step: () => Promise<unknown>): Loop =>
  startLoop(context.log, name, pause, step);

const ingesting = loop('ingest', POLL, createSchedule(context, makeRoom));
const forwarding = loop('forwarding', POLL, sender.dispatch);
const measuring = loop('measuring the inbox', SECOND, async () => tell({ backlog: await backlog(store.db) }));
const stopping = new AbortController();
const chores = [
  loop('the Sentry bridge', store.timings.retry, bridges.dispatch),
  loop('looking for new commits', MINUTE, () => findOutdatedVocabularies(store.db)),
  loop('indexing source', POLL, () => refreshVocabulary(context, stopping.signal)),
  loop('following releases', POLL, followReleases),
  loop('filing stray feedback', store.timings.strayFeedback / 10, () => fileStrayFeedback(context)),
  loop('trimming sightings', store.timings.retention, () => trimSightings(store)),
  measuring,
  loop('trimming the outbox', store.timings.retention, () => trimOutbox(context)),
  loop('retention', store.timings.retention, () => enforceRetention(context)),
  loop('expiring artifacts', MINUTE, () => expireArtifacts(store, settings.retentionDays, Date.now())),
  loop('tallying older events', MINUTE, () => backfillStep(store)),
  loop("finding older issues' statements", MINUTE, () => backfillStatements(store)),
  loop('ageing statuses', 10 * MINUTE, () => fadeStatuses(store, Date.now())),
  loop('finding outdated essences', 60 * MINUTE, () => markOutdated(store)),
];

parentPort?.on('message', async (message: ToWorker) => {
  if (message === 'wake') return ingesting.wake();
  if (message !== 'stop') {
    publicUrl = message.publicUrl;
    return;
  }
  stopping.abort();
  await Promise.all([
    ingesting.stop(store.timings.drain),
    forwarding.stop(store.timings.drain),
    ...chores.map(({ stop }) => stop(0)),
  ]);
  await Promise.all([sender.stop(store.timings.drain), bridges.stop(SECOND)]);
  await store.close();
  process.exit();
});
tell('ready');
