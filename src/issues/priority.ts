// What to fix first. docs/triage.md gives the formula.

import type { IssueFacts, Level, Status } from '../../essence/index.ts';
import { matchesCode } from '../../essence/strict/frames.ts';
import type { Db } from '../store/store.ts';
import { DAY } from '../time.ts';

const TREND_DAYS = 7;
const STATUS_FACTOR: Partial<Record<Status, number>> = { NEW: 2, ESCALATING: 2, REGRESSED: 3 };
const LEVEL_FACTOR: Partial<Record<Level, number>> = { warning: 0.5, info: 0.25, debug: 0.25 };

/** An issue for which one of these holds comes after all for which it does not. The last is the strongest. */
const DEMOTIONS: ((facts: IssueFacts, hasSource: boolean) => boolean)[] = [
  // It may be forged. One without a stack is no better, or a forger would send none.
  ({ event }, hasSource) => hasSource && matchesCode(event) !== true,
  ({ causedBy = [] }) => causedBy.length > 0,
  ({ noise }) => noise !== undefined,
];

/** One doubling of an issue's weight. */
const POINTS = 1000;
/** More points than any weight and date can give. */
const TIER = 1e9;

/**
 * A weight halves with each day of silence. Adding a doubling for each day up to the last event gives the same order,
 * and a number that need not be computed again as time passes.
 */
export async function priorityOf(db: Db, facts: IssueFacts, hasSource: boolean): Promise<number> {
  const { users, events, status, event, firstRelease, lastSeen } = facts;
  const weight =
    (users || Math.sqrt(Math.max(events, 1))) *
    (await trendOf(db, facts)) *
    (STATUS_FACTOR[status] ?? 1) *
    (firstRelease?.latest ? 2 : 1) *
    (LEVEL_FACTOR[event.level] ?? 1);
  const tier = DEMOTIONS.reduce(
    (sum, applies, index) => sum + (applies(facts, hasSource) ? 0 : 2 ** index),
    0,
  );
  return tier * TIER + Math.round(POINTS * (Math.log2(weight) + lastSeen / DAY));
}

/** Its last day's events against its daily mean in the week before, from a half to two. One in its first day has no trend. */
async function trendOf(db: Db, { issueId, firstSeen, lastSeen }: IssueFacts): Promise<number> {
  const daysBefore = Math.min((lastSeen - firstSeen) / DAY - 1, TREND_DAYS);
  if (daysBefore <= 0) return 1;
  const hours = await db
    .selectFrom('issue_hours')
    .select(['hour', 'events'])
    .where('issue_id', '=', Number(issueId))
    .where('hour', '>', lastSeen - (TREND_DAYS + 1) * DAY)
    .execute();
  const sum = (part: typeof hours): number => part.reduce((total, { events }) => total + events, 0);
  const lastDay = sum(hours.filter(({ hour }) => hour > lastSeen - DAY));
  const mean = (sum(hours) - lastDay) / Math.max(daysBefore, 1);
  return Math.min(Math.max((lastDay + 1) / (mean + 1), 0.5), 2);
}
