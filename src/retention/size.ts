// Holds the database to --max-size, at the cost of the project that uses most.
import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import { expireArtifacts } from '../artifacts/expiry.ts';
import type { Context } from '../context.ts';
import { MiB } from '../settings.ts';
import { releaseSchema } from '../store/setup.ts';
import { deleteBatch, oldestRows } from './batch.ts';
import { DELETED_EVENTS, ISSUES, type Kind, RELEASES, TIERS } from './kinds.ts';
import { measureUsage, totalOf, type Usage } from './usage.ts';

/** Other relays may be acting on the same excess, so one measurement takes this part of it, or of `--max-size`. */
const OF_EXCESS = 1 / 3;
const OF_LIMIT = 1 / 50;
const BATCHES_AT_ONCE = 10;
/** The part of a project's data that the ids of its deleted events may be. */
const IDS_SHARE = 1 / 10;
/** Deleting the issues and uploads of a project that uses less would free next to nothing. */
const SMALL_PROJECT = MiB / 4;

/** Deletes up to about `wanted` bytes of a project's data, and gives how much that was. */
type Source = (context: Context, projectId: number, wanted: number) => Promise<number>;

/** What goes once a project has no events left, by its name in `Usage`. The largest goes first. */
const LAST: [string, Source][] = [
  ['issues', oldestOf([ISSUES])],
  ['bundles', leastUsedUpload],
  ['releases', oldestOf([RELEASES])],
];

/** Deletes a little of what is too much. Says whether there may be more. */
export async function deleteExcess(context: Context): Promise<boolean> {
  const { store, settings, log } = context;
  const excess = await measureExcess(context);
  if (excess <= 0) return false;

  const projects = [...(await measureUsage(store))].map(([id, usage]) => ({
    id,
    usage,
    bytes: totalOf(usage),
  }));
  let wanted = Math.max(excess * OF_EXCESS, Math.min(excess, settings.maxSize * OF_LIMIT));
  for (let batches = 0; batches < BATCHES_AT_ONCE && wanted > 0; ) {
    const [largest, next] = projects.sort((a, b) => b.bytes - a.bytes);
    if (!largest) {
      if (batches === 0)
        log.warn('What cannot be deleted fills --max-size, so no events are kept. Raise it.');
      return batches > 0;
    }
    const lead = Math.max(largest.bytes - (next?.bytes ?? 0), settings.maxSize * OF_LIMIT);
    const freed = await takeFrom(context, largest.id, largest.usage, Math.min(wanted, lead));
    if (freed === 0) projects.shift();
    else batches++;
    largest.bytes -= freed;
    wanted -= freed;
    await setImmediate();
  }
  return true;
}

async function takeFrom(context: Context, projectId: number, usage: Usage, wanted: number): Promise<number> {
  const used = (name: string): number => usage.get(name) ?? 0;
  const total = totalOf(usage);
  const large = total > SMALL_PROJECT;
  const sources = [
    ...(large && used('deleted_events') > total * IDS_SHARE ? [oldestOf([DELETED_EVENTS])] : []),
    ...TIERS.map(oldestOf),
    ...(large ? LAST.toSorted(([a], [b]) => used(b) - used(a)).map(([, source]) => source) : []),
  ];
  for (const source of sources) {
    const freed = await source(context, projectId, wanted);
    if (freed > 0) return freed;
  }
  return 0;
}

/** Takes from whichever of these kinds has the oldest row. */
function oldestOf(kinds: Kind[]): Source {
  return async ({ store }, projectId, wanted) => {
    const heads: { kind: Kind; at: number }[] = [];
    for (const kind of kinds)
      for (const { at } of await oldestRows(store.db, kind, projectId, 1)) heads.push({ kind, at });
    const [first] = heads.sort((a, b) => a.at - b.at);
    return first
      ? deleteBatch(store, first.kind, await oldestRows(store.db, first.kind, projectId), wanted)
      : 0;
  };
}

async function leastUsedUpload({ store, settings, log }: Context, projectId: number): Promise<number> {
  const bundle = await store.db
    .selectFrom('bundles')
    .select([
      'id',
      sql<number | null>`(select sum(length(data)) from artifact_parts where bundle_id = id)`.as('bytes'),
    ])
    .where('project_id', '=', projectId)
    .orderBy('used_at')
    .limit(1)
    .executeTakeFirst();
  if (!bundle) return 0;
  await store.db.updateTable('bundles').set({ used_at: 0 }).where('id', '=', bundle.id).execute();
  while (await expireArtifacts(store, settings.retentionDays, Date.now())) await setImmediate();
  log.warn({ projectId }, 'An upload was deleted to keep within --max-size.');
  return bundle.bytes ?? 1;
}

/** Envelopes that wait and uploads under way have limits of their own, so that a burst does not wipe out the past. */
async function measureExcess({ store: { db, engine }, settings }: Context): Promise<number> {
  const tables = (await releaseSchema()).tables.map(({ name }) => name);
  const passing = async (): Promise<number> => {
    const { rows } = await sql<{ bytes: number }>`select
      (select coalesce(sum(size), 0) from inbox where due_at is not null)
      + (select coalesce(sum(length(data)), 0) from upload_chunks) as bytes`.execute(db);
    return rows[0]?.bytes ?? 0;
  };
  const before = await passing();
  const over = await engine.bytesOver(db, tables, settings.maxSize + before);
  // They may have grown while the rest was measured.
  return over > 0 ? over - Math.max(0, (await passing()) - before) : 0;
}
