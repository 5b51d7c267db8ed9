import type { Feedback } from '../../event/feedback.ts';
import { reanalyse } from '../../jobs/reanalyse.ts';
import { digest } from '../../store/blob.ts';
import { type Db, inChunks } from '../../store/store.ts';

const MOST_SHOWN = 20;

/** Feedback may arrive before its event, so it is kept by the event's id. */
export async function storeFeedback(trx: Db, projectId: number, feedback: Feedback[]): Promise<void> {
  const rows = feedback.map(({ eventId, message, user }) => ({
    project_id: projectId,
    event_id: eventId,
    digest: digest(message),
    received_at: Date.now(),
    message,
    user_hash: user,
  }));
  await inChunks(rows, (chunk) =>
    trx
      .insertInto('feedback')
      .values(chunk)
      .onConflict((row) => row.doNothing())
      .execute(),
  );
  await reanalyse.events(
    trx,
    projectId,
    feedback.map(({ eventId }) => eventId),
  );
}

export async function readFeedbackOn(db: Db, projectId: number, eventId: string): Promise<string[]> {
  const rows = await db
    .selectFrom('feedback')
    .select('message')
    .where('project_id', '=', projectId)
    .where('event_id', '=', eventId)
    .orderBy('received_at')
    .orderBy('digest')
    .limit(MOST_SHOWN)
    .execute();
  return rows.map(({ message }) => message);
}
