// An issue's latest events against those of its week before.

import { sql } from 'kysely';
import type { Db } from '../../store/dialect.ts';
import { rowList } from '../../store/rows.ts';
import { inChunks } from '../../store/store.ts';
import { DAY, HOUR, startOfHour } from '../../time.ts';
import type { IssueRow } from '../stored/ids.ts';

interface Rates {
  issue_id: number;
  last_day: number;
  /** Of the seven days before the last. */
  week: number;
  last_hour: number;
  /** The sum and the peak of the hours in the week before the last hour. */
  earlier: number;
  peak: number;
}

const TREND_DAYS = 7;
/** An hour escalates with this many events, and this many times the mean and the peak of the week before it. */
const ESCALATION = { events: 20, overMean: 5, overPeak: 2 };

/** Sets each issue's `trend`, and gives those whose latest hour is far above their own recent rate. */
export async function measureRates(db: Db, issues: IssueRow[]): Promise<IssueRow[]> {
  // In its first hour an issue has no rate of its own to compare with.
  const old = new Map(
    issues
      .filter(({ first_seen, last_seen }) => last_seen - first_seen >= HOUR)
      .map((issue) => [issue.id, issue]),
  );
  const latest = Array.from(old.values(), ({ id, last_seen }) => ({
    id,
    last_seen,
    last_hour: startOfHour(last_seen),
  }));
  const part = (condition: string) => sql`case when ${sql.raw(condition)} then events else 0 end`;
  const earlier = part(`hour < last_hour and hour >= last_hour - ${TREND_DAYS * DAY}`);

  const rates = await inChunks(latest, async (chunk) => {
    const query = sql<Rates>`with latest (id, last_seen, last_hour) as (${rowList(chunk, ['id', 'last_seen', 'last_hour'])})
      select issue_id, sum(${part(`hour > last_seen - ${DAY}`)}) as last_day, sum(${part(`hour <= last_seen - ${DAY}`)}) as week,
        sum(${part('hour = last_hour')}) as last_hour, sum(${earlier}) as earlier, max(${earlier}) as peak
      from latest cross join issue_hours where issue_id = id and hour > last_seen - ${sql.lit((TREND_DAYS + 1) * DAY)}
      group by issue_id`;
    return (await query.execute(db)).rows;
  });

  return rates.flatMap((rate) => {
    const issue = old.get(rate.issue_id) as IssueRow;
    issue.trend = Math.round(100 * trendOf(issue, rate));
    return isEscalating(issue, rate) ? issue : [];
  });
}

export async function eventsInHour(db: Db, issue_id: number, at: number): Promise<number> {
  const row = await db
    .selectFrom('issue_hours')
    .select('events')
    .where((row) => row.and({ issue_id, hour: startOfHour(at) }))
    .executeTakeFirst();
  return row?.events ?? 0;
}

/** From a half to two. An issue in its first day has no trend. */
function trendOf({ first_seen, last_seen }: IssueRow, { last_day, week }: Rates): number {
  const daysBefore = Math.min((last_seen - first_seen) / DAY - 1, TREND_DAYS);
  if (daysBefore <= 0) return 1;
  return Math.min(Math.max((last_day + 1) / (week / Math.max(daysBefore, 1) + 1), 0.5), 2);
}

function isEscalating(
  { status, status_at, first_seen, last_seen, ignored_at_rate }: IssueRow,
  { last_hour, earlier, peak }: Rates,
): boolean {
  const hour = startOfHour(last_seen);
  const mean = (earlier * HOUR) / Math.max(hour - Math.max(first_seen, hour - TREND_DAYS * DAY), 1);
  // Someone who reopened it in this hour has seen the rise.
  const open = status === 'NEW' || (status === 'ONGOING' && status_at < hour);
  // Someone who ignored it in this hour has seen the rise so far.
  const waits =
    status === 'IGNORED' &&
    ignored_at_rate !== null &&
    (status_at < hour || last_hour > ESCALATION.overPeak * ignored_at_rate);
  return (
    (open || waits) &&
    last_hour >= ESCALATION.events &&
    last_hour > ESCALATION.overMean * mean &&
    last_hour > ESCALATION.overPeak * peak
  );
}
