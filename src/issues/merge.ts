// Two issues that are one bug become one. The issue that stays keeps its status and its pinned event.
import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import { Problem } from '../problem.ts';
import type { Db, Store } from '../store/store.ts';
import { noteEventsSince } from './fix/inherit.ts';
import { type Actor, addToHistory } from './history.ts';
import { getIssue, type Issue } from './ids.ts';
import { mergeTallies } from './record/tallies.ts';
import { removeIssue, updateIssue } from './write.ts';

type Identity = Pick<Issue, 'id' | 'project_id' | 'number'>;

const EVENTS_PER_MOVE = 1000;

/** Moves the events a few at a time, so that ingest is never held up for long. If it is cut short, it can be run again. */
export async function mergeIssue(store: Store, source: Issue, target: Issue, by: Actor): Promise<void> {
  if (source.project_id !== target.project_id)
    throw new Problem(
      'bad_request',
      'These issues are of two projects. Only issues of one project can be merged.',
    );

  for (let done = false; !done; await setImmediate()) {
    done = await store.write([source.project_id], async (trx) => {
      // Either may have been merged in its turn since it was read.
      const from = await getIssue(trx, String(source.id), null);
      const into = await getIssue(trx, String(target.id), null);
      if (from.id === into.id) return true;
      await requireNotRegrouping(trx, [from.id, into.id]);

      // The hashes go first, so that new events no longer add to what is left to move.
      await trx
        .updateTable('issue_hashes')
        .set({ issue_id: into.id })
        .where('issue_id', '=', from.id)
        .execute();
      const some = trx
        .selectFrom('events')
        .select('event_id')
        .where('issue_id', '=', from.id)
        .limit(EVENTS_PER_MOVE);
      const { numUpdatedRows } = await trx
        .updateTable('events')
        .set({ issue_id: into.id })
        .where('project_id', '=', from.project_id)
        .where('event_id', 'in', some)
        .executeTakeFirstOrThrow();
      if (numUpdatedRows === BigInt(EVENTS_PER_MOVE)) return false;

      await finish(trx, from, into, by);
      return true;
    });
  }
}

async function requireNotRegrouping(trx: Db, issueIds: number[]): Promise<void> {
  const regrouping = trx.selectFrom('replays').select('issue_id').where('issue_id', 'in', issueIds);
  if (await regrouping.where('error', 'is', null).executeTakeFirst())
    throw new Problem(
      'conflict',
      'One of these issues is being regrouped after an upload. Try again in a moment.',
    );
}

async function finish(trx: Db, from: Issue, into: Issue, by: Actor): Promise<void> {
  if (into.status === 'RESOLVED') await noteEventsSince(trx, into.id, into.status_at, from.id);
  const users = await mergeTallies(trx, from.id, into.id);
  const earlier = from.first_seen < into.first_seen ? from : into;
  await updateIssue(trx, into.id, {
    events: into.events + from.events,
    users: into.users + users,
    first_seen: earlier.first_seen,
    // An issue that came back keeps the time of that.
    began_at: into.began_at > into.first_seen ? into.began_at : earlier.first_seen,
    last_seen: Math.max(into.last_seen, from.last_seen),
    tallied: from.tallied && into.tallied,
  });
  await sql`insert into issue_waits (project_id, awaited, issue_id)
    select project_id, awaited, ${sql.lit(into.id)} from issue_waits where issue_id = ${from.id}
    on conflict do nothing`.execute(trx);
  await passOnIdentity(trx, from, into.id);
  await addToHistory(trx, into, by, { action: 'MERGED', release: null, pr: null, merged: from.number });
  await removeIssue(trx, from.id);
}

/** Gives an issue's ids, history and Sentry issues to the one that takes its place. `trx` must hold the project's lock. */
export async function passOnIdentity(
  trx: Db,
  { id, project_id, number }: Identity,
  intoId: number,
): Promise<void> {
  for (const table of ['issue_aliases', 'issue_history'] as const)
    await trx.updateTable(table).set({ issue_id: intoId }).where('issue_id', '=', id).execute();
  await trx.insertInto('issue_aliases').values({ id, project_id, number, issue_id: intoId }).execute();
  await sql`insert into sentry_links (issue_id, project_id, sentry_id)
    select ${sql.lit(intoId)}, project_id, sentry_id from sentry_links where issue_id = ${id}
    on conflict do nothing`.execute(trx);
}
