import { listParked, retryParked } from '../../ingest/inbox.ts';
import { listParkedIssues, retryParkedIssues } from '../../issues/parking.ts';
import { readStats } from '../../stats.ts';
import type { Handlers } from './handler.ts';

const WITHHELD = 'The strict view does not show errors.';

export const queueHandlers = {
  read_stats: (_, { store, grant }) => readStats(store.db, grant.within),

  async list_parked(_, { store, grant, view }) {
    // An error may quote what caused it.
    const shown = <T>(work: T): T => (view.name === 'strict' ? { ...work, error: WITHHELD } : work);
    const parked = (await listParked(store.db, grant.within)).map(shown);
    const issues = (await listParkedIssues(store.db, grant.within)).map(shown);
    return { parked, ...(issues.length > 0 && { issues }) };
  },

  async retry_parked({ id }, { store, grant, worker }) {
    const envelopes = await retryParked(store.db, id, grant.within);
    const issues = id === undefined ? await retryParkedIssues(store.db, grant.within) : 0;
    worker.wake();
    return { retried: envelopes + issues };
  },
} satisfies Handlers;
