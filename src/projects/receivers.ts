// Each receiver of a project's alerts has a lane of the outbox, which is named for its address.

import { createHash } from 'node:crypto';
import type { Alert } from '../../api/projects.ts';
import type { Db } from '../store/store.ts';

export function laneOf({ kind, url }: Alert): string {
  return `${kind}:${createHash('sha256').update(url).digest('hex').slice(0, 16)}`;
}

/** A receiver that comes as one of its kind goes is taken to be its corrected address, and gets what waited for that. */
export async function passOnAlerts(
  trx: Db,
  projectId: number,
  before: Alert[],
  after: Alert[],
): Promise<void> {
  const notIn = (others: Alert[]) => (alert: Alert) =>
    !others.some((other) => laneOf(other) === laneOf(alert));
  const added = after.filter(notIn(before));
  for (const gone of before.filter(notIn(after))) {
    // What waits was written for one view.
    const index = added.findIndex(({ kind, labelled }) => kind === gone.kind && (labelled || !gone.labelled));
    for (const heir of index < 0 ? [] : added.splice(index, 1))
      await trx
        .updateTable('outbox')
        .set({ lane: laneOf(heir), due_at: Date.now(), lease: null, attempts: 0, error: null })
        .where((row) => row.and({ project_id: projectId, kind: 'webhook', lane: laneOf(gone) }))
        .execute();
  }
}
