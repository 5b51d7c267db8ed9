// What people and agents tell each other about an issue.
import type { Row } from '../../store/schema.ts';
import type { Db } from '../../store/store.ts';

type Note = Row<'issue_notes'>;
export type NewNote = Omit<Note, 'id' | 'at'>;

const MOST_NOTES = 100;

/** Sending the newest note again only renews its time. `trx` must hold the project's lock. */
export async function addNote(trx: Db, note: NewNote): Promise<void> {
  const [newest] = await readNotes(trx, note.issue_id);
  if (newest?.text === note.text && newest.author === note.author && newest.for_strict <= note.for_strict)
    await trx.deleteFrom('issue_notes').where('id', '=', newest.id).execute();
  await trx
    .insertInto('issue_notes')
    .values({ ...note, at: Date.now() })
    .execute();
  await trx
    .deleteFrom('issue_notes')
    .where('issue_id', '=', note.issue_id)
    .where('id', 'not in', latest(trx, note.issue_id).select('id'))
    .execute();
}

/** The newest first. */
export function readNotes(db: Db, issueId: number): Promise<Note[]> {
  return latest(db, issueId).selectAll().execute();
}

/** By the issue's id. */
export async function countNotes(db: Db, issueIds: number[]): Promise<Map<number, number>> {
  if (issueIds.length === 0) return new Map();
  const rows = await db
    .selectFrom('issue_notes')
    .select(({ fn }) => ['issue_id', fn.countAll<number>().as('notes')])
    .where('issue_id', 'in', issueIds)
    .groupBy('issue_id')
    .execute();
  return new Map(rows.map(({ issue_id, notes }) => [issue_id, Number(notes)]));
}

function latest(db: Db, issueId: number) {
  return db.selectFrom('issue_notes').where('issue_id', '=', issueId).orderBy('id', 'desc').limit(MOST_NOTES);
}
