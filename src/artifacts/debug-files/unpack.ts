// An upload does not say what kind of debug file it is, so that is told from its first bytes.
import { buffer } from 'node:stream/consumers';
import { debugKey } from '../../event/addresses.ts';
import { MiB } from '../../settings.ts';
import type { Row } from '../../store/schema.ts';
import { readArchive, refuse, streamZip } from '../archive.ts';
import type { ChunkedFile } from '../chunks.ts';
import { MAX_BUNDLE_BYTES } from '../limits.ts';
import { type BundleWriter, type NewArtifact, PART_BYTES } from '../writer.ts';
import { sourceName } from './lookup.ts';
import { splitMapping } from './mapping-index.ts';
import { checkPdb, findInUniversal, partOf, type ReadableFile, readObjectHeader } from './object-header.ts';

/** What a client says of a debug file. */
export interface DebugFileLabel {
  name: string;
  debugId: string | null;
}

type Store = (file: ChunkedFile, label: DebugFileLabel, writer: BundleWriter) => Promise<void>;

export const TOO_LARGE = `The file is over ${MAX_BUNDLE_BYTES / MiB} MiB. Compress its debug sections, or build it with line tables only.`;
const MAPPING_NAME = /(?:^|\/)proguard\/([\da-f-]{32,36})\.txt$/i;
/** A larger source file is generated, and is left out. */
const MAX_SOURCE_BYTES = 4 * MiB;

/** By the file's first bytes, read as Latin-1. Whatever is not listed has to be an object file. */
const KINDS: [start: RegExp, store: Store][] = [
  [/^SYSB/, storeSources],
  [/^PK/, storeZippedMappings],
  [/^Microsoft C\/C\+\+ MSF 7/, storePdb],
  [/^\xca\xfe\xba\xbe/, storeUniversal],
  // Breakpad, WebAssembly, portable PDB, Apple's symbol maps and UUID maps, and the JSON maps of Dart and IL2CPP.
  // None is read, but a build uploads them along with files that are, and must not fail for it.
  [/^(?:MODULE |\0asm|BSJB|BCSymbolMap|<\?xml|\s*[[{])/, async () => {}],
];

export async function storeDebugFile(
  file: ChunkedFile,
  label: DebugFileLabel,
  writer: BundleWriter,
): Promise<void> {
  if (file.size > MAX_BUNDLE_BYTES) throw refuse(TOO_LARGE);
  if (MAPPING_NAME.test(label.name)) return storeMapping(file.read(0, file.size), label.name, writer);
  const start = (await buffer(file.read(0, 32))).toString('latin1');
  const store = KINDS.find(([pattern]) => pattern.test(start))?.[1];
  return store ? store(file, label, writer) : storeObject(readable(file), label, writer);
}

function readable(file: ChunkedFile): ReadableFile {
  return { size: file.size, slice: (start, end) => buffer(file.read(start, end)) };
}

function idOf({ debugId }: DebugFileLabel): string {
  if (debugId) return debugId;
  throw refuse('The file has no debug id. Link it with a build id, such as with -Wl,--build-id.');
}

function artifact(kind: Row<'artifacts'>['kind'], label: DebugFileLabel): NewArtifact {
  return { kind, url: label.name, debug_id: idOf(label), map_url: null };
}

/** A mapping's id is in its name. */
async function storeMapping(content: AsyncIterable<Uint8Array>, name: string, writer: BundleWriter) {
  const label = { name, debugId: debugKey(MAPPING_NAME.exec(name)?.[1]) };
  const { blocks, index } = splitMapping(content);
  await writer.addInParts(artifact('mapping', label), blocks);
  await writer.addWhole(artifact('mapping-index', label), index());
}

/** As version 2 of `sentry-cli` sends them. */
async function storeZippedMappings(file: ChunkedFile, _: DebugFileLabel, writer: BundleWriter) {
  for await (const { name, content } of streamZip(file)) {
    if (!MAPPING_NAME.test(name))
      throw refuse(
        `${name} is not named proguard/UUID.txt. Send other files with sentry-cli debug-files upload.`,
      );
    await storeMapping(content, name, writer);
  }
}

/** The bundle is found by its debug id, and its files by their paths within it. */
async function storeSources(file: ChunkedFile, label: DebugFileLabel, writer: BundleWriter) {
  await writer.addWhole(artifact('source-bundle', label), Buffer.alloc(0));
  for await (const { url, content } of readArchive(file)) {
    if (content.length > MAX_SOURCE_BYTES) continue;
    await writer.addWhole({ kind: 'source', url: sourceName(url), debug_id: null, map_url: null }, content);
  }
}

async function storePdb(file: ChunkedFile, label: DebugFileLabel, writer: BundleWriter) {
  await checkPdb(readable(file));
  await writer.addInParts(artifact('pdb', label), partsOf(readable(file)));
}

async function storeUniversal(file: ChunkedFile, label: DebugFileLabel, writer: BundleWriter) {
  const whole = readable(file);
  await storeObject(partOf(whole, ...(await findInUniversal(whole, idOf(label)))), label, writer);
}

async function storeObject(file: ReadableFile, label: DebugFileLabel, writer: BundleWriter) {
  const header = await readObjectHeader(file);
  if (!header) throw refuse('The file is no ELF, Mach-O, PE or PDB file, ProGuard mapping or source bundle.');
  await writer.addInParts(artifact(`object-with-${header.holds}`, label), partsOf(file));
}

async function* partsOf(file: ReadableFile): AsyncGenerator<Buffer> {
  for (let start = 0; start < file.size; start += PART_BYTES)
    yield file.slice(start, Math.min(start + PART_BYTES, file.size));
}
