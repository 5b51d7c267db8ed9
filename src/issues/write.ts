// Changes to one issue's row. `trx` must hold the project's lock.

import type { UpdateObject } from 'kysely';
import { changeFacts, showing } from '../store/stale.ts';
import type { Db } from '../store/store.ts';
import type { WritableTables } from '../store/tables.ts';
import type { Occurrence } from './record/occurrence.ts';
import type { Pin } from './record/pin.ts';
import { wholeOf } from './stored-events.ts';

export async function updateIssue(
  trx: Db,
  id: number,
  fields: UpdateObject<WritableTables, 'issues'>,
): Promise<void> {
  const shownElsewhere = 'status' in fields || 'pr' in fields;
  await changeFacts(trx, (shownElsewhere ? showing.headlines : showing.issues)([id]), (facts) =>
    facts.updateTable('issues').set(fields).where('id', '=', id).execute(),
  );
}

export async function movePin(trx: Db, id: number, pin: Pin, { packed }: Occurrence): Promise<void> {
  await updateIssue(trx, id, pin);
  await changeFacts(trx, showing.issues([id]), (facts) =>
    facts
      .updateTable('pins')
      .set({ indexed: 0, data: wholeOf(packed) })
      .where('issue_id', '=', id)
      .execute(),
  );
}

export async function removeIssue(trx: Db, id: number): Promise<void> {
  await changeFacts(trx, showing.headlines([id]), (facts) =>
    facts.deleteFrom('issues').where('id', '=', id).execute(),
  );
}
