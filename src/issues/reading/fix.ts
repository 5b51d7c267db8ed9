// An issue's fix and history, as a reader is shown them.
import type { FixEvidence, FixSummary, HistoryEntry } from '../../../api/fixes.ts';
import type { Safe, Screened } from '../../../essence/trust/safe.ts';
import { own } from '../../../essence/trust/safe.ts';
import type { Screen } from '../../../essence/trust/screen.ts';
import type { Db } from '../../store/store.ts';
import { iso } from '../../time.ts';
import { fixOf, NEXT } from '../stored/fix.ts';
import { readHistory } from '../stored/history.ts';
import { type Issue, shortIdOf } from '../stored/ids.ts';
import type { View } from '../view.ts';

export async function summarizeFix(view: View, issue: Issue): Promise<Screened<FixSummary> | null> {
  const fix = fixOf(issue);
  return (
    fix && { release: versionOf(await view.screen(issue.project_id), fix.release), verdict: fix.verdict }
  );
}

export function evidenceOf(screen: Screen, issue: Issue): Screened<FixEvidence> | null {
  const fix = issue.status === 'RESOLVED' ? fixOf(issue) : null;
  return (
    fix && {
      traffic: fix.traffic,
      lateEvents: fix.late.events,
      lateSources: fix.late.sources.map(({ release, environment, events }) => ({
        release: release === null ? null : screen.field('release', release),
        environment: screen.field('environment', environment),
        events,
      })),
    }
  );
}

export async function showHistory(db: Db, screen: Screen, issue: Issue): Promise<Screened<HistoryEntry>[]> {
  const code = (text: string | null): Safe | null => (text === null ? null : screen.text(text, 'code').value);
  return (await readHistory(db, issue.id)).map(({ at, action, via, actor, release, pr, merged }) => ({
    at: iso(at),
    action,
    via,
    by: code(actor),
    release: versionOf(screen, release),
    pr: code(pr),
    merged: merged === null ? undefined : shortIdOf(issue.prefix, merged),
  }));
}

function versionOf(screen: Screen, release: string | null): Safe | null {
  if (release === null) return null;
  return release === NEXT ? own`next` : screen.name('release', release);
}
