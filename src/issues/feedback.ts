import type { Feedback } from '../event/feedback.ts';
import { digest } from '../store/blob.ts';
import { markStaleWhere } from '../store/stale.ts';
import { type Db, inChunks } from '../store/store.ts';

const MOST_SHOWN = 20;

/** Feedback may arrive before its event, so it is kept by the event's id. */
export async function storeFeedback(trx: Db, projectId: number, feedback: Feedback[]): Promise<void> {
  await inChunks(feedback, async (chunk) => {
    const rows = chunk.map(({ eventId, message }) => ({
      project_id: projectId,
      event_id: eventId,
      digest: digest(message),
      received_at: Date.now(),
      message,
    }));
    await trx
      .insertInto('feedback')
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    await markFeedbackIssues(
      trx,
      projectId,
      chunk.map(({ eventId }) => eventId),
    );
    return [];
  });
}

export async function markFeedbackIssues(trx: Db, projectId: number, eventIds: string[]): Promise<void> {
  await markStaleWhere(trx, (issue) =>
    issue('project_id', '=', projectId).and('pin_event_id', 'in', eventIds),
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
