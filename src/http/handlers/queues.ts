import { listParked, retryParked } from '../../ingest/inbox.ts';
import { readStats } from '../../stats.ts';
import type { Handlers } from './handler.ts';

export const queueHandlers = {
  read_stats: (_, { store, grant }) => readStats(store.db, grant.within),

  list_parked: async (_, { store, grant }) => ({ parked: await listParked(store.db, grant.within) }),

  async retry_parked({ id }, { store, grant, worker }) {
    const retried = await retryParked(store.db, id, grant.within);
    worker.wake();
    return { retried };
  },
} satisfies Handlers;
