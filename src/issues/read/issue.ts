import type { IssueDetail } from '../../../api/issues.ts';
import {
  buildEssence,
  type Format,
  type HydrationPart,
  hydrate,
  type IssueFacts,
  type PageOptions,
  StaleCursorError,
} from '../../../essence/index.ts';
import { identifier, type Safe, type Screened } from '../../../essence/trust/safe.ts';
import type { Context } from '../../context.ts';
import { Problem } from '../../problem.ts';
import { listProjects } from '../../projects/projects.ts';
import type { Db } from '../../store/store.ts';
import type { Within } from '../../store/within.ts';
import { DAY, iso } from '../../time.ts';
import { readCauses } from '../causes/index.ts';
import type { Issue } from '../ids.ts';
import { seenEnvironments } from '../materialize/environments.ts';
import { gatherFacts, readOrigin } from '../materialize/facts.ts';
import { readOverview } from '../materialize/overview.ts';
import { isVouched } from '../vouches.ts';
import { evidenceOf, showHistory } from './fix.ts';
import { summarize } from './list.ts';
import { readSentryIssues } from './sentry.ts';
import { readStrictOrigin } from './strict.ts';
import type { View } from './view.ts';

interface FactsOptions {
  eventId?: string;
  /** Take spans and logs from every project in the view, not only the issue's. */
  allProjects?: boolean;
}

/** The stored essence. For another view than the labelled one, or an issue that has none yet, it is built and not kept. */
export async function readEssence(context: Context, view: View, issue: Issue, format: Format): Promise<Safe> {
  const { db } = context.store;
  const stored = view.name === 'labelled' && (await readStored(db, issue, format, view.within));
  if (stored) return stored as Safe;
  const facts = await readFacts(context, view, issue);
  const overview = format === 'text' && (await readOverview(db, issue, facts.event)).factsWithin(view.within);
  // Dated as the stored one is, so that it keeps its ETag until its facts change.
  const twin = await readStored(db, issue, 'json', null);
  const builtAt = twin ? Date.parse(JSON.parse(twin).generatedAt) : Date.now();
  return buildEssence({ ...facts, ...overview }, builtAt, await view.policy(issue.project_id))[format]
    .text as Safe;
}

/** The text is stored for a reader of none of the other projects that it would name, and for a reader of them all. */
async function readStored(
  db: Db,
  issue: Issue,
  format: Format,
  within: Within,
): Promise<string | null | undefined> {
  const row = await db
    .selectFrom('essences')
    .select([`${format} as document`, 'linked_text', 'linked_projects'])
    .where('issue_id', '=', issue.id)
    .executeTakeFirst();
  const linked =
    format === 'text' && row?.linked_projects ? (JSON.parse(row.linked_projects) as number[]) : [];
  const visible = linked.filter((id) => within?.includes(id) ?? true);
  if (visible.length === 0) return row?.document;
  return visible.length === linked.length ? row?.linked_text : undefined;
}

/** Unscreened: show them only through the view's screen or policy. */
export async function readFacts(
  context: Context,
  view: View,
  issue: Issue,
  { eventId, allProjects }: FactsOptions = {},
): Promise<IssueFacts> {
  const { db } = context.store;
  const others = allProjects ? await listProjects(db, view.within) : [];
  const origin = await (view.name === 'strict' ? readStrictOrigin : readOrigin)(context, issue, eventId);
  if (await isVouched(db, issue, origin.event.id)) origin.event.vouched = true;
  return gatherFacts(db, issue, origin, others);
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
    ...(await summarize(view, issue, await readCauses(db, [issue.id], view.within))),
    pr: issue.pr === null ? null : screen.text(issue.pr, 'code').value,
    fixEvidence: evidenceOf(screen, issue),
    history: await showHistory(db, screen, issue),
    sentry: await readSentryIssues(db, view, issue),
    pinnedEventId: identifier(issue.pin_event_id),
    environments: (await seenEnvironments(db, issue.id)).map((name) => screen.text(name)),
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
