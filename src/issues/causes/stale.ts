import { changeFacts, showing } from '../../store/stale.ts';
import type { Db } from '../../store/store.ts';
import type { Filed } from '../record/occurrence.ts';

/** A cause may arrive after its echo. Call this before the events are stored, since their own issues are stale already. */
export async function markPossibleEchoes(trx: Db, filed: Filed[]): Promise<void> {
  const traceIds = new Set<string>();
  let since = Infinity;
  for (const { event, tallies } of filed) {
    if (!event.trace || !tallies.profile.columns.on_server) continue;
    traceIds.add(event.trace.traceId);
    since = Math.min(since, event.at);
  }
  await changeFacts(trx, showing.laterErrors([...traceIds], since), async () => {});
}
