// Recording is three steps in one transaction, which must hold the project's lock: count, keep and announce.
import { count } from '../../store/counters.ts';
import type { Db } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import { announce } from './announce.ts';
import { type Counted, countEvents } from './count.ts';
import { keepEvents } from './keep.ts';
import type { Occurrence } from './occurrence.ts';

/** Records events that SDKs sent. */
export async function recordEvents(trx: Db, projectId: number, occurrences: Occurrence[]): Promise<void> {
  const { filed, touched } = await recordQuietly(trx, projectId, occurrences);
  await announce(trx, touched);
  await count(trx, projectId, [
    ['dropped:duplicate', occurrences.length - filed.length],
    ['quarantined', touched.filter(({ issue, pinned }) => pinned && !issue.pin_clean).length],
  ]);
}

/** Counts and keeps events, and tells nobody. `from` is the issue that regrouped events are leaving. */
export async function recordQuietly(
  trx: Db,
  projectId: number,
  occurrences: Occurrence[],
  from?: Row<'issues'>,
): Promise<Counted> {
  const counted = await countEvents(trx, projectId, occurrences, from);
  await keepEvents(trx, projectId, counted);
  return counted;
}
