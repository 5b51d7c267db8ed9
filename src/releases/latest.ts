import { changeFacts, showing } from '../store/stale.ts';
import type { Db } from '../store/store.ts';
import { latestRelease, readTimeline } from './timeline.ts';

/** An essence says whether its issue is new in the latest release. Call this when that may have become another one. */
export async function checkLatestRelease(trx: Db, projectId: number): Promise<void> {
  const latest = latestRelease(await readTimeline(trx, projectId));
  await changeFacts(trx, showing.otherLatest(projectId, latest ?? ''), async () => {});
}
