// An issue is an echo when its errors mostly follow those of a server that it called. Those servers' issues are its causes.

import { type RawBuilder, sql } from 'kysely';
import type { CausingIssue } from '../../../essence/model/facts.ts';
import type { Row } from '../../store/schema.ts';
import type { Db } from '../../store/store.ts';
import { isWithin, type Within } from '../../store/within.ts';
import { readTrace } from '../../telemetry/traces.ts';
import { type Issue, PREFIX, shortIdOf } from '../stored/ids.ts';
import { LONGEST_ECHO_DELAY } from '../tallies/profile.ts';
import { called, type Spans, type TracedError } from './calls.ts';

export type Cause = Omit<Row<'issue_causes'>, 'issue_id'>;

const NEWEST_EVENTS = 50;
const LEAST_SHARE = 1 / 3;
const ERRORS_PER_TRACE = 10;
const MOST_CAUSES = 5;

type Earlier = TracedError & { issue_id: number; follower: number };

/** In any project, the deepest first. None for an issue that is no echo. */
export async function findCauses(db: Db, issue: Issue): Promise<Cause[]> {
  const newest = db
    .selectFrom('events as newest')
    .where('issue_id', '=', issue.id)
    .orderBy('at', 'desc')
    .limit(NEWEST_EVENTS);
  const mayFollow = sql<number>`case when exists (
    select 1 from (${justBefore(sql`newest.trace_id`, sql`newest.at`)}) as earlier where issue_id != ${issue.id}
  ) then 1 else 0 end`;
  // Few issues are echoes, and for the rest this one query settles it.
  const followers = await newest.select(mayFollow.as('follows')).execute();
  if (!isEnough(followers.filter(({ follows }) => follows).length, followers)) return [];

  const events = await newest
    .select(['project_id', 'trace_id', 'span_id', 'parent_span_id', 'on_server', 'at'])
    .execute();
  const earlier = (await readEarlier(db, events)).filter(({ issue_id }) => issue_id !== issue.id);

  const projects = await db.selectFrom('projects').select(['id', 'slug']).execute();
  const causes = new Map<number, { events: number; calls: Set<number> }>();
  let echoes = 0;
  for (const [index, event] of events.entries()) {
    const candidates = earlier.filter(({ follower }) => follower === index);
    // Spans are needed only to tell which of two servers called the other.
    const needsSpans = candidates.length + event.on_server > 1;
    const stored = needsSpans
      ? await readTrace(db, 'spans', event.trace_id ?? '', issue.project_id, projects)
      : [];
    const spans: Spans = new Map(stored.map((span) => [span.id, span]));
    const servers = candidates.filter((server) => called(event, server, spans));
    if (servers.length > 0) echoes++;

    for (const server of new Map(servers.map((error) => [error.issue_id, error])).values()) {
      const cause = causes.get(server.issue_id) ?? { events: 0, calls: new Set() };
      causes.set(server.issue_id, cause);
      cause.events++;
      for (const deeper of servers.slice(servers.indexOf(server) + 1))
        if (deeper.issue_id !== server.issue_id && called(server, deeper, spans))
          cause.calls.add(deeper.issue_id);
    }
  }
  if (!isEnough(echoes, events)) return [];

  return [...causes]
    .sort(([aId, a], [bId, b]) => a.calls.size - b.calls.size || b.events - a.events || aId - bId)
    .slice(0, MOST_CAUSES)
    .map(([cause_id, cause], position) => ({
      cause_id,
      position,
      share: Math.round((100 * cause.events) / events.length),
    }));
}

function isEnough(echoes: number, events: unknown[]): boolean {
  return echoes > 0 && echoes / events.length >= LEAST_SHARE;
}

/** The errors of servers that came just before a time in a trace. */
function justBefore(traceId: RawBuilder<unknown>, at: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`select issue_id, project_id, span_id, parent_span_id, on_server, at from events
    where trace_id = ${traceId} and on_server = 1 and at between ${at} - ${sql.lit(LONGEST_ECHO_DELAY)} and ${at}
    order by at desc limit ${sql.lit(ERRORS_PER_TRACE)}`;
}

/** For each event, by its index as `follower`: the errors of servers that came just before it in its trace, latest first. */
async function readEarlier(db: Db, events: { trace_id: string | null; at: number }[]): Promise<Earlier[]> {
  const selects = events.flatMap(({ trace_id, at }, index) =>
    trace_id === null
      ? []
      : sql`select ${sql.lit(index)} as follower, earlier.* from (${justBefore(sql.val(trace_id), sql.lit(at))}) as earlier`,
  );
  if (selects.length === 0) return [];
  return (await sql<Earlier>`${sql.join(selects, sql` union all `)} order by at desc`.execute(db)).rows;
}

/** `trx` must hold the project's lock. A cause may be another project's, and may have gone since it was found. */
export async function saveCauses(trx: Db, issueId: number, causes: Cause[]): Promise<void> {
  await trx.deleteFrom('issue_causes').where('issue_id', '=', issueId).execute();
  for (const { cause_id, position, share } of causes) {
    await sql`insert into issue_causes (issue_id, cause_id, position, share)
      select ${sql.join([issueId, cause_id, position, share].map(sql.lit))} from issues where id = ${cause_id}`.execute(
      trx,
    );
  }
}

export async function storedCauses(db: Db, issueIds: number[]): Promise<Row<'issue_causes'>[]> {
  if (issueIds.length === 0) return [];
  return db
    .selectFrom('issue_causes')
    .selectAll()
    .where('issue_id', 'in', issueIds)
    .orderBy('position')
    .execute();
}

export async function readCauses(db: Db, issueIds: number[], within: Within) {
  return describeCauses(db, await storedCauses(db, issueIds), within);
}

/** Those of these causes that lie in the given projects, in order. */
export async function describeCauses<T extends Cause>(
  db: Db,
  causes: T[],
  within: Within,
): Promise<(T & CausingIssue & { projectId: number })[]> {
  if (causes.length === 0) return [];
  const issues = await db
    .selectFrom('issues')
    .innerJoin('projects', 'projects.id', 'issues.project_id')
    .select(['issues.id', 'project_id', PREFIX.as('prefix'), 'number', 'status'])
    .where('issues.id', 'in', [...new Set(causes.map(({ cause_id }) => cause_id))])
    .where(isWithin(within))
    .execute();
  return causes.flatMap((cause) =>
    issues
      .filter(({ id }) => id === cause.cause_id)
      .map(({ id, project_id: projectId, prefix, number, status }) => ({
        ...cause,
        issueId: String(id),
        shortId: shortIdOf(prefix, number),
        share: cause.share / 100,
        status,
        projectId,
      })),
  );
}
