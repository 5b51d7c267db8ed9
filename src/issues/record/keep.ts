import { changeFacts, showing } from '../../store/stale.ts';
import { type Db, inChunks } from '../../store/store.ts';
import { markPossibleEchoes } from '../causes/stale.ts';
import { keepStacks, wholeOf } from '../stored-events.ts';
import type { Counted } from './count.ts';
import type { Filed } from './occurrence.ts';

/** Stores the events, and a copy of each that became its issue's pinned event. */
export async function keepEvents(trx: Db, projectId: number, { filed, touched }: Counted): Promise<void> {
  const events = filed.map(({ issueId, event, receivedAt, packed, tallies }) => ({
    project_id: projectId,
    event_id: event.id,
    issue_id: issueId,
    at: event.at,
    received_at: receivedAt,
    data: packed.data,
    stack: packed.stack ?? null,
    ...tallies.profile.columns,
  }));
  await markPossibleEchoes(trx, filed);
  await keepStacks(
    trx,
    projectId,
    filed.map(({ packed }) => packed),
  );
  await inChunks(events, (chunk) => trx.insertInto('events').values(chunk).execute());
  await keepWaits(trx, projectId, filed);

  const pins = touched.flatMap(({ issue, pinned }) =>
    pinned ? { issue_id: issue.id, indexed: 0 as const, data: wholeOf(pinned.packed) } : [],
  );
  await changeFacts(trx, showing.issues(pins.map(({ issue_id }) => issue_id)), (facts) =>
    inChunks(pins, (chunk) =>
      facts
        .insertInto('pins')
        .values(chunk)
        .onConflict((row) =>
          row.column('issue_id').doUpdateSet(({ ref }) => ({ indexed: 0, data: ref('excluded.data') })),
        )
        .execute(),
    ),
  );
}

/** Notes which uploads each issue waits for. */
export async function keepWaits(trx: Db, projectId: number, filed: Filed[]): Promise<void> {
  const rows = new Map<string, { project_id: number; awaited: string; issue_id: number }>();
  for (const { issueId, awaited: keys } of filed) {
    for (const awaited of keys)
      rows.set(`${issueId} ${awaited}`, { project_id: projectId, awaited, issue_id: issueId });
  }
  await inChunks([...rows.values()], (chunk) =>
    trx
      .insertInto('issue_waits')
      .values(chunk)
      .onConflict((row) => row.doNothing())
      .execute(),
  );
}
