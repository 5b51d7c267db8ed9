import { own } from '../../../essence/trust/safe.ts';
import { createScrubber } from '../../event/scrub/scrubber.ts';
import { readsOnlyStrictly, showNotes } from '../../issues/reading/notes.ts';
import { getIssue, type Issue, shortIdOf } from '../../issues/stored/ids.ts';
import { addNote, type NewNote } from '../../issues/stored/notes.ts';
import { getProject } from '../../projects/projects.ts';
import type { Caller, Handlers } from './handler.ts';

/** A note as it is stored. It is scrubbed as an event is, since an agent may paste what it found. */
export async function draftNote(
  { store, view, grant }: Caller,
  issue: Issue,
  text: string,
): Promise<NewNote> {
  const { scrub } = await getProject(store.db, issue.slug);
  return {
    issue_id: issue.id,
    project_id: issue.project_id,
    author: grant.name ?? null,
    text: createScrubber(scrub).text(text),
    for_strict: grant.onPage || (await readsOnlyStrictly(store.db, view, issue)) ? 1 : 0,
  };
}

export const noteHandlers = {
  async add_note({ issueId, text }, caller) {
    const issue = await getIssue(caller.store.db, issueId, caller.view.within);
    const note = await draftNote(caller, issue, text);
    await caller.store.write([issue.project_id], (trx) => addNote(trx, note));
    return {
      issueId: own`${issue.id}`,
      shortId: shortIdOf(issue.prefix, issue.number),
      strict: note.for_strict === 1,
    };
  },

  list_notes: async ({ issueId }, { store: { db }, view }) =>
    showNotes(db, view, await getIssue(db, issueId, view.within)),
} satisfies Handlers;
