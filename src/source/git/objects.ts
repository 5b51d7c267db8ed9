import { RETRY_AFTER, remember } from './cache.ts';
import type { Checkout } from './checkout.ts';
import { git, gitLines } from './git.ts';

/** A larger file is generated. */
const MAX_OBJECT_BYTES = 1024 * 1024;
const MAX_BATCH_BYTES = 4 * MAX_OBJECT_BYTES;
/** A parsed object takes several times its bytes in memory. */
const GROWTH = 6;

/** Blobs or commits by their ids, the first ones where not all fit. Those not yet cached are read together. */
export async function readObjects<T>(
  { folder }: Checkout,
  ids: string[],
  parse: (text: string) => T,
): Promise<Map<string, T>> {
  const wanted: string[] = [];
  let batch: Promise<Map<string, Buffer>> | undefined;

  const read = (id: string) =>
    remember<[string, T][]>(['object', folder, id], async () => {
      wanted.push(id);
      batch ??= Promise.resolve().then(() => readBatch(folder, wanted));
      const bytes = (await batch).get(id);
      return bytes
        ? { value: [[id, parse(bytes.toString())]], bytes: bytes.length * GROWTH }
        : { value: [], ttl: RETRY_AFTER };
    });
  return new Map((await Promise.all(ids.map(read))).flat());
}

/** Uncached, and only as many as fit one batch. */
export async function readBatch(folder: string, ids: string[]): Promise<Map<string, Buffer>> {
  const sizes = new Map<string, number>();
  let room = MAX_BATCH_BYTES;
  for (const line of await describe(folder, ids)) {
    const [id = '', , size] = line.split(' ');
    if (size === undefined || Number(size) > Math.min(room, MAX_OBJECT_BYTES)) continue;
    sizes.set(id, Number(size));
    room -= Number(size);
  }

  const objects = new Map<string, Buffer>();
  const output = await git(folder, ['cat-file', '--batch'], [...sizes.keys()]);
  let offset = 0;
  for (const [id, size] of sizes) {
    const start = output.indexOf('\n', offset) + 1;
    objects.set(id, output.subarray(start, start + size));
    offset = start + size + 1;
  }
  return objects;
}

/** Each object's id, type and size. In a partial clone, one that is absent ends the command, so those are sifted out. */
async function describe(folder: string, ids: string[]): Promise<string[]> {
  const check = (some: string[]) => gitLines(folder, ['cat-file', '--batch-check'], some);
  return check(ids).catch(async () => {
    const options = ['--objects', '--no-walk', '--ignore-missing', '--missing=allow-any', '--filter=tree:0'];
    const present = (await gitLines(folder, ['rev-list', ...options, '--stdin'], ids)).join('\n');
    return check(ids.filter((id) => present.includes(id)));
  });
}
