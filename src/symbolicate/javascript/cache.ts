// Three caches stand between a frame and the database: its position, its script's map, and that map parsed.
import { getHeapStatistics } from 'node:v8';
import { LRUCache } from 'lru-cache';
import type { UnmappedReason } from '../../../essence/model/facts.ts';
import {
  findPair,
  findSource,
  type Pair,
  readArtifact,
  type Script,
  USE_PRECISION,
} from '../../artifacts/lookup.ts';
import { inlineMapOf } from '../../artifacts/source-map-format.ts';
import { resolveUrl } from '../../artifacts/urls.ts';
import type { Context } from '../../context.ts';
import { MiB } from '../../settings.ts';
import type { Point } from './functions.ts';
import type { Original, SourceMap } from './source-map.ts';

/** A map's sources are on the heap, and parsing the next one needs room there too. */
const MAP_CACHE_BYTES = Math.floor(Math.min(256 * MiB, getHeapStatistics().heap_size_limit * 0.6));
const ANSWER_CACHE_BYTES = 16 * MiB;

/** Answers are kept as JSON, which has a size and holds on to no part of a map. */
const answers = new LRUCache<string, string>({
  maxSize: ANSWER_CACHE_BYTES,
  sizeCalculation: (json, key) => 2 * (json.length + key.length) + 100,
  // Asking again is what marks a bundle as still in use.
  ttl: USE_PRECISION,
});

const maps = new LRUCache<string, SourceMap | 'bad-map'>({
  maxSize: MAP_CACHE_BYTES,
  // One map that is larger than the cache has it to itself, or it would be parsed again for every position.
  sizeCalculation: (map) => (map === 'bad-map' ? 1000 : Math.min(map.bytes, MAP_CACHE_BYTES)),
});

/** Where a point of a script came from, or why that is unknown. Null when no upload knows the script. */
export async function locate(
  context: Context,
  revision: number,
  script: Script,
  point: Point,
): Promise<Original | UnmappedReason | null> {
  const { db } = context.store;
  const key = JSON.stringify([context.store.id, revision, script]);
  const pair = await remembered(key, async () => (await findPair(db, script)) ?? null);
  if (pair === null || pair === 'no-map') return pair;

  return remembered(`${key} ${point.line} ${point.column}`, async () => {
    const map = await parsed(context, pair);
    if (map === 'bad-map') return map;
    const readSource = (url: string) => findSource(db, script, pair.map, resolveUrl(url, pair.map.url));
    return (await map.locate(point, readSource)) ?? 'no-mapping';
  });
}

async function remembered<T>(key: string, find: () => Promise<T>): Promise<T> {
  let json = answers.get(key);
  if (json === undefined) {
    json = JSON.stringify(await find());
    answers.set(key, json);
  }
  return JSON.parse(json) as T;
}

async function parsed({ store, log }: Context, { map, script }: Pair): Promise<SourceMap | 'bad-map'> {
  const key = [store.id, map.bundle_id, map.number, script?.bundle_id, script?.number].join();
  let result = maps.get(key);
  if (result) return result;

  // The parsers load with the first map, so a relay without uploads never pays for them.
  const { parseSourceMap } = await import('./source-map.ts');
  try {
    const text = await readArtifact(store.db, map);
    result =
      map.kind === 'script'
        ? parseSourceMap(inlineMapOf(text) ?? '', text)
        : parseSourceMap(text, script ? await readArtifact(store.db, script) : null);
    log.debug({ url: map.url, bytes: result.bytes }, 'A source map was parsed.');
  } catch (error) {
    if (store.engine.isOutage(error)) throw error;
    log.warn({ err: error, url: map.url }, 'A source map cannot be read. Build and upload it again.');
    result = 'bad-map';
  }
  maps.set(key, result);
  return result;
}
