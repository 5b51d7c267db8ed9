import { constants, deflateRawSync } from 'node:zlib';
import { MiB } from '../settings.ts';
import type { Row } from '../store/schema.ts';
import type { Store } from '../store/store.ts';

export type NewArtifact = Omit<Row<'artifacts'>, 'bundle_id' | 'number'>;
type Part = Omit<Row<'artifact_parts'>, 'bundle_id'>;

/** Files share a commit up to these bounds, so that neither many small ones nor a large one holds up ingest. */
export const PART_BYTES = MiB;
const PARTS_PER_WRITE = 200;

/** Stores the same files in each of some bundles. */
export interface BundleWriter {
  /** Stores a file that is read whole. */
  addWhole(artifact: NewArtifact, content: Uint8Array): Promise<void>;
  /** Stores a file that is read a part at a time. Its parts are deflated one by one, and numbered from 0. */
  addInParts(artifact: NewArtifact, parts: AsyncIterable<Uint8Array>): Promise<void>;
  flush(): Promise<void>;
}

export function bundleWriter(store: Store, bundles: Row<'bundles'>[]): BundleWriter {
  const artifacts: (NewArtifact & { number: number })[] = [];
  const parts: Part[] = [];
  let [number, bytes] = [0, 0];

  async function flush(): Promise<void> {
    for (const { id } of bundles) {
      const owned = <T>(rows: T[]) => rows.map((row) => ({ ...row, bundle_id: id }));
      await store.write([], async (trx) => {
        if (artifacts.length > 0) await trx.insertInto('artifacts').values(owned(artifacts)).execute();
        if (parts.length > 0) await trx.insertInto('artifact_parts').values(owned(parts)).execute();
      });
    }
    artifacts.length = parts.length = bytes = 0;
  }

  async function addPart(position: number, data: Uint8Array): Promise<void> {
    parts.push({ number, position, data });
    bytes += data.length;
    if (bytes >= PART_BYTES || parts.length >= PARTS_PER_WRITE) await flush();
  }

  return {
    flush,
    async addWhole(artifact, content) {
      artifacts.push({ number: ++number, ...artifact });
      const packed = deflateRawSync(content, { level: 3 });
      for (let position = 0; position < packed.length; position += PART_BYTES)
        await addPart(position, packed.subarray(position, position + PART_BYTES));
    },
    async addInParts(artifact, contents) {
      artifacts.push({ number: ++number, ...artifact });
      let position = 0;
      for await (const content of contents) {
        // Buffers that are mostly unused would set off one garbage collection after another.
        const chunkSize = constants.Z_MIN_CHUNK + (content.length >> 2);
        await addPart(position++, deflateRawSync(content, { level: 1, chunkSize }));
      }
    },
  };
}
