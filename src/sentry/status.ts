import type { Status } from '../../essence/index.ts';
import type { SentryStatus } from '../store/sentry-tables.ts';

export function sentryStatusOf(status: Status): SentryStatus {
  return status === 'RESOLVED' ? 'resolved' : status === 'IGNORED' ? 'ignored' : 'unresolved';
}
