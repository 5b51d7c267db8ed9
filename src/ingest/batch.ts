import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { cutJson } from '../../envelope/index.ts';
import { readRevision } from '../artifacts/bundles.ts';
import type { Context } from '../context.ts';
import { clockDrift } from '../event/clock.ts';
import { isMinidump } from '../event/minidump.ts';
import { createScrubber, type Scrubber, type ScrubRules } from '../event/scrub/scrubber.ts';
import { recordEvents } from '../issues/recording/index.ts';
import { headlineCandidates } from '../issues/recording/pin.ts';
import { storeFeedback } from '../issues/stored/feedback.ts';
import { recordTraffic, sampleTraffic } from '../issues/tallies/traffic.ts';
import { failLease, holdLease, WORKER_STOPPED } from '../jobs/lease.ts';
import { listProjects, type Project } from '../projects/projects.ts';
import { recordReports } from '../releases/environments.ts';
import { recordSessions } from '../releases/health.ts';
import { MiB } from '../settings.ts';
import { type CounterName, count } from '../store/counters.ts';
import { openQueued } from '../store/queued.ts';
import type { Db } from '../store/store.ts';
import { storeChunks } from '../telemetry/traces.ts';
import { DAY } from '../time.ts';
import type { InboxRow } from './inbox.ts';
import { BATCH_ROWS, complete, leaseBatch, queueDerived, release } from './inbox.ts';
import { type Delivery, ITEM_TYPES, type ItemResult } from './items.ts';
import { MAX_JSON_VALUES } from './limits.ts';

/** An envelope with the slow work done. */
interface Prepared {
  row: InboxRow;
  results: ItemResult[];
  counted: CounterName[];
  /** Of its payloads, decompressed. */
  bytes: number;
}

/** Leased this often without an outcome, an envelope is presumed to be what keeps killing the worker. */
const MOST_LEASES = 20;
/** A batch is chosen by its compressed size, which says little of the memory that it will need. */
const BATCH_BYTES = 8 * MiB;
/** Roughly, and besides one for each envelope. An event that may open an issue counts as several. */
const ROWS = { ofBatch: 2000, ofCommit: 1000, ofNewIssue: 20 };
/** How long a batch is read for, and again how long it is guarded for. */
const TURN = 500;
const YIELD_EVERY = 4;
const MOST_ATTEMPTS = 3;

/** By their rules. Each remembers what it has scrubbed. */
const scrubbers = new LRUCache<string, Scrubber>({
  max: 100,
  memoMethod: (rules) => createScrubber(JSON.parse(rules) as ScrubRules),
});

/** Processes one batch of a project's inbox, and gives how many envelopes it had. `onWriting` hears when a large one has been read. */
export async function processBatch(
  context: Context,
  projectId: number,
  onWriting?: () => void,
): Promise<number> {
  const rows = await leaseBatch(context.store, projectId);
  if (rows.length === 0) return 0;

  await holdLease(context.store, 'inbox', rows, async () => {
    // One that has been tried twice goes alone, so that if it kills the worker, no other envelope is blamed.
    await commitOrSplit(
      context,
      rows.filter(({ attempts }) => attempts <= 2),
      rows.length >= BATCH_ROWS / 4 ? onWriting : undefined,
    );
    for (const row of rows.filter(({ attempts }) => attempts > 2)) await commitOrSplit(context, [row]);
  });
  return rows.length;
}

/** Writes the rows together. When that fails through no fault of the database, halves them to find the culprit. */
async function commitOrSplit(context: Context, rows: InboxRow[], onWriting?: () => void): Promise<void> {
  const { store } = context;
  const [first] = rows;
  if (!first) return;
  try {
    if (first.attempts > MOST_LEASES) throw new Error(WORKER_STOPPED);
    const [project] = await listProjects(store.db, [first.project_id]);
    if (!project) return;
    const revision = await readRevision(store.db, project.id);
    const prepared = await prepareSome(context, project, rows, revision);

    let committed = 0;
    for (const part of partsOf(prepared)) {
      // On SQLite, acknowledgements wait for the lock, and look for it every millisecond.
      if (committed > 0) await sleep(2);
      const isLast = committed + part.length === rows.length;
      if (!(await commit(context, project.id, part, revision, isLast ? onWriting : undefined))) break;
      committed += part.length;
    }
    // What is left waits for the project's next turn.
    await release(store, rows.slice(committed));
  } catch (error) {
    if (store.engine.isOutage(error)) throw error;
    if (rows.length > 1) {
      await commitOrSplit(context, rows.slice(0, rows.length >> 1));
      await commitOrSplit(context, rows.slice(rows.length >> 1));
    } else await failLease(context, 'inbox', first, error, MOST_ATTEMPTS);
  }
}

/** Prepares rows from the front: at least one, and more while the turn lasts. */
async function prepareSome(
  context: Context,
  project: Project,
  rows: InboxRow[],
  revision: number | undefined,
): Promise<Prepared[]> {
  const prepared: Prepared[] = [];
  const deadline = performance.now() + TURN;
  let used = 0;
  for (const row of rows) {
    const envelope = await prepare(context, project, row, revision);
    // Deliveries, the lease's renewal and the statements of the batch before need their turn.
    if (prepared.push(envelope) % YIELD_EVERY === 0) await setImmediate();
    used += envelope.bytes / BATCH_BYTES + (rowsOf(envelope) - 1) / ROWS.ofBatch;
    if (used > 1 || performance.now() > deadline) break;
  }

  const countOf = (envelope: Prepared): number => resultsOf([envelope], 'occurrences').length;
  let guarded = await headlineCandidates(context.store.db, project.id, resultsOf(prepared, 'occurrences'), {
    least: resultsOf(prepared.slice(0, 1), 'occurrences').length,
    deadline: performance.now() + TURN,
  });
  return prepared.filter((envelope) => {
    guarded -= countOf(envelope);
    return guarded >= 0;
  });
}

/** In parts that each make one transaction. */
function partsOf(prepared: Prepared[]): Prepared[][] {
  const parts: Prepared[][] = [];
  let room = 0;
  for (const envelope of prepared) {
    if (room <= 0) {
      parts.push([]);
      room = ROWS.ofCommit;
    }
    parts.at(-1)?.push(envelope);
    const headlines = resultsOf([envelope], 'occurrences').filter(({ headline }) => headline).length;
    room -= rowsOf(envelope) - 1 + headlines * ROWS.ofNewIssue;
  }
  return parts;
}

function rowsOf({ results }: Prepared): number {
  return results.flatMap(Object.values).reduce((sum: number, rows: unknown[]) => sum + rows.length, 0);
}

function resultsOf<K extends keyof ItemResult>(prepared: Prepared[], kind: K): NonNullable<ItemResult[K]> {
  return prepared.flatMap(({ results }) =>
    results.flatMap<unknown>((result) => result[kind] ?? []),
  ) as NonNullable<ItemResult[K]>;
}

async function prepare(
  context: Context,
  project: Project,
  row: InboxRow,
  revision: number | undefined,
): Promise<Prepared> {
  const { envelope, client } = await openQueued(row);
  const eventIds = [row.event_id];
  const scrub = scrubbers.memo(JSON.stringify(project.scrub));
  const delivery: Delivery = {
    project,
    scrub,
    uploads: { context, projectId: project.id, revision, scrub },
    cut: false,
    hasMinidump: envelope.items.some(isMinidump),
    takeEventId: () => eventIds.pop() ?? null,
    arrival: {
      receivedAt: row.received_at,
      drift: clockDrift(envelope.headers.sent_at, row.received_at),
      earliest: row.received_at - Math.max(context.settings.retentionDays, 30) * DAY,
      clientAddress: client.address ?? null,
    },
  };

  const prepared: Prepared = { row, results: [], counted: [], bytes: 0 };
  for (const item of envelope.items) {
    prepared.bytes += item.payload.length;
    const type = ITEM_TYPES.get(item.headers.type);
    const payload = type?.handle && !type.otlp ? cutJson(item.payload, MAX_JSON_VALUES) : item.payload;
    delivery.cut = payload !== item.payload;
    const result = await type?.handle?.({ ...item, payload }, delivery);
    if (delivery.cut) prepared.counted.push('dropped:over_limit');
    prepared.counted.push(`items:${type ? item.headers.type : 'unknown'}`);
    if (result) prepared.results.push(result);
    if (result === null) {
      prepared.counted.push(type?.otlp ? 'dropped:invalid_otlp' : 'dropped:invalid');
      context.log.warn(
        { project: project.slug, type: item.headers.type },
        `An item was dropped: its payload is not ${type?.otlp ? 'OTLP of its content type' : 'a JSON object'}.`,
      );
    }
  }
  return prepared;
}

/**
 * The results and the end of their inbox rows are one transaction, so a crash neither loses nor repeats them. False
 * when they have to be prepared again.
 */
async function commit(
  { store }: Context,
  projectId: number,
  prepared: Prepared[],
  revision: number | undefined,
  onLocked?: () => void,
): Promise<boolean> {
  const traffic = await sampleTraffic(store.db, projectId, resultsOf(prepared, 'visits'));
  const awaitsUpload = resultsOf(prepared, 'occurrences').some(({ awaited }) => awaited.length > 0);

  return store.write([projectId], async (trx) => {
    // The next batch now has to wait for this lock, so batches are written in order.
    onLocked?.();
    // An upload regroups only the issues that wait when it lands, so one that landed mid-batch would miss these events.
    if (awaitsUpload && (await readRevision(trx, projectId)) !== revision) return false;
    const ours = await complete(
      trx,
      prepared.map(({ row }) => row),
    );
    const completed = prepared.filter(({ row }) => ours.has(row.id));
    if (completed.length > 0) await write(trx, projectId, completed);
    for (const envelope of completed)
      await queueDerived(trx, envelope.row, resultsOf([envelope], 'derived'), store.timings.otlpWait);
    await recordTraffic(trx, projectId, traffic);
    return true;
  });
}

async function write(trx: Db, projectId: number, prepared: Prepared[]): Promise<void> {
  await recordSessions(trx, projectId, resultsOf(prepared, 'sessions'));
  await recordReports(trx, projectId, resultsOf(prepared, 'requests'));
  // Spans go first, since they show which events are copies of each other.
  await storeChunks(trx, 'spans', projectId, resultsOf(prepared, 'spans'));
  await recordEvents(trx, projectId, resultsOf(prepared, 'occurrences'));
  await storeChunks(trx, 'logs', projectId, resultsOf(prepared, 'logs'));
  await storeFeedback(trx, projectId, resultsOf(prepared, 'feedback'));

  const totals = new Map<CounterName, number>();
  for (const name of prepared.flatMap(({ counted }) => counted))
    totals.set(name, (totals.get(name) ?? 0) + 1);
  await count(trx, projectId, totals);
}
