import { z } from 'zod';
import {
  buildEssence,
  createScreen,
  type Format,
  type HydrationPart,
  hydrate,
  type IssueFacts,
  labeledSchema,
  type PageOptions,
  StaleCursorError,
} from '../../../essence/index.ts';
import type { Context } from '../../context.ts';
import { Problem } from '../../problem.ts';
import { listProjects } from '../../projects/projects.ts';
import type { Db } from '../../store/store.ts';
import { DAY, iso } from '../../time.ts';
import type { Issue } from '../ids.ts';
import { seenEnvironments } from '../materialize/environments.ts';
import { gatherFacts, readOrigin } from '../materialize/facts.ts';
import { rebuild } from '../materialize/rebuild.ts';
import { issueSummary, summarize } from './list.ts';

export const issueDetail = issueSummary.extend({
  pr: z.string().nullable().describe('The pull request that was given when it was resolved.'),
  pinnedEventId: z.string(),
  environments: z.array(labeledSchema),
  hourly: z
    .array(z.object({ hour: z.iso.datetime(), events: z.int() }))
    .describe('The hours with events, in the week up to its last one.'),
});

export type IssueDetail = z.infer<typeof issueDetail>;

export interface FactsOptions {
  eventId?: string;
  /** Take spans and logs from every project, not only the issue's. */
  allProjects?: boolean;
}

/** The stored essence. An issue so new that it has none gets it now. */
export async function readEssence(context: Context, issue: Issue, format: Format): Promise<string> {
  const stored = context.store.db
    .selectFrom('essences')
    .select(`${format} as document`)
    .where('issue_id', '=', issue.id);
  const read = async (): Promise<string | null | undefined> => (await stored.executeTakeFirst())?.document;
  const document = (await read()) ?? (await rebuild(context, [issue.id]).then(read));
  if (!document)
    throw new Problem('unavailable', "This issue's essence is not built yet. Ask again in a moment.");
  return document;
}

/** An essence with its quarantined text in the open. It is built on demand, and never stored. */
export async function revealEssence(context: Context, issue: Issue, format: Format): Promise<string> {
  return buildEssence(await readFacts(context, issue), Date.now(), { reveal: true })[format].text;
}

export async function readFacts(
  context: Context,
  issue: Issue,
  { eventId, allProjects }: FactsOptions = {},
): Promise<IssueFacts> {
  const { db } = context.store;
  return gatherFacts(
    db,
    issue,
    await readOrigin(context, issue, eventId),
    allProjects ? await listProjects(db) : [],
  );
}

export async function readHydration(
  context: Context,
  issue: Issue,
  part: HydrationPart,
  options: FactsOptions & PageOptions,
): Promise<string> {
  const facts = await readFacts(context, issue, options);
  try {
    return hydrate(part, facts, options);
  } catch (error) {
    throw error instanceof StaleCursorError ? new Problem('stale_cursor', error.message) : error;
  }
}

export async function readDetail(db: Db, issue: Issue): Promise<IssueDetail> {
  const screen = createScreen();
  const hours = await readHours(db, [issue.id], issue.last_seen - 7 * DAY);
  return {
    ...summarize(issue),
    pr: issue.pr === null ? null : screen.text(issue.pr, 'code').value,
    pinnedEventId: issue.pin_event_id,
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
