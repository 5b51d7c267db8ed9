// The index behind a search for words. It holds the start of every suffix of every word in an issue's `search`, so any
// part of a word is the start of an entry. It only narrows the search: the text itself has the last word.

import { type RawBuilder, sql } from 'kysely';
import { digest } from '../../store/blob.ts';
import { type Db, inChunks } from '../../store/store.ts';
import type { Within } from '../../store/within.ts';
import { inProjects } from '../../store/within.ts';
import type { IssueRow } from './ids.ts';

/** Words of fewer characters narrow nothing. */
const WORD = /[\p{L}\p{N}]{3,}/gu;
const SHORTEST = 3;
/** At a byte for each character, a fragment is a number that both databases order alike. */
const FRAGMENT_LENGTH = 6;
const MERGED_LENGTH = 30_000;
const MOST_PROBES = 16;
/** Counting a fragment's issues stops here, since a fragment this common is not worth telling from a commoner one. */
const COMMON = 2000;

function fragmentOf(text: string, padding: number): number {
  let fragment = 0;
  for (let index = 0; index < FRAGMENT_LENGTH; index++)
    fragment = fragment * 256 + (index < text.length ? text.charCodeAt(index) % 256 : padding);
  return fragment;
}

/** An issue's own text, and then that of the issues which were merged into it, so that their errors still find it. */
export async function withMergedWords(db: Db, issueId: number, own: string): Promise<string> {
  const merged = await db
    .selectFrom('issue_aliases')
    .select('search')
    .where('issue_id', '=', issueId)
    .where('search', 'is not', null)
    .orderBy('id')
    .execute();
  if (merged.length === 0) return own;
  const words = new Set([own, ...merged.map(({ search }) => search)].join(' ').split(' '));
  return [...words].join(' ').slice(0, MERGED_LENGTH).toWellFormed();
}

/** Brings the index up to date with an issue's text. `trx` must hold the project's lock. */
export async function indexWords(
  trx: Db,
  { id, project_id, indexed_search }: IssueRow,
  search: string,
): Promise<void> {
  const current = digest(search);
  if (current === indexed_search) return;
  const fragments = new Set<number>();
  for (const word of search.match(WORD) ?? [])
    for (let start = 0; start <= word.length - SHORTEST; start++)
      fragments.add(fragmentOf(word.slice(start), 0));

  await trx.deleteFrom('issue_words').where('issue_id', '=', id).execute();
  await inChunks([...fragments], (chunk) =>
    trx
      .insertInto('issue_words')
      .values(chunk.map((fragment) => ({ issue_id: id, project_id, fragment })))
      .execute(),
  );
  await trx.updateTable('issues').set({ indexed_search: current }).where('id', '=', id).execute();
}

/** A query for the ids of the issues that may hold all these words: those with the rarest fragment, and those not yet indexed. */
export async function mayHoldWords(
  db: Db,
  within: Within,
  words: string[],
): Promise<RawBuilder<unknown> | undefined> {
  const parts = (words.join(' ').match(WORD) ?? []).flatMap((word) => [
    word.slice(0, FRAGMENT_LENGTH),
    word.slice(-FRAGMENT_LENGTH),
  ]);
  const postings = [...new Set(parts)]
    .slice(0, MOST_PROBES)
    .map(
      (part) =>
        sql`select issue_id from issue_words where ${inProjects(within)} and fragment between ${fragmentOf(part, 0)} and ${fragmentOf(part, 255)}`,
    );
  if (postings.length === 0) return undefined;

  const sizes = postings.map(
    (ids, index) =>
      sql`select ${sql.lit(index)} as probe, count(*) as size from (${ids} limit ${sql.lit(COMMON)}) as ids`,
  );
  const { rows } = await sql<{
    probe: number;
  }>`${sql.join(sizes, sql` union all `)} order by size limit 1`.execute(db);
  return sql`${postings[rows[0]?.probe ?? 0]} union all select id from issues where ${inProjects(within)} and indexed_search is null`;
}
