import { setImmediate } from 'node:timers/promises';
import type { Context } from '../context.ts';
import { dropUnusedStacks } from '../store/stacks.ts';
import type { Store } from '../store/store.ts';
import { changeStatus, type StatusChange } from './change-status.ts';
import { getIssue, type Issue } from './ids.ts';
import { rebuild } from './materialize/rebuild.ts';
import { removeIssue } from './write.ts';

const EVENTS_PER_DELETE = 1000;

/** Sets a status, and gives the issue once its essence shows it. */
export async function triage(context: Context, issue: Issue, change: StatusChange): Promise<Issue> {
  await context.store.write([issue.project_id], (trx) => changeStatus(trx, issue.id, change));
  await rebuild(context, [issue.id]);
  return getIssue(context.store.db, String(issue.id), null);
}

/** Removes an issue with its events, a few at a time so that ingest is never held up for long. */
export async function deleteIssue(store: Store, issue: Issue): Promise<void> {
  for (let done = false; !done; ) {
    done = await store.write([issue.project_id], async (trx) => {
      const some = trx
        .selectFrom('events')
        .select('event_id')
        .where('issue_id', '=', issue.id)
        .limit(EVENTS_PER_DELETE);
      const events = await trx
        .deleteFrom('events')
        .where('project_id', '=', issue.project_id)
        .where('event_id', 'in', some)
        .returning(['event_id', 'stack'])
        .execute();
      await dropUnusedStacks(trx, issue.project_id, events);
      const eventIds = [issue.pin_event_id, ...events.map(({ event_id }) => event_id)];
      await trx
        .deleteFrom('feedback')
        .where('project_id', '=', issue.project_id)
        .where('event_id', 'in', eventIds)
        .execute();
      if (events.length === EVENTS_PER_DELETE) return false;

      await removeIssue(trx, issue.id);
      return true;
    });
    await setImmediate();
  }
}
