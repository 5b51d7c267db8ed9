// Newer toolchains compress debug sections with zstd, which llvm-symbolizer reads only from version 16 on.
import type { FileHandle } from 'node:fs/promises';
import { unzstd } from '../../../envelope/zstd.ts';
import type { CompressedSection } from '../../artifacts/debug-files/object-header.ts';
import { MiB } from '../../settings.ts';

/** For all of a file's sections. llvm-symbolizer has to fit them in its memory. */
const MOST_BYTES = 1024 * MiB;

/** Writes each section out at the end of the file, and points the section's header there. */
export async function inflateSections(file: FileHandle, sections: CompressedSection[]): Promise<void> {
  const { size: original } = await file.stat();
  let end = original;
  for (const { start, size, repoint } of sections) {
    const { buffer } = await file.read(Buffer.alloc(size), 0, size, start);
    const first = end;
    for (const chunk of unzstd(buffer)) {
      end += (await file.write(chunk, 0, chunk.length, end)).bytesWritten;
      if (end - original > MOST_BYTES)
        throw new Error(`Its debug sections unpack to over ${MOST_BYTES / MiB} MiB`);
    }
    const { at, bytes } = repoint(first, end - first);
    await file.write(bytes, 0, bytes.length, at);
  }
}
