import { mergeTables, type Table } from '../../../essence/strict/table.ts';
import { MiB } from '../../settings.ts';
import { inChunks, type Store } from '../../store/store.ts';
import { openCheckout } from '../git/checkout.ts';
import { partsOfCommit } from './commit.ts';
import { editionOf, type Sources, tableName } from './sources.ts';
import { type Part, readTable, saveTable } from './tables.ts';
import { indexUpload } from './upload.ts';

/** Past it the later sources are left out, and the view shows less. */
const LARGEST_VOCABULARY = 48 * MiB;

/** Indexes the parts that are new, merges all into the project's vocabulary, and deletes those that it no longer has. */
export async function buildVocabulary(store: Store, sources: Sources): Promise<void> {
  const { db } = store;
  const { projectId, repo, commits, uploads } = sources;
  const parts: Part[] = [];
  for (const sha of commits) {
    const seen = new Set(parts.map(({ name }) => name));
    parts.push(...(await partsOfCommit(await openCheckout(repo ?? ''), sha, seen)));
  }
  parts.push(
    ...uploads.map(({ id, checksum }) => ({ name: tableName(checksum), index: () => indexUpload(db, id) })),
  );

  /** By halves, so that each line is copied a few times only, and few tables are in memory at once. */
  async function merged(some: Part[]): Promise<Table> {
    const [part] = some;
    if (!part) return new Uint8Array();
    if (some.length === 1) {
      const stored = await readTable(db, projectId, part.name);
      const table = stored ?? (await part.index());
      if (!stored) await saveTable(db, projectId, part.name, table);
      return table;
    }
    const first = await merged(some.slice(0, some.length >> 1));
    const both = mergeTables(first, await merged(some.slice(some.length >> 1)));
    return both.length > LARGEST_VOCABULARY ? first : both;
  }

  const edition = editionOf(sources);
  if (edition !== '') await saveTable(db, projectId, edition, await merged(parts));

  const kept = new Set([edition, ...parts.map(({ name }) => name)]);
  await store.write([], async (trx) => {
    await trx.updateTable('projects').set({ vocabulary: edition }).where('id', '=', projectId).execute();
    const stored = await trx
      .selectFrom('vocabulary_tables')
      .select('name')
      .where('project_id', '=', projectId)
      .execute();
    await inChunks(
      stored.flatMap(({ name }) => (kept.has(name) ? [] : name)),
      (names) =>
        trx
          .deleteFrom('vocabulary_tables')
          .where('project_id', '=', projectId)
          .where('name', 'in', names)
          .execute(),
    );
  });
}
