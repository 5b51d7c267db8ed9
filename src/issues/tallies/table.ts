// An issue's tallies are kept as its events are written, so that no count needs a pass over events. Each row counts the
// events that have its key. So recording, moving and erasing are one operation: adding rows, or subtracting them.

import type { AnyRow, Db } from '../../store/dialect.ts';
import type { Tables } from '../../store/schema.ts';
import { startOfHour } from '../../time.ts';
import type { IssueRow } from '../stored/ids.ts';
import { trimScopes, trimValues, trimVisitors } from './caps.ts';
import type { Profile } from './profile.ts';
import { ANY, scopesOf } from './scopes.ts';
import { NO_TRAITS } from './visitors.ts';

export type TallyRow = AnyRow & { events: number };

/** How a column of two rows with one key is combined. `newest` goes with the later `at`. */
export type Combine = 'sum' | 'least' | 'most' | 'first' | 'newest';

export interface Tally {
  key: string[];
  /** Besides `events`, which is summed. */
  columns: Record<string, Combine>;
  /** What one event adds. */
  rowsOf(profile: Profile): TallyRow[];
  /** Cuts an issue's rows back to the tally's cap. */
  trim?(trx: Db, issue: IssueRow): Promise<void>;
}

/** By table. Scopes come before users, since they hold the count of them. */
export const TALLIES = {
  issue_hours: {
    key: ['hour'],
    columns: {},
    rowsOf: ({ at }) => [{ hour: startOfHour(at), events: 1 }],
  },
  issue_scopes: {
    key: ['environment', 'release'],
    columns: { spelling: 'first', users: 'sum', first_seen: 'least', last_seen: 'most' },
    rowsOf: ({ environment: spelling, release, at }) =>
      scopesOf(spelling.toLowerCase(), release ?? ANY).map(([environment, release]) => ({
        environment,
        release,
        spelling: environment && spelling,
        users: 0,
        first_seen: at,
        last_seen: at,
        events: 1,
      })),
    trim: trimScopes,
  },
  issue_users: {
    key: ['user_hash', 'environment', 'release'],
    columns: {},
    rowsOf: ({ userKey, environment, release }) =>
      userKey === null
        ? []
        : [
            {
              user_hash: userKey,
              environment: environment.toLowerCase(),
              release: release ?? ANY,
              events: 1,
            },
          ],
  },
  issue_values: {
    key: ['key', 'value'],
    columns: { project_id: 'first', event_id: 'newest', at: 'most' },
    rowsOf: ({ values, at, eventId }) =>
      Array.from(values, ([key, value]) => ({ key, value, event_id: eventId, at, events: 1 })),
    trim: trimValues,
  },
  issue_visitors: {
    key: ['visitor'],
    columns: { project_id: 'first', traits: 'first' },
    rowsOf: ({ visitor, traits }) => (traits === NO_TRAITS ? [] : [{ visitor, traits, events: 1 }]),
    trim: trimVisitors,
  },
} satisfies Partial<Record<keyof Tables, Tally>>;

export type TallyName = keyof typeof TALLIES;

/** What some events of one issue add up to. */
export type Tallied = Partial<Record<TallyName, TallyRow[]>>;

export const TALLY_ENTRIES = Object.entries(TALLIES) as [TallyName, Tally][];

export function tallyEvents(profiles: Profile[]): Tallied {
  return Object.fromEntries(
    TALLY_ENTRIES.map(([name, tally]) => [name, sumRows(tally, profiles.flatMap(tally.rowsOf))]),
  );
}

/** The same for rows that are equal in the columns of `key`. */
export function idOf(key: string[], row: TallyRow): string {
  let id = '';
  for (const column of key) id += `${row[column]}\0`;
  return id;
}

/** One row for each key. It changes the rows that it is given. */
export function sumRows({ key, columns }: Tally, rows: TallyRow[]): TallyRow[] {
  const sums = new Map<string, TallyRow>();
  const rules = Object.entries(columns).filter(([, rule]) => rule !== 'first');
  for (const row of rows) {
    const id = idOf(key, row);
    const sum = sums.get(id);
    if (!sum) {
      sums.set(id, row);
      continue;
    }
    sum.events += row.events;
    for (const [column, rule] of rules) {
      const [old, added] = [Number(sum[column]), Number(row[column])];
      if (rule === 'sum') sum[column] = old + added;
      else if (rule === 'newest' ? Number(row.at) >= Number(sum.at) : added > old === (rule === 'most'))
        sum[column] = row[column] ?? null;
    }
  }
  return [...sums.values()];
}
