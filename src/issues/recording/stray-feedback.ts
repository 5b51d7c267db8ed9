// Feedback may name an error that never comes, because it was sampled out or blocked. It then becomes an issue itself.
import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import type { Context } from '../../context.ts';
import { feedbackEvents } from '../../event/feedback.ts';
import { normalizeEvent } from '../../event/normalize.ts';
import type { Row } from '../../store/schema.ts';
import type { Db } from '../../store/store.ts';
import { DAY } from '../../time.ts';
import { recordEvents } from './index.ts';
import { type Occurrence, toOccurrence } from './occurrence.ts';
import { headlineCandidates } from './pin.ts';

const PER_PASS = 20;
/** Older feedback may have lost its event to retention. */
const LOOK_BACK = DAY;

/** Files some feedback that has waited long enough. Says whether there was any. */
export async function fileStrayFeedback({ store }: Context): Promise<boolean> {
  const until = Date.now() - store.timings.strayFeedback;
  const rows = await strays(store.db)
    .where('project_id', 'in', store.db.selectFrom('projects').select('id'))
    .where((row) => row.between('received_at', until - LOOK_BACK, until))
    .limit(PER_PASS)
    .execute();

  for (const row of rows) {
    const { project_id, event_id, digest } = row;
    const occurrences = occurrencesOf(row);
    await headlineCandidates(store.db, project_id, occurrences);
    await store.write([project_id], async (trx) => {
      const key = { project_id, event_id, digest };
      const stillStray = await strays(trx)
        .where((row) => row.and(key))
        .executeTakeFirst();
      if (!stillStray) return;
      await trx
        .deleteFrom('feedback')
        .where((row) => row.and(key))
        .execute();
      await recordEvents(trx, project_id, occurrences);
    });
  }
  return rows.length > 0;
}

function strays(db: Db) {
  const lacks = (table: 'events' | 'deleted_events') =>
    sql<boolean>`not exists (select 1 from ${sql.table(table)} as named
      where named.project_id = feedback.project_id and named.event_id = feedback.event_id)`;
  return db.selectFrom('feedback').selectAll().where(lacks('events')).where(lacks('deleted_events'));
}

/** The row is scrubbed already. */
function occurrencesOf({ message, received_at, user_hash }: Row<'feedback'>): Occurrence[] {
  const id = randomUUID().replaceAll('-', '');
  const arrival = { receivedAt: received_at, drift: 0, earliest: 0, clientAddress: null };
  return feedbackEvents({ comments: message }).map((payload) =>
    toOccurrence({ ...normalizeEvent(id, payload, arrival), userKey: user_hash }, received_at),
  );
}
