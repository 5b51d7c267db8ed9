import type { Status } from '../../essence/index.ts';
import { changeFacts, showing } from '../store/stale.ts';
import type { Db, Store } from '../store/store.ts';
import type { Row } from '../store/tables.ts';
import { DAY, HOUR, startOfHour } from '../time.ts';

type Issue = Row<'issues'>;

/** How long each passing status lasts before the issue is just ongoing. */
const FADES_AFTER: [Status, number][] = [
  ['NEW', 7 * DAY],
  ['REGRESSED', 7 * DAY],
  ['ESCALATING', DAY],
];

/** An hour escalates with this many events, and this many times the mean and the peak of the week before it. */
const ESCALATION = { events: 20, overMean: 5, overPeak: 2 };

/** Whether the issue's latest hour, with `events` in it, is far above its own recent rate. */
export async function isEscalating(trx: Db, issue: Issue, events: number): Promise<boolean> {
  const open = issue.status === 'NEW' || issue.status === 'ONGOING';
  // In its first hour an issue has no rate of its own to compare with.
  if (!open || events < ESCALATION.events || issue.last_seen - issue.first_seen < HOUR) return false;

  const hour = startOfHour(issue.last_seen);
  const since = Math.max(issue.first_seen, hour - 7 * DAY);
  const { total, peak } = await trx
    .selectFrom('issue_hours')
    .select(({ fn }) => [
      fn.sum<number | null>('events').as('total'),
      fn.max<number | null>('events').as('peak'),
    ])
    .where('issue_id', '=', issue.id)
    .where((row) => row.between('hour', startOfHour(since), hour - HOUR))
    .executeTakeFirstOrThrow();
  const mean = ((total ?? 0) * HOUR) / Math.max(hour - since, 1);
  const triagedThisHour = issue.status === 'ONGOING' && issue.status_at >= hour;
  return (
    !triagedThisHour && events > ESCALATION.overMean * mean && events > ESCALATION.overPeak * (peak ?? 0)
  );
}

/** Turns a batch of issues whose status has run its time into ongoing ones. Gives how many. */
export async function fadeStatuses(store: Store, now: number): Promise<number> {
  const due = await store.db
    .selectFrom('issues')
    .select(['id', 'project_id', 'status'])
    .where((issue) =>
      issue.or(
        FADES_AFTER.map(([status, age]) => issue('status', '=', status).and('status_at', '<', now - age)),
      ),
    )
    .limit(200)
    .execute();
  if (due.length === 0) return 0;

  await store.write(
    due.map(({ project_id }) => project_id),
    (trx) =>
      changeFacts(trx, showing.issues(due.map(({ id }) => id)), async (facts) => {
        for (const { id, status } of due)
          await facts
            .updateTable('issues')
            .set({ status: 'ONGOING' })
            .where((row) => row.and({ id, status }))
            .execute();
      }),
  );
  return due.length;
}
