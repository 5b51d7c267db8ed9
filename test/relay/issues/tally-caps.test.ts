import { sql } from 'kysely';
import { expect, it, onTestFinished } from 'vitest';
import { normalizeEvent } from '../../../src/event/normalize.ts';
import { recordEvents } from '../../../src/issues/recording/index.ts';
import { toOccurrence } from '../../../src/issues/recording/occurrence.ts';
import {
  KEYS_PER_ISSUE,
  SCOPES_PER_ISSUE,
  TRIM_EVERY,
  VALUES_PER_KEY,
  VISITORS_PER_ISSUE,
} from '../../../src/issues/tallies/caps.ts';
import {
  dayOf,
  recordTraffic,
  sampleTraffic,
  VISITORS_PER_DAY,
} from '../../../src/issues/tallies/traffic.ts';
import { visitorOf } from '../../../src/issues/tallies/visitors.ts';
import { createProject } from '../../../src/projects/projects.ts';
import { setUpStore } from '../../../src/store/setup.ts';
import { createDatabase, onBothDatabases } from '../../support/database.ts';
import { errorEvent, newId } from '../../support/events.ts';

const PER_EVENT = 50;

/** A new value for each of 25 tags, a new name for each of 24 flags, and a new user. */
function unusualEvent(number) {
  const each = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const payload = errorEvent({
    user: { id: `user-${number}` },
    release: `1.${number % 1000}`,
    tags: Object.fromEntries([
      ['plan', 'free'],
      ...each(25, (index) => [`tag${index}`, `${number}-${index}`]),
    ]),
    contexts: { flags: { values: each(24, (index) => ({ flag: `${number}-${index}`, result: true })) } },
  });
  return occurrenceOf(payload);
}

function occurrenceOf(payload) {
  const arrival = { receivedAt: Date.now(), drift: 0, earliest: 0, clientAddress: null };
  return toOccurrence(normalizeEvent(newId(), payload, arrival), arrival.receivedAt);
}

onBothDatabases('tallies', (kind) => {
  // The statements are the same, and PostgreSQL would take minutes over a million.
  const distinct = kind === 'sqlite' ? 1_000_000 : 50_000;

  it(`stay within their caps under ${distinct} distinct values, and keep the common one`, async () => {
    const database = await createDatabase(kind);
    const store = await setUpStore(database);
    onTestFinished(async () => {
      await store.close();
      await database.remove();
    });
    const { id } = await createProject(store, 'shop');

    const events = distinct / PER_EVENT;
    for (let first = 0; first < events; first += TRIM_EVERY) {
      const numbers = Array.from({ length: TRIM_EVERY }, (_, index) => first + index);
      const sightings = numbers.map((number) => ({
        day: dayOf(Date.now()),
        visitor: visitorOf(`visitor-${number}`),
        traits: () => new Map([['tenant', `${number}`]]),
      }));
      const traffic = await sampleTraffic(store.db, id, sightings);
      await store.write([id], async (trx) => {
        await recordEvents(trx, id, numbers.map(unusualEvent));
        await recordTraffic(trx, id, traffic);
      });
    }

    // An event counts in three scopes: its environment, its release, and both.
    for (let first = 0; 3 * first < SCOPES_PER_ISSUE; first += TRIM_EVERY) {
      const placed = Array.from({ length: TRIM_EVERY }, (_, index) =>
        occurrenceOf(errorEvent({ release: `2.${first + index}`, environment: `e${first + index}` })),
      );
      await store.write([id], (trx) => recordEvents(trx, id, placed));
    }

    const one = async (query) => Object.values((await sql.raw(query).execute(store.db)).rows[0])[0];
    expect(await one('select count(distinct key) from issue_values')).toBe(KEYS_PER_ISSUE);
    expect(await one('select count(*) from issue_values group by key order by 1 desc')).toBe(VALUES_PER_KEY);
    expect(await one("select events from issue_values where key = 'plan'")).toBe(events);
    expect(await one('select count(*) from issue_visitors')).toBe(VISITORS_PER_ISSUE);
    expect(await one('select count(*) from issue_scopes')).toBe(SCOPES_PER_ISSUE);
    expect(await one('select count(*) from traffic group by day order by 1 desc')).toBe(VISITORS_PER_DAY);
  }, 600_000);
});
