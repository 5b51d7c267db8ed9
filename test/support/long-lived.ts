// A relay with a way into its database, since no request can make data old or catch a job half done.

import { expect, onTestFinished } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { createDatabase } from './database.ts';
import { envelopeOf } from './events.ts';
import { startRelay } from './relay.ts';

export const times = (length, make) => Array.from({ length }, (_, n) => make(n));

export async function startLongLived(kind, options = {}) {
  const database = await createDatabase(kind);
  const relay = await startRelay(database, options);
  const { db, close } = await openStore(database);
  onTestFinished(async () => {
    await Promise.all([relay.stop(), close()]);
    await database.remove();
  });
  const rows = (table) => db.selectFrom(table).selectAll().execute();

  return {
    relay,
    db,
    rows,
    /** Sends many events in one envelope. */
    async post(project, events) {
      const answer = await relay
        .attach(project)
        .post(envelopeOf({}, ...events.map((event) => ['event', event])));
      expect(answer.status).toBe(200);
    },
    /** Lets retention take these stored events. */
    async expire(events) {
      const ids = events.map(({ event_id }) => event_id);
      await db.updateTable('events').set({ received_at: 1 }).where('event_id', 'in', ids).execute();
      await expect
        .poll(() => db.selectFrom('events').select('at').where('received_at', '=', 1).execute())
        .toEqual([]);
    },
    /** SIGKILL, and then another relay in its place. */
    async crash() {
      await relay.stop('SIGKILL');
      Object.assign(relay, await startRelay(database, options));
    },
    /** Each issue's counts agree with all of its tallies, whose events all have a user. */
    async expectCountsAgree() {
      const [issues, hours, scopes, users, values] = await Promise.all(
        ['issues', 'issue_hours', 'issue_scopes', 'issue_users', 'issue_values'].map(rows),
      );
      for (const issue of issues) {
        const own = (tally) => tally.filter(({ issue_id }) => issue_id === issue.id);
        const sum = (tally) => own(tally).reduce((total, { events }) => total + events, 0);
        const environments = scopes.filter(({ release }) => release === '');
        const usersIn = (some) => new Set(own(some).map(({ user_hash }) => user_hash)).size;
        expect(
          [hours, environments, users, values.filter(({ key }) => key === 'environment')].map(sum),
        ).toEqual(times(4, () => issue.events));
        expect(issue.users).toBe(usersIn(users));
        for (const scope of own(environments))
          expect(scope.users).toBe(
            usersIn(users.filter(({ environment }) => environment === scope.environment)),
          );
      }
      expect((await relay.get('/v1/issues?status=ALL')).total).toBe(issues.length);
    },
  };
}
