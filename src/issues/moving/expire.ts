// Retention deletes events and leaves their counts.

import { sql } from 'kysely';
import type { Db } from '../../store/dialect.ts';
import type { EventPage, Position } from '../stored/pages.ts';
import { readEventPage } from '../stored/pages.ts';
import { addExpired } from '../tallies/expired.ts';
import type { Profile } from '../tallies/profile.ts';
import { profileOf } from '../tallies/profile.ts';
import { tallyEvents } from '../tallies/table.ts';
import { deleteEvents } from './events.ts';

/**
 * Reads what these events added to their issues. The function that it gives deletes them under the project's
 * lock, and says how many went. `early` keeps their ids.
 */
export async function prepareExpiry(
  db: Db,
  projectId: number,
  eventIds: string[],
  early: boolean,
): Promise<(trx: Db) => Promise<number>> {
  const among = (ids: string[]) =>
    sql<boolean>`project_id = ${projectId} and event_id in (${sql.join(['', ...ids])})`;
  const named = sql<boolean>`${among(eventIds)} and coalesce(user_hash, '') <> ''`;
  const profiles = new Map<string, Profile>();
  let after: Position | null = null;
  do {
    const page: EventPage = await readEventPage(db, named, after);
    for (const { event } of page.events) profiles.set(event.id, profileOf(event));
    after = page.after;
  } while (after);

  return async (trx) => {
    const gone = await deleteEvents(trx, projectId, among(eventIds), early);
    const byUser = new Map<string, { issue_id: number; user_hash: string; profiles: Profile[] }>();
    for (const { event_id, issue_id } of gone) {
      const profile = profiles.get(event_id);
      if (!profile?.userKey) continue;
      const entry = byUser.get(`${issue_id} ${profile.userKey}`) ?? {
        issue_id,
        user_hash: profile.userKey,
        profiles: [],
      };
      byUser.set(`${issue_id} ${profile.userKey}`, entry);
      entry.profiles.push(profile);
    }
    await addExpired(
      trx,
      projectId,
      Array.from(byUser.values(), ({ profiles, ...key }) => ({ ...key, tallied: tallyEvents(profiles) })),
    );
    return gone.length;
  };
}
