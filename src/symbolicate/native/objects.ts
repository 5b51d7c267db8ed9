// Asks llvm-symbolizer about an image's addresses, and remembers what it said.
import { mkdtemp, open, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { UnresolvedReason } from '../../../essence/model/facts.ts';
import { streamParts } from '../../artifacts/debug-files/lookup.ts';
import { type ObjectHeader, readObjectHeader } from '../../artifacts/debug-files/object-header.ts';
import type { Artifact } from '../../artifacts/lookup.ts';
import type { Context } from '../../context.ts';
import type { FrameAddress } from '../../event/model.ts';
import { MiB } from '../../settings.ts';
import { MINUTE } from '../../time.ts';
import { keyOfFile } from '../debug-files.ts';
import { findSymbolizer, type Location, type Symbolizer, startSymbolizer } from './symbolizer.ts';
import { inflateSections } from './zstd-sections.ts';

/** The files that serve one image. */
export interface ImageFiles {
  object: Artifact;
  pdb: Artifact | undefined;
}

interface Running {
  header: ObjectHeader;
  symbolizer: Symbolizer;
}

/** Best first, so that a stripped copy never displaces the file with line tables. */
const OBJECT_KINDS: Artifact['kind'][] = ['object-with-lines', 'object-with-symbols', 'object-with-nothing'];
const OBJECT_NAME = 'object';
/** llvm-symbolizer cannot demangle Swift, but the debug information has each function's plain name too. */
const SWIFT_NAME = /^_?\$[sS]/;

/** Answers are kept as JSON, which has a size. */
const answers = new LRUCache<string, string>({
  maxSize: 16 * MiB,
  sizeCalculation: (json, key) => 2 * (json.length + key.length) + 100,
});
/** Parsing a large file takes seconds, and a crash's addresses come a few at a time. */
const running = new LRUCache<string, Running>({
  max: 4,
  ttl: 5 * MINUTE,
  ttlAutopurge: true,
  updateAgeOnGet: true,
  dispose: ({ symbolizer }) => symbolizer.stop(),
});
/** Its answers do not say who asked. */
const oneAtATime = pLimit(1);
/** A file that made it fail is left alone for a while, so that its events do not each wait for the timeout. */
const failed = new LRUCache<string, true>({ max: 1000, ttl: 10 * MINUTE });

/** Picks among the files of one debug id, which are the newest first. */
export function chooseFiles(uploaded: Artifact[]): ImageFiles | UnresolvedReason {
  const [object] = OBJECT_KINDS.flatMap((wanted) => uploaded.filter(({ kind }) => kind === wanted));
  const pdb = uploaded.find(({ kind }) => kind === 'pdb');
  if (!object) return pdb ? 'executable-missing' : 'debug-file-missing';
  return object.kind === 'object-with-nothing' && !pdb ? 'debug-info-missing' : { object, pdb };
}

/** For each address its locations, innermost first. One that lies outside the file's code has none. */
export async function locate(
  context: Context,
  files: ImageFiles,
  addresses: FrameAddress[],
): Promise<Location[][] | UnresolvedReason> {
  const image = [files.object, files.pdb].map((file) => file && keyOfFile(file)).join();
  const keyOf = ({ offset, isReturn }: FrameAddress): string => `${image} ${offset} ${isReturn}`;
  const known = new Map(addresses.map((address) => [keyOf(address), answers.get(keyOf(address))]));
  const unknown = [...new Map(addresses.map((address) => [keyOf(address), address]))].filter(
    ([key]) => !known.get(key),
  );

  if (unknown.length > 0) {
    const command = await findSymbolizer(context.log);
    if (!command) return 'symbolizer-missing';
    if (failed.has(image)) return 'symbolizer-failed';
    try {
      const asked = unknown.map(([, address]) => address);
      const ask = (flags: string[]) =>
        oneAtATime(askSymbolizer, context, command, flags, `${image} ${flags}`, files, asked);
      const located = await ask([]);
      const hasSwift = located.flat().some((location) => SWIFT_NAME.test(location.function ?? ''));
      const plain = hasSwift ? await ask(['--functions=short']) : [];
      for (const [index, [key]] of unknown.entries()) {
        const locations = located[index]?.map((location, depth) =>
          SWIFT_NAME.test(location.function ?? '') && plain[index]?.[depth]?.function
            ? plain[index][depth]
            : location,
        );
        known.set(key, JSON.stringify(locations));
        answers.set(key, JSON.stringify(locations));
      }
    } catch (error) {
      if (context.store.engine.isOutage(error)) throw error;
      context.log.warn({ err: error, file: files.object.url }, 'llvm-symbolizer failed on a debug file.');
      failed.set(image, true);
      return 'symbolizer-failed';
    }
  }
  return addresses.map((address) => JSON.parse(known.get(keyOf(address)) ?? '[]') as Location[]);
}

async function askSymbolizer(
  context: Context,
  command: string[],
  flags: string[],
  key: string,
  files: ImageFiles,
  addresses: FrameAddress[],
): Promise<Location[][]> {
  const timeout = context.store.timings.symbolize;
  try {
    if (running.get(key)?.symbolizer.isRunning() === false) running.delete(key);
    const { header, symbolizer } = running.get(key) ?? (await start(context, command, flags, files));
    if (!running.has(key)) running.set(key, { header, symbolizer });
    const wanted = addresses.map((address) => addressInFile(address, header));
    const located = await symbolizer.locate(wanted, timeout);
    // For an address outside the code, it names whatever symbol comes last before it.
    const isCode = (address = -1n) =>
      header.code.some(({ start, size }) => start <= address && address < start + size);
    return located.map((locations, index) => (isCode(wanted[index]) ? locations : []));
  } catch (error) {
    running.delete(key);
    throw error;
  }
}

/** A return address is that of the instruction after the call, which may be another line's or even another function's. */
function addressInFile({ offset, isReturn }: FrameAddress, { base, alignment }: ObjectHeader): bigint {
  const step = BigInt(alignment);
  const aligned = (BigInt(offset) / step) * step;
  return BigInt.asUintN(64, base + aligned - (isReturn ? step : 0n));
}

/** Writes the files to a folder of their own, which is removed as soon as llvm-symbolizer has opened them. */
async function start(
  { store, log }: Context,
  command: string[],
  flags: string[],
  { object, pdb }: ImageFiles,
): Promise<Running> {
  const folder = await mkdtemp(join(tmpdir(), 'essence-symbols-'));
  let symbolizer: Symbolizer | undefined;
  try {
    await writeFile(join(folder, OBJECT_NAME), streamParts(store.db, object));
    const header = await prepare(join(folder, OBJECT_NAME));
    if (pdb && header.pdbName) await writeFile(join(folder, header.pdbName), streamParts(store.db, pdb));
    symbolizer = startSymbolizer(command, folder, OBJECT_NAME, flags, (complaint) =>
      log.warn({ file: object.url, complaint }, 'llvm-symbolizer complained of a debug file.'),
    );
    await symbolizer.locate([header.code[0]?.start ?? 0n], store.timings.symbolize);
    return { header, symbolizer };
  } catch (error) {
    symbolizer?.stop();
    throw error;
  } finally {
    // Windows cannot remove a file that is open.
    await rm(folder, { recursive: true }).catch(() => {});
  }
}

/** Reads the file's header, and unpacks what llvm-symbolizer may be too old to. */
async function prepare(path: string): Promise<ObjectHeader> {
  const file = await open(path, 'r+');
  try {
    const header = await readObjectHeader({
      size: (await file.stat()).size,
      slice: async (start, end) => (await file.read(Buffer.alloc(end - start), 0, end - start, start)).buffer,
    });
    if (!header) throw new Error('The stored file is no object file');
    await inflateSections(file, header.zstd ?? []);
    return header;
  } finally {
    await file.close();
  }
}
