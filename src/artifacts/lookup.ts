import { promisify } from 'node:util';
import { inflateRaw } from 'node:zlib';
import type { Row } from '../store/schema.ts';
import type { Db } from '../store/store.ts';
import { HOUR } from '../time.ts';
import { uploadNames, withoutQuery } from './urls.ts';

export type Artifact = Row<'artifacts'> & Pick<Row<'bundles'>, 'checksum'>;

/** What an event says of one of its scripts. */
export interface Script {
  projectId: number;
  url: string;
  debugId: string | null;
  release: string | null;
  dist: string | null;
}

/** A map, which is the script itself when it is inline, and the script if that was uploaded too. */
export interface Pair {
  map: Artifact;
  script: Artifact | undefined;
}

/** How exactly a bundle's last use is known. */
export const USE_PRECISION = HOUR;

/** Finds a script's map by debug id, else by release, dist and URL. Nothing when no upload knows the script. */
export async function findPair(db: Db, wanted: Script): Promise<Pair | 'no-map' | undefined> {
  const byId = await withDebugId(db, wanted);
  const names = uploadNames(wanted.url);
  const known = byId.length > 0 ? byId : await named(db, wanted, null, names);
  const script = known.find(({ kind }) => kind === 'script');
  const inline = script?.map_url === script?.url ? script : undefined;
  const map = byId.find(({ kind }) => kind === 'map') ?? inline ?? (await mapBeside(db, wanted, script));
  if (!map) return script && 'no-map';

  await markUsed(db, [map.bundle_id, (script ?? map).bundle_id]);
  return { map, script };
}

/** Keeps bundles from expiring. */
export async function markUsed(db: Db, bundleIds: number[]): Promise<void> {
  await db
    .updateTable('bundles')
    .set({ used_at: Date.now() })
    .where('id', 'in', bundleIds)
    .where('used_at', '<', Date.now() - USE_PRECISION)
    .execute();
}

/** An original file that was uploaded beside a map which does not hold its text. */
export async function findSource(db: Db, wanted: Script, map: Artifact, url: string): Promise<string | null> {
  const files = await named(db, wanted, map.bundle_id, uploadNames(url));
  // A build that keeps its names has a generated file at the URL of the original.
  const source = files.find(({ kind, map_url }) => kind === 'script' && map_url === null);
  return source ? readArtifact(db, source) : null;
}

export async function readArtifact(db: Db, artifact: Row<'artifacts'>): Promise<string> {
  return (await readWhole(db, artifact)).toString();
}

export async function readWhole(db: Db, { bundle_id, number }: Row<'artifacts'>): Promise<Buffer> {
  const parts = await db
    .selectFrom('artifact_parts')
    .select('data')
    .where((part) => part.and({ bundle_id, number }))
    .orderBy('position')
    .execute();
  // Inflating off the thread also lets an open transaction end before the caller's long parse begins.
  return promisify(inflateRaw)(Buffer.concat(parts.map(({ data }) => data)));
}

/** The map that a script names, else the one whose name is the script's with `.map` added. */
async function mapBeside(
  db: Db,
  wanted: Script,
  script: Artifact | undefined,
): Promise<Artifact | undefined> {
  const urls = [script?.map_url, `${withoutQuery(script?.url ?? wanted.url)}.map`];
  const names = urls.flatMap((url) => (url ? uploadNames(url) : []));
  return (await named(db, wanted, script?.bundle_id ?? null, names)).find(({ kind }) => kind === 'map');
}

export function linked(db: Db, projectId: number) {
  return db
    .selectFrom('artifacts')
    .innerJoin('bundles', 'bundles.id', 'artifacts.bundle_id')
    .innerJoin('bundle_links', 'bundle_links.bundle_id', 'artifacts.bundle_id')
    .selectAll('artifacts')
    .select('checksum')
    .where('project_id', '=', projectId)
    .orderBy('revision', 'desc');
}

async function withDebugId(db: Db, { projectId, debugId }: Script): Promise<Artifact[]> {
  return debugId === null ? [] : linked(db, projectId).where('debug_id', '=', debugId).execute();
}

/** The files with these names: from the given bundle, else from the release. The first name goes first. */
async function named(db: Db, wanted: Script, bundleId: number | null, names: string[]): Promise<Artifact[]> {
  const { projectId, release, dist, debugId } = wanted;
  const all = linked(db, projectId).where('url', 'in', names);
  let found = bundleId === null ? [] : await all.where('artifacts.bundle_id', '=', bundleId).execute();
  if (found.length === 0 && release !== null) {
    const ofRelease = await all
      .where('version', '=', release)
      .where('dist', '=', dist ?? '')
      .execute();
    // Under another debug id, a file of the same name is another build's.
    found = ofRelease.filter(({ debug_id }) => !debugId || !debug_id || debug_id === debugId);
  }
  return found.sort((a, b) => names.indexOf(a.url) - names.indexOf(b.url));
}
