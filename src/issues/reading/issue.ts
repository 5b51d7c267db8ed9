import type { IssueDetail } from '../../../api/issues.ts';
import { renderDocument } from '../../../essence/build/document.ts';
import { screenIssue } from '../../../essence/build/screened.ts';
import { renderText } from '../../../essence/build/text.ts';
import { hydrate } from '../../../essence/hydration/index.ts';
import type { PageOptions } from '../../../essence/hydration/page.ts';
import { StaleCursorError } from '../../../essence/hydration/page.ts';
import type { IssueFacts } from '../../../essence/model/facts.ts';
import type { Format, HydrationPart } from '../../../essence/model/terms.ts';
import type { Rendered } from '../../../essence/render/ladder.ts';
import { identifier, type Safe, type Screened } from '../../../essence/trust/safe.ts';
import type { Context } from '../../context.ts';
import { Problem } from '../../problem.ts';
import { listProjects, type Project } from '../../projects/projects.ts';
import type { Origin } from '../../source/index.ts';
import { unpack } from '../../store/blob.ts';
import type { Db } from '../../store/store.ts';
import { DAY, iso } from '../../time.ts';
import { readCauses } from '../analysis/causes.ts';
import { gatherFacts, readState } from '../analysis/facts.ts';
import { originOf } from '../analysis/origin.ts';
import { strictOriginOf } from '../analysis/strict.ts';
import type { Analysis } from '../stored/analyses.ts';
import { awaitAnalysis, readStoredOrigin } from '../stored/analyses.ts';
import type { Issue } from '../stored/ids.ts';
import { getIssue, isIgnoredUntilEscalating } from '../stored/ids.ts';
import { countNotes } from '../stored/notes.ts';
import { readOtherEvent, readPinned } from '../stored/pages.ts';
import { seenEnvironments } from '../tallies/scopes.ts';
import type { View } from '../view.ts';
import { evidenceOf, showHistory } from './fix.ts';
import { summarize } from './list.ts';
import { showNotes } from './notes.ts';
import { readSentryIssues } from './sentry.ts';

interface FactsOptions {
  eventId?: string;
  /** Take spans and logs from every project in the view, not only the issue's. */
  allProjects?: boolean;
}

type Essence = Omit<Rendered, 'text'> & { text: Safe };

/** Renders the stored analysis with the issue's counts as they are now. Only the revealed view is screened on the spot. */
export async function readEssence(
  context: Context,
  view: View,
  named: Issue,
  format: Format,
): Promise<Essence> {
  const { db, timings } = context.store;
  const stored = await awaitAnalysis(
    context,
    named,
    await view.of(named.project_id),
    'essence',
    Date.now() + timings.commit,
  );
  if (!stored)
    throw new Problem('unavailable', 'This issue has not been analysed yet. Try again in a moment.');
  const issue = stored.waited ? await getIssue(db, String(named.id), view.within) : named;
  const analysis = unpack<Analysis>(stored.essence);
  const screened =
    view.name === 'revealed'
      ? screenIssue(await readFacts(context, view, issue), await view.policy(issue.project_id))
      : analysis.screened;
  const state = await readState(db, issue, view.within, analysis.linked);
  if (format === 'text') {
    const notes = await showNotes(db, view, issue, 1);
    return renderText(
      screened,
      { ...state, notes },
      state.fix && (await view.screen(issue.project_id)),
    ) as Essence;
  }
  // Not the clock's time, so that the same facts give the same bytes.
  return renderDocument(
    screened,
    state,
    Math.max(stored.analysed_at, issue.last_seen, issue.status_at),
  ) as Essence;
}

/** Unscreened: show them only through the view's screen or policy. */
export async function readFacts(
  context: Context,
  view: View,
  issue: Issue,
  { eventId, allProjects }: FactsOptions = {},
): Promise<IssueFacts> {
  const { db } = context.store;
  const own = await view.of(issue.project_id);
  const others: Project[] = [];
  // The issue's screen shows them all, so a labelled one must not be given what this reader reads strictly.
  for (const project of allProjects ? await listProjects(db, view.within) : [])
    if (own === 'strict' || (await view.of(project.id)) === own) others.push(project);
  return gatherFacts(db, issue, await readOrigin(context, view, issue, eventId), others);
}

/** The pinned event as it was analysed, or any other by its id or as `latest`. */
async function readOrigin(context: Context, view: View, issue: Issue, eventId?: string): Promise<Origin> {
  const { db } = context.store;
  const other = eventId === undefined ? undefined : await readOtherEvent(db, issue, eventId);
  const name = await view.of(issue.project_id);
  const stored = other ? undefined : await readStoredOrigin(db, issue, name);
  if (stored) return stored;
  const event = other ?? (await readPinned(db, issue));
  return (name === 'strict' ? strictOriginOf : originOf)(context, issue, event);
}

export async function readHydration(
  context: Context,
  view: View,
  issue: Issue,
  part: HydrationPart,
  options: FactsOptions & PageOptions,
): Promise<Safe> {
  const facts = await readFacts(context, view, issue, options);
  try {
    return hydrate(part, facts, { ...options, ...(await view.policy(issue.project_id)) }) as Safe;
  } catch (error) {
    throw error instanceof StaleCursorError ? new Problem('stale_cursor', error.message) : error;
  }
}

export async function readDetail(db: Db, view: View, issue: Issue): Promise<Screened<IssueDetail>> {
  const screen = await view.screen(issue.project_id);
  const hours = await readHours(db, [issue.id], issue.last_seen - 7 * DAY);
  return {
    ...(await summarize(
      view,
      issue,
      await readCauses(db, [issue.id], view.within),
      await countNotes(db, [issue.id]),
    )),
    pr: issue.pr === null ? null : screen.text(issue.pr, 'code').value,
    untilEscalating: isIgnoredUntilEscalating(issue),
    fixEvidence: evidenceOf(screen, issue),
    history: await showHistory(db, screen, issue),
    sentry: await readSentryIssues(db, view, issue),
    pinnedEventId: identifier(issue.pin_event_id),
    environments: (await seenEnvironments(db, issue.id)).map((name) => screen.field('environment', name)),
    hourly: hours.map(({ hour, events }) => ({ hour: iso(hour), events })),
  };
}

export async function readHours(
  db: Db,
  issueIds: number[],
  since: number,
): Promise<{ issue_id: number; hour: number; events: number }[]> {
  if (issueIds.length === 0) return [];
  return db
    .selectFrom('issue_hours')
    .selectAll()
    .where('issue_id', 'in', issueIds)
    .where('hour', '>=', since)
    .orderBy('hour')
    .execute();
}
