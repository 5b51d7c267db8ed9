// A person who has read an event can vouch for it. Strict readers then see its own body as labelled readers do.

import { sql } from 'kysely';
import { parseEventId } from '../../../envelope/index.ts';
import { reanalyse } from '../../jobs/reanalyse.ts';
import { Problem } from '../../problem.ts';
import { digest } from '../../store/blob.ts';
import type { Db } from '../../store/store.ts';
import type { Issue } from './ids.ts';
import { readOtherEvent, readPinned } from './pages.ts';

/** Gives the event's id as it is stored. */
export async function vouch(db: Db, issue: Issue, eventId: string): Promise<string> {
  const key = { project_id: issue.project_id, event_id: exactId(eventId) };
  const read = { digest: await digestOf(db, issue, key.event_id) };
  await db
    .insertInto('vouches')
    .values({ ...key, ...read })
    .onConflict((conflict) => conflict.columns(['project_id', 'event_id']).doUpdateSet(read))
    .execute();
  await analyseAgain(db, issue);
  return key.event_id;
}

export async function withdrawVouch(db: Db, issue: Issue, eventId?: string): Promise<void> {
  const vouches = db.deleteFrom('vouches').where('project_id', '=', issue.project_id);
  await (eventId === undefined
    ? vouches.where(isOf(issue))
    : vouches.where('event_id', '=', exactId(eventId))
  ).execute();
  await analyseAgain(db, issue);
}

/** Whether someone vouched for this event of the issue, and it is still what they read. */
export async function isVouched(db: Db, issue: Issue, eventId: string): Promise<boolean> {
  const row = await db
    .selectFrom('vouches')
    .select('digest')
    .where((vouched) => vouched.and({ project_id: issue.project_id, event_id: eventId }))
    .executeTakeFirst();
  return row !== undefined && row.digest === (await digestOf(db, issue, eventId));
}

/** Whether someone vouched for any of its events. */
export async function hasVouch(db: Db, issue: Issue): Promise<boolean> {
  const vouches = db.selectFrom('vouches').select('event_id').where('project_id', '=', issue.project_id);
  return (await vouches.where(isOf(issue)).limit(1).executeTakeFirst()) !== undefined;
}

const isOf = ({ id, pin_event_id }: Issue) =>
  sql<boolean>`(event_id = ${pin_event_id} or event_id in (select event_id from events where issue_id = ${id}))`;

/** "latest" will not do: a sender could replace that event between the reading and the vouching. */
function exactId(eventId: string): string {
  const id = parseEventId(eventId);
  if (id === null)
    throw new Problem('bad_request', 'eventId must be the id of the event that you have read.');
  return id;
}

async function digestOf(db: Db, issue: Issue, eventId: string): Promise<string> {
  return digest(JSON.stringify((await readOtherEvent(db, issue, eventId)) ?? (await readPinned(db, issue))));
}

/** The strict essence is deleted, so that its next reader waits for the new one. */
async function analyseAgain(db: Db, { id }: Issue): Promise<void> {
  await reanalyse.issues(db, [id]);
  await db
    .deleteFrom('analyses')
    .where((row) => row.and({ issue_id: id, view: 'strict' }))
    .execute();
}
