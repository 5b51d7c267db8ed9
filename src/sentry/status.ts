import { sql } from 'kysely';
import type { Status } from '../../essence/model/terms.ts';
import type { SentryStatus } from '../store/schema.ts';

export const OUR_STATUS = { unresolved: 'ONGOING', resolved: 'RESOLVED', ignored: 'IGNORED' } as const;

export function sentryStatusOf(status: Status): SentryStatus {
  return status === 'RESOLVED' ? 'resolved' : status === 'IGNORED' ? 'ignored' : 'unresolved';
}

/** `sentryStatusOf`, in a query over `issues`. */
export const AS_SENTRY_STATUS = sql<SentryStatus>`case issues.status
  when 'RESOLVED' then 'resolved' when 'IGNORED' then 'ignored' else 'unresolved' end`;

/** Nothing for an issue that Sentry is deleting, merging or processing again. */
export function readStatus(stated: string): SentryStatus | undefined {
  return (['unresolved', 'resolved', 'ignored'] as const).find((status) => status === stated);
}

/**
 * The status of an issue that shares its events with several on the other side. It is closed only when all are, and
 * ignored only when all are, since a resolved issue can still come back.
 */
export function leastClosed(statuses: SentryStatus[]): SentryStatus {
  return statuses.includes('unresolved')
    ? 'unresolved'
    : statuses.includes('resolved')
      ? 'resolved'
      : 'ignored';
}
