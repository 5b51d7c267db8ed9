// How many of an issue's events have each value of each key, and the newest of them.
import { sql } from 'kysely';
import { chunksOf, type Db } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import type { AudienceTally, Profile } from './profile.ts';

export const KEYS_PER_ISSUE = 100;
export const VALUES_PER_KEY = 100;

const isNewer = sql<boolean>`excluded.at >= issue_values.at`;
const SUMMED = {
  events: sql<number>`issue_values.events + excluded.events`,
  at: sql<number>`case when ${isNewer} then excluded.at else issue_values.at end`,
  event_id: sql<string>`case when ${isNewer} then excluded.event_id else issue_values.event_id end`,
};

export const valuesTally: AudienceTally = {
  tables: ['issue_values'],
  add: (trx, batches) =>
    write(
      trx,
      batches.flatMap(({ issue, profiles }) => rowsOf(issue.id, profiles, 1)),
    ),

  async take(trx, issueId, profiles) {
    await write(
      trx,
      rowsOf(issueId, profiles, -1).map((row) => ({ ...row, at: -1 })),
    );
    // Any event that stays may then take the place of one that left.
    for (const ids of chunksOf(profiles.map(({ eventId }) => eventId)))
      await trx
        .updateTable('issue_values')
        .set({ at: 0 })
        .where('issue_id', '=', issueId)
        .where('event_id', 'in', ids)
        .execute();
    await dropEmpty(trx, issueId);
  },

  async restore(trx, { issue, profiles }) {
    await write(trx, rowsOf(issue.id, profiles, 0));
    await dropEmpty(trx, issue.id);
  },

  async merge(trx, fromId, intoId) {
    const rows = await trx.selectFrom('issue_values').selectAll().where('issue_id', '=', fromId).execute();
    await write(
      trx,
      rows.map((row) => ({ ...row, issue_id: intoId })),
    );
  },

  /** The rarest go, and of those the oldest. */
  async trim(trx, issueId) {
    const keys = await trx
      .selectFrom('issue_values')
      .select(({ fn }) => ['key', fn.countAll<number>().as('size')])
      .where('issue_id', '=', issueId)
      .groupBy('key')
      .orderBy(({ fn }) => fn.sum('events'), 'desc')
      .execute();
    const own = trx.deleteFrom('issue_values').where('issue_id', '=', issueId);
    for (const rare of chunksOf(keys.splice(KEYS_PER_ISSUE).map(({ key }) => key)))
      await own.where('key', 'in', rare).execute();

    for (const { key } of keys.filter(({ size }) => size > VALUES_PER_KEY)) {
      const commonest = trx
        .selectFrom('issue_values')
        .select('value')
        .where((row) => row.and({ issue_id: issueId, key }))
        .orderBy('events', 'desc')
        .orderBy('at', 'desc')
        .limit(VALUES_PER_KEY);
      await own.where('key', '=', key).where('value', 'not in', commonest).execute();
    }
  },
};

/** One row for each key and value, to which each event adds `weight`. */
function rowsOf(issueId: number, profiles: Profile[], weight: number): Row<'issue_values'>[] {
  const rows = new Map<string, Row<'issue_values'>>();
  for (const { values, at, eventId } of profiles) {
    for (const [key, value] of values) {
      const id = `${key}\0${value}`;
      const row = rows.get(id) ?? { issue_id: issueId, key, value, events: 0, at, event_id: eventId };
      rows.set(id, row);
      row.events += weight;
      if (at >= row.at) [row.at, row.event_id] = [at, eventId];
    }
  }
  return [...rows.values()];
}

async function write(trx: Db, rows: Row<'issue_values'>[]): Promise<void> {
  for (const chunk of chunksOf(rows)) {
    await trx
      .insertInto('issue_values')
      .values(chunk)
      .onConflict((row) => row.columns(['issue_id', 'key', 'value']).doUpdateSet(SUMMED))
      .execute();
  }
}

async function dropEmpty(trx: Db, issueId: number): Promise<void> {
  await trx.deleteFrom('issue_values').where('issue_id', '=', issueId).where('events', '<=', 0).execute();
}
