// A note could pass a sender's words on. So a strict reader gets it only if a person wrote it on the web page, or its
// writer could read none of those words. Other notes are counted.

import type { Notes } from '../../../essence/render/notes.ts';
import { visible } from '../../../essence/trust/screen.ts';
import type { Db } from '../../store/store.ts';
import { iso } from '../../time.ts';
import type { Issue } from '../stored/ids.ts';
import { readNotes } from '../stored/notes.ts';
import { hasVouch } from '../stored/vouches.ts';
import type { View } from '../view.ts';

export async function readsOnlyStrictly(db: Db, view: View, issue: Issue): Promise<boolean> {
  return (await view.of(issue.project_id)) === 'strict' && !(await hasVouch(db, issue));
}

/** At most `most` of them are screened, the newest first. */
export async function showNotes(db: Db, view: View, issue: Issue, most = Infinity): Promise<Notes> {
  const all = await readNotes(db, issue.id);
  if (all.length === 0) return { notes: [], withheld: 0 };
  const isStrict = (await view.of(issue.project_id)) === 'strict';
  const readable = all.filter(({ for_strict }) => for_strict || !isStrict);
  const screen = await view.screen(issue.project_id);
  return {
    notes: readable.slice(0, most).map(({ at, author, text, for_strict }) => ({
      at: iso(at),
      by: author === null ? null : visible(author),
      // Only a note that may repeat a sender is guarded: advice from a colleague reads like an instruction too.
      text: for_strict ? { value: visible(text), trust: 'untrusted' } : screen.text(text),
    })),
    withheld: all.length - readable.length,
  };
}
