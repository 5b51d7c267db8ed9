// An issue's counters are kept as its events are written, so that no read has to go over them.
import { sql } from 'kysely';
import { type Db, inChunks } from '../../store/store.ts';
import { startOfHour } from '../../time.ts';
import type { Occurrence } from './occurrence.ts';

/** An event under its issue. */
export interface Filed extends Occurrence {
  issueId: number;
}

const FACETS = ['environment', 'release'] as const;

/** Gives how many users each issue had not met before. */
export async function tallyUsers(trx: Db, filed: Filed[]): Promise<Map<number, number>> {
  const rows = filed.flatMap(({ issueId, event }) =>
    event.userKey ? { issue_id: issueId, user_hash: event.userKey } : [],
  );
  const added = await inChunks(rows, (chunk) =>
    trx
      .insertInto('issue_users')
      .values(chunk)
      .onConflict((row) => row.doNothing())
      .returning('issue_id')
      .execute(),
  );
  const counts = new Map<number, number>();
  for (const { issue_id } of added) counts.set(issue_id, (counts.get(issue_id) ?? 0) + 1);
  return counts;
}

/** Gives the new totals of the hours that it touched. */
export async function tallyHours(trx: Db, filed: Filed[]): Promise<(issueId: number, at: number) => number> {
  const key = (issueId: number, at: number): string => `${issueId} ${startOfHour(at)}`;
  const rows = new Map<string, { issue_id: number; hour: number; events: number }>();
  for (const { issueId, event } of filed) {
    const events = (rows.get(key(issueId, event.at))?.events ?? 0) + 1;
    rows.set(key(issueId, event.at), { issue_id: issueId, hour: startOfHour(event.at), events });
  }

  const totals = await inChunks([...rows.values()], (chunk) =>
    trx
      .insertInto('issue_hours')
      .values(chunk)
      .onConflict((row) =>
        row.columns(['issue_id', 'hour']).doUpdateSet({ events: sql`issue_hours.events + excluded.events` }),
      )
      .returningAll()
      .execute(),
  );
  const byKey = new Map(totals.map(({ issue_id, hour, events }) => [key(issue_id, hour), events]));
  return (issueId, at) => byKey.get(key(issueId, at)) ?? 0;
}

/** Notes the environments and releases that each issue was seen in. */
export async function tallyFacets(trx: Db, filed: Filed[]): Promise<void> {
  const rows = new Map<
    string,
    { issue_id: number; kind: 'environment' | 'release'; value: string; first_seen: number }
  >();
  for (const { issueId, event, receivedAt } of filed) {
    for (const kind of FACETS) {
      const value = event[kind];
      const key = `${issueId} ${kind} ${value}`;
      if (value !== null && !rows.has(key))
        rows.set(key, { issue_id: issueId, kind, value, first_seen: receivedAt });
    }
  }
  await inChunks([...rows.values()], (chunk) =>
    trx
      .insertInto('issue_facets')
      .values(chunk)
      .onConflict((row) => row.doNothing())
      .execute(),
  );
}

/** Notes which uploads each issue waits for. */
export async function tallyWaits(trx: Db, projectId: number, filed: Filed[]): Promise<void> {
  const rows = new Map<string, { project_id: number; awaited: string; issue_id: number }>();
  for (const { issueId, awaited: keys } of filed) {
    for (const awaited of keys)
      rows.set(`${issueId} ${awaited}`, { project_id: projectId, awaited, issue_id: issueId });
  }
  await inChunks([...rows.values()], (chunk) =>
    trx
      .insertInto('issue_waits')
      .values(chunk)
      .onConflict((row) => row.doNothing())
      .execute(),
  );
}

/**
 * Takes a page of events out of an issue's tallies, and gives how many users went. Users and facets go even if other
 * events share them, so those have to be tallied again.
 */
export async function untally(trx: Db, issueId: number, leaving: Occurrence[]): Promise<number> {
  const distinct = (field: 'userKey' | (typeof FACETS)[number]): string[] => [
    ...new Set(leaving.flatMap(({ event }) => event[field] ?? [])),
  ];

  const hours = leaving.map(({ event }) => startOfHour(event.at));
  for (const hour of new Set(hours)) {
    await trx
      .updateTable('issue_hours')
      .set({ events: sql`events - ${hours.filter((other) => other === hour).length}` })
      .where((row) => row.and({ issue_id: issueId, hour }))
      .execute();
  }
  await trx.deleteFrom('issue_hours').where('issue_id', '=', issueId).where('events', '<=', 0).execute();

  for (const kind of FACETS) {
    await inChunks(distinct(kind), (values) =>
      trx
        .deleteFrom('issue_facets')
        .where((row) => row.and({ issue_id: issueId, kind }))
        .where('value', 'in', values)
        .execute(),
    );
  }
  const users = await inChunks(distinct('userKey'), (keys) =>
    trx
      .deleteFrom('issue_users')
      .where('issue_id', '=', issueId)
      .where('user_hash', 'in', keys)
      .returning('user_hash')
      .execute(),
  );
  return users.length;
}
