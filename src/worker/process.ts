import { LRUCache } from 'lru-cache';
import { cutJson } from '../../envelope/index.ts';
import { type Revisions, readRevisions } from '../artifacts/bundles.ts';
import { command } from '../command.ts';
import type { Context } from '../context.ts';
import { clockDrift } from '../event/clock.ts';
import { createScrubber, type Scrubber, type ScrubRules } from '../event/scrub/scrubber.ts';
import { complete, fail, type InboxRow, leaseBatch, release } from '../ingest/inbox.ts';
import { type Delivery, ITEM_TYPES, type ItemResult } from '../ingest/items.ts';
import { MAX_JSON_VALUES } from '../ingest/limits.ts';
import { recordTraffic, type Sampled, sampleTraffic } from '../issues/audience/traffic.ts';
import { storeFeedback } from '../issues/feedback.ts';
import { recordEvents } from '../issues/record/index.ts';
import { headlineCandidates } from '../issues/record/pin.ts';
import { listProjects, type Project } from '../projects/projects.ts';
import { recordSessions } from '../releases/health.ts';
import { recordSightings } from '../releases/sightings.ts';
import { MiB } from '../settings.ts';
import { type CounterName, count } from '../store/counters.ts';
import { holdLease } from '../store/lease.ts';
import { openQueued } from '../store/queued.ts';
import type { Db } from '../store/store.ts';
import { storeChunks } from '../telemetry/traces.ts';
import { DAY } from '../time.ts';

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
const COMMIT_BYTES = 8 * MiB;
/** Roughly, and besides the events of a full batch. */
const COMMIT_ROWS = 2000;
/** How long a batch is read for, and again how long it is guarded for. Its projects have equal shares of all three. */
const TURN = 300;

const scrubbers = new LRUCache<string, Scrubber>({
  max: 100,
  memoMethod: (rules) => createScrubber(JSON.parse(rules) as ScrubRules),
});

/** Processes one batch from the inbox, and gives how many envelopes it had. */
export async function processBatch(context: Context): Promise<number> {
  const rows = await leaseBatch(context.store);
  if (rows.length === 0) return 0;

  await holdLease(context.store, 'inbox', rows, async () => {
    // One that has been tried twice goes alone, so that if it kills the worker, no other envelope is blamed.
    await commitOrSplit(
      context,
      rows.filter(({ attempts }) => attempts <= 2),
    );
    for (const row of rows.filter(({ attempts }) => attempts > 2)) await commitOrSplit(context, [row]);
  });
  return rows.length;
}

/** Writes the rows together. When that fails through no fault of the database, halves them to find the culprit. */
async function commitOrSplit(context: Context, rows: InboxRow[]): Promise<void> {
  const { store, log } = context;
  const [first] = rows;
  if (!first) return;
  try {
    if (first.attempts > MOST_LEASES)
      throw new Error('The worker stopped each time that it took this envelope');
    const revisions = await readRevisions(store.db);
    const { prepared, left } = await prepareSome(context, rows, revisions);
    // What is left waits for the next batch, where it takes turns with whatever has arrived by then.
    await release(store, (await commit(context, prepared, revisions)) ? left : rows);
  } catch (error) {
    if (store.engine.isOutage(error)) throw error;
    if (rows.length > 1) {
      await commitOrSplit(context, rows.slice(0, rows.length >> 1));
      await commitOrSplit(context, rows.slice(rows.length >> 1));
    } else if (await fail(store, first, error instanceof Error ? error.message : String(error))) {
      log.error(
        { err: error, envelope: first.id },
        `An envelope keeps failing and was parked. See \`${command('parked list', context.settings.data)}\`.`,
      );
    }
  }
}

/** Prepares each project's rows from the front: at least one, and more while its share of the batch lasts. */
async function prepareSome(
  context: Context,
  rows: InboxRow[],
  revisions: Revisions,
): Promise<{ prepared: Prepared[]; left: InboxRow[] }> {
  const projects = (await listProjects(context.store.db)).filter(({ id }) =>
    rows.some(({ project_id }) => project_id === id),
  );
  const prepared: Prepared[] = [];
  const left: InboxRow[] = [];
  for (const project of projects) {
    const own = rows.filter(({ project_id }) => project_id === project.id);
    const ready = await prepareShare(context, project, own, revisions.get(project.id), 1 / projects.length);
    prepared.push(...ready);
    left.push(...own.slice(ready.length));
  }
  return { prepared, left };
}

async function prepareShare(
  context: Context,
  project: Project,
  rows: InboxRow[],
  revision: number | undefined,
  share: number,
): Promise<Prepared[]> {
  const prepared: Prepared[] = [];
  const deadline = performance.now() + TURN * share;
  let used = 0;
  for (const row of rows) {
    const envelope = await prepare(context, project, row, revision);
    prepared.push(envelope);
    used += envelope.bytes / COMMIT_BYTES + (rowsOf(envelope) - 1) / COMMIT_ROWS;
    if (used > share || performance.now() > deadline) break;
  }

  const countOf = (envelope: Prepared): number => resultsOf([envelope], 'occurrences').length;
  let guarded = await headlineCandidates(context.store.db, project.id, resultsOf(prepared, 'occurrences'), {
    least: resultsOf(prepared.slice(0, 1), 'occurrences').length,
    deadline: performance.now() + TURN * share,
  });
  return prepared.filter((envelope) => {
    guarded -= countOf(envelope);
    return guarded >= 0;
  });
}

function rowsOf({ results }: Prepared): number {
  return results.flatMap(Object.values).reduce((sum: number, rows: unknown[]) => sum + rows.length, 0);
}

function byProject(prepared: Prepared[]): [projectId: number, Prepared[]][] {
  const projectIds = new Set(prepared.map(({ row }) => row.project_id));
  return [...projectIds].map((id) => [id, prepared.filter(({ row }) => row.project_id === id)]);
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
    const payload = type?.handle ? cutJson(item.payload, MAX_JSON_VALUES) : item.payload;
    delivery.cut = payload !== item.payload;
    const result = await type?.handle?.({ ...item, payload }, delivery);
    if (delivery.cut) prepared.counted.push('dropped:over_limit');
    prepared.counted.push(`items:${type ? item.headers.type : 'unknown'}`);
    if (result) prepared.results.push(result);
    if (result === null) {
      prepared.counted.push('dropped:invalid');
      context.log.warn(
        { project: project.slug, type: item.headers.type },
        'An item was dropped: its payload is not a JSON object.',
      );
    }
  }
  return prepared;
}

/**
 * The results and the end of their inbox rows are one transaction, so a crash neither loses nor repeats them. False
 * when they have to be prepared again.
 */
async function commit({ store }: Context, prepared: Prepared[], revisions: Revisions): Promise<boolean> {
  if (prepared.length === 0) return true;
  const projectIds = prepared.map(({ row }) => row.project_id);
  const traffic = new Map<number, Sampled[]>();
  for (const [projectId, own] of byProject(prepared))
    traffic.set(projectId, await sampleTraffic(store.db, projectId, resultsOf(own, 'sightings')));

  return store.write(projectIds, async (trx) => {
    if (await missedUpload(trx, prepared, revisions)) return false;
    const ours = await complete(
      trx,
      prepared.map(({ row }) => row),
    );
    for (const [projectId, own] of byProject(prepared.filter(({ row }) => ours.has(row.id))))
      await write(trx, projectId, own);
    for (const [projectId, sampled] of traffic) await recordTraffic(trx, projectId, sampled);
    return true;
  });
}

/** An upload regroups only the issues that wait when it lands, so one that landed mid-batch would miss these events. */
async function missedUpload(trx: Db, prepared: Prepared[], seen: Revisions): Promise<boolean> {
  const waiting = prepared.filter(({ results }) =>
    results.some(({ occurrences }) => occurrences?.some(({ awaited }) => awaited.length > 0)),
  );
  if (waiting.length === 0) return false;
  const current = await readRevisions(trx);
  return waiting.some(({ row }) => current.get(row.project_id) !== seen.get(row.project_id));
}

async function write(trx: Db, projectId: number, prepared: Prepared[]): Promise<void> {
  await recordSessions(trx, projectId, resultsOf(prepared, 'sessions'));
  await recordSightings(trx, projectId, resultsOf(prepared, 'requests'));
  await recordEvents(trx, projectId, resultsOf(prepared, 'occurrences'));
  await storeChunks(trx, 'spans', projectId, resultsOf(prepared, 'spans'));
  await storeChunks(trx, 'logs', projectId, resultsOf(prepared, 'logs'));
  await storeFeedback(trx, projectId, resultsOf(prepared, 'feedback'));

  const totals = new Map<CounterName, number>();
  for (const name of prepared.flatMap(({ counted }) => counted))
    totals.set(name, (totals.get(name) ?? 0) + 1);
  await count(trx, projectId, totals);
}
