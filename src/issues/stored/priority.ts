// What to fix first. docs/issues.md gives the formula.

import type { Level, Status } from '../../../essence/model/terms.ts';
import { DAY } from '../../time.ts';
import type { IssueRow } from './ids.ts';

const STATUS_FACTOR: Partial<Record<Status, number>> = { NEW: 2, ESCALATING: 2, REGRESSED: 3 };
const LEVEL_FACTOR: Partial<Record<Level, number>> = { warning: 0.5, info: 0.25, debug: 0.25 };

/** An issue with one of these comes after all without it. The highest weighs most. */
export const DEMOTIONS = { unmatchedStack: 1, echo: 2, noise: 4 };
const ALL_DEMOTIONS = 7;

/** One doubling of an issue's weight. */
export const DOUBLING = 1000;
/** More points than any weight and date can give. */
const TIER = 1e9;

/**
 * A weight halves with each day of silence. Adding a doubling for each day up to the last event gives the same order,
 * and a number that need not be computed again as time passes.
 */
export function priorityOf({
  users,
  events,
  trend,
  status,
  new_in_latest,
  level,
  demotions,
  last_seen,
}: IssueRow): number {
  const weight =
    (users || Math.sqrt(Math.max(events, 1))) *
    (trend / 100) *
    (STATUS_FACTOR[status] ?? 1) *
    (LEVEL_FACTOR[level] ?? 1);
  return (
    (ALL_DEMOTIONS - demotions) * TIER +
    Math.round(DOUBLING * (Math.log2(weight) + last_seen / DAY)) +
    new_in_latest * DOUBLING
  );
}
