// What the pages need to know beyond what the API reads.

import { sql } from 'kysely';
import type { EventFacts } from '../../essence/model/facts.ts';
import { type Issue, issuesWithSlug, shortIdOf } from '../issues/stored/ids.ts';
import { ANY } from '../issues/tallies/scopes.ts';
import type { Db } from '../store/store.ts';
import { isWithin, type Within } from '../store/within.ts';
import { MINUTE } from '../time.ts';

/** A filter offers the values of this many of the newest issues, so that the list never scans them all. */
const FACET_ISSUES = 500;
const MOST_ECHOES = 5;
const MOST_CHOICES = 100;
const MOST_CHARTED_EVENTS = 100_000;

export async function hasIssues(db: Db, within: Within): Promise<boolean> {
  return (await newestIssues(db, within).limit(1).executeTakeFirst()) !== undefined;
}

/** Unscreened, and the latest first. */
export async function facetValues(
  db: Db,
  kind: 'environment' | 'release',
  within: Within,
): Promise<{ project_id: number; value: string }[]> {
  return db
    .selectFrom('issue_scopes')
    .innerJoin('issues', 'issues.id', 'issue_id')
    .select(({ fn }) => ['project_id', fn.min(kind === 'release' ? kind : 'spelling').as('value')])
    .where(kind === 'release' ? 'environment' : 'release', '=', ANY)
    .where('issue_id', 'in', newestIssues(db, within).limit(FACET_ISSUES))
    .groupBy(['project_id', kind])
    .orderBy(({ fn }) => fn.max('issue_scopes.first_seen'), 'desc')
    .limit(MOST_CHOICES)
    .execute();
}

function newestIssues(db: Db, within: Within) {
  return db.selectFrom('issues').select('id').where(isWithin(within)).orderBy('id', 'desc');
}

/** The ids of the issue's stored events on either side of one. */
export interface Neighbours {
  previous: string | undefined;
  next: string | undefined;
}

export async function neighbours(db: Db, issueId: number, { at, id }: EventFacts): Promise<Neighbours> {
  async function nearest(side: '<' | '>', order: 'desc' | 'asc'): Promise<string | undefined> {
    const row = await db
      .selectFrom('events')
      .select('event_id')
      .where('issue_id', '=', issueId)
      .where(({ eb, refTuple, tuple }) => eb(refTuple('at', 'event_id'), side, tuple(at, id)))
      .orderBy('at', order)
      .orderBy('event_id', order)
      .limit(1)
      .executeTakeFirst();
    return row?.event_id;
  }
  return { previous: await nearest('<', 'desc'), next: await nearest('>', 'asc') };
}

/** Like `readHours`, with the start of a minute as `hour`. Nothing where some events are gone, or there are too many to count. */
export async function readMinutes(db: Db, issue: Issue) {
  if (issue.events > MOST_CHARTED_EVENTS) return undefined;
  const start = sql<number>`at - at % ${sql.lit(MINUTE)}`;
  const minutes = await db
    .selectFrom('events')
    .select(({ fn }) => [start.as('hour'), fn.countAll<number>().as('events')])
    .where('issue_id', '=', issue.id)
    .groupBy(start)
    .execute();
  return minutes.reduce((sum, { events }) => sum + events, 0) >= issue.events ? minutes : undefined;
}

/** The short ids of the issues that this one causes, of the projects in reach. */
export async function echoesOf(db: Db, issueId: number, within: Within): Promise<string[]> {
  const rows = await issuesWithSlug(db)
    .where(
      'issues.id',
      'in',
      db.selectFrom('issue_causes').select('issue_id').where('cause_id', '=', issueId),
    )
    .where(isWithin(within, 'issues.project_id'))
    .orderBy('issues.events', 'desc')
    .limit(MOST_ECHOES)
    .execute();
  return rows.map(({ prefix, number }) => shortIdOf(prefix, number));
}

/** A project's keys with their dates, the newest first. */
export function listKeys(db: Db, projectId: number) {
  return db
    .selectFrom('project_keys')
    .select([
      'public_key as publicKey',
      'dsn_id as projectId',
      'created_at as createdAt',
      'used_at as usedAt',
    ])
    .where('project_id', '=', projectId)
    .orderBy('id', 'desc')
    .execute();
}
