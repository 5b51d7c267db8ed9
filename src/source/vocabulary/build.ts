import { setImmediate } from 'node:timers/promises';
import { mergeTables, type Table, tableOf } from '../../../essence/strict/table.ts';
import { MiB } from '../../settings.ts';
import { inChunks, type Store } from '../../store/store.ts';
import { openCheckout } from '../git/checkout.ts';
import { partsOfCommits } from './commit.ts';
import { entriesOf } from './extract.ts';
import { editionOf, type Sources, tableName } from './sources.ts';
import { type Part, readTable, saveTable, tableNames } from './tables.ts';
import { uploadedFiles } from './upload.ts';

/** Past it the later sources are left out, and the view shows less. */
const LARGEST_VOCABULARY = 48 * MiB;
/** Characters of source that are read before they are packed into a table. A line keeps its whole file in memory. */
const BATCH = 4 * MiB;

/** Indexes the parts that are new, merges all into the project's vocabulary, and deletes those that it no longer has. */
export async function buildVocabulary(store: Store, sources: Sources, stopping?: AbortSignal): Promise<void> {
  const { db } = store;
  const { projectId, folder, commits, uploads } = sources;
  const parts: Part[] = [
    ...(commits.length > 0
      ? await partsOfCommits(await openCheckout(folder ?? ''), commits, await tableNames(db, projectId))
      : []),
    ...uploads.map(({ id, checksum }) => ({ name: tableName(checksum), files: () => uploadedFiles(db, id) })),
  ];

  let whole: Table = new Uint8Array();
  for (const part of parts) {
    const stored = await readTable(db, projectId, part.name);
    const table = stored ?? (await index(part, stopping));
    if (!stored) await saveTable(db, projectId, part.name, table);
    const both = mergeTables(whole, table);
    if (both.length <= LARGEST_VOCABULARY) whole = both;
  }

  const edition = editionOf(sources);
  if (edition !== '') await saveTable(db, projectId, edition, whole);

  const kept = new Set([edition, ...parts.map(({ name }) => name)]);
  await store.write([], async (trx) => {
    await trx.updateTable('projects').set({ vocabulary: edition }).where('id', '=', projectId).execute();
    await inChunks(
      (await tableNames(trx, projectId)).filter((name) => !kept.has(name)),
      (names) =>
        trx
          .deleteFrom('vocabulary_tables')
          .where('project_id', '=', projectId)
          .where('name', 'in', names)
          .execute(),
    );
  });
}

/** It gives way after each file, so ingest goes on beside it. */
async function index({ files }: Part, signal: AbortSignal | undefined): Promise<Table> {
  let table: Table = new Uint8Array();
  let [lines, read]: [string[][], number] = [[], 0];
  for await (const file of files()) {
    lines.push(entriesOf(file));
    if (file.text === undefined) continue;
    read += file.text.length;
    if (read > BATCH) [table, lines, read] = [mergeTables(table, tableOf(lines.flat())), [], 0];
    await setImmediate(undefined, { signal });
  }
  return mergeTables(table, tableOf(lines.flat()));
}
