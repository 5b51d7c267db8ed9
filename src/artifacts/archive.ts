// A bundle is a zip with a manifest, which gives each entry its URL and headers.
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { type Loose, object, storable, text } from '../event/loose.ts';
import { Problem } from '../problem.ts';
import { MiB } from '../settings.ts';
import type { ChunkedFile } from './chunks.ts';
import { MAX_BUNDLE_BYTES, MAX_FILE_BYTES } from './limits.ts';

export interface ArchivedFile {
  type: string | null;
  /** Or, for a native source file, its path in the build. */
  url: string;
  /** With lower-case names. */
  headers: Map<string, string>;
  content: Buffer;
}

export function refuse(fault: string): Problem {
  return new Problem('bad_request', storable(fault, 1000));
}

/** Unpacks a bundle's files one at a time. */
export async function* readArchive(file: ChunkedFile): AsyncGenerator<ArchivedFile> {
  const { zip, entries } = await unzipping('The bundle', () => openZip(file));

  async function read(name: string): Promise<Buffer> {
    const entry = entries.get(name);
    if (!entry) throw refuse(`The bundle lacks ${name}. Upload with sentry-cli or a Sentry bundler plugin.`);
    if (entry.uncompressedSize > MAX_FILE_BYTES)
      throw refuse(`${name} is over ${MAX_FILE_BYTES / MiB} MiB. Split the build into smaller files.`);
    return unzipping(name, async () => {
      const content = await buffer(await zip.openReadStreamPromise(entry));
      if (crc32(content) !== entry.crc32) throw new Error('its CRC does not match');
      return content;
    });
  }

  for (const [name, entry] of Object.entries(listedFiles(await read('manifest.json')))) {
    const { type, url, path, headers } = object(entry) ?? {};
    const lowered = Object.entries(object(headers) ?? {}).map(
      ([key, value]) => [key.toLowerCase(), String(value)] as const,
    );
    yield {
      type: text(type),
      url: text(url) ?? text(path) ?? name,
      headers: new Map(lowered),
      content: await read(name),
    };
  }
}

/** The files of a plain zip, each as a stream, since one may be too large to hold. */
export async function* streamZip(
  file: ChunkedFile,
): AsyncGenerator<{ name: string; content: AsyncIterable<Buffer> }> {
  const { zip, entries } = await unzipping('The upload', () => openZip(file));
  async function* read(name: string, entry: Entry): AsyncGenerator<Buffer> {
    try {
      let crc = 0;
      for await (const bytes of await zip.openReadStreamPromise(entry)) {
        crc = crc32(bytes, crc);
        yield bytes;
      }
      if (crc !== entry.crc32) throw new Error('its CRC does not match');
    } catch (error) {
      throw notUnzipped(name, error);
    }
  }
  for (const [name, entry] of entries) if (!name.endsWith('/')) yield { name, content: read(name, entry) };
}

function listedFiles(manifest: Buffer): Loose {
  try {
    const files = object(JSON.parse(manifest.toString()).files ?? {});
    if (!files) throw new Error('"files" is not an object');
    return files;
  } catch (error) {
    throw refuse(
      `The bundle's manifest.json is not JSON that lists its files (${(error as Error).message}).`,
    );
  }
}

async function openZip(file: ChunkedFile): Promise<{ zip: ZipFile; entries: Map<string, Entry> }> {
  const reader = new (class extends yauzl.RandomAccessReader {
    override _readStreamForRange(start: number, end: number): Readable {
      return Readable.from(file.read(start, end), { objectMode: false });
    }
  })();
  // Names stay bytes, since they are keys and not paths, and the library would refuse one with `..` in it.
  const zip = await yauzl.fromRandomAccessReaderPromise(reader, file.size, {
    autoClose: false,
    decodeStrings: false,
    // An entry's stream fails on the first byte past its stated size, so the sum of those sizes is a true bound.
    validateEntrySizes: true,
  });

  const entries = new Map<string, Entry>();
  let unpacked = 0;
  for await (const entry of zip.eachEntry()) {
    entries.set(entry.fileNameRaw.toString(), entry);
    unpacked += entry.uncompressedSize;
    if (unpacked > MAX_BUNDLE_BYTES)
      throw refuse(`The bundle is over ${MAX_BUNDLE_BYTES / MiB} MiB unpacked. Upload it in several parts.`);
  }
  return { zip, entries };
}

async function unzipping<T>(subject: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw notUnzipped(subject, error);
  }
}

function notUnzipped(subject: string, error: unknown): Problem {
  if (error instanceof Problem) return error;
  return refuse(`${subject} cannot be unzipped (${(error as Error).message}). Upload it again.`);
}
