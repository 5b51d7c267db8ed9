import { listParked } from '../../ingest/inbox.ts';
import { retryParked } from '../../jobs/lease.ts';
import { listParkedJobs } from '../../jobs/parked.ts';
import { readStats } from '../../stats.ts';
import type { Handlers } from './handler.ts';

const WITHHELD = 'The strict view does not show errors.';

export const queueHandlers = {
  read_stats: (_, { store, grant }) => readStats(store.db, grant.within),

  async list_parked(_, { store, grant, view }) {
    // An error may quote what caused it.
    const shown = <T>(work: T): T => (view.name === 'strict' ? { ...work, error: WITHHELD } : work);
    const parked = (await listParked(store.db, grant.within)).map(shown);
    const { issues, jobs } = await listParkedJobs(store.db, grant.within);
    return {
      parked,
      ...(issues.length > 0 && { issues: issues.map(shown) }),
      ...(jobs.length > 0 && { jobs: jobs.map(shown) }),
    };
  },

  async retry_parked({ id }, { store, grant, wake }) {
    const envelopes = await retryParked(store.db, 'inbox', grant.within, id);
    const jobs = id === undefined ? await retryParked(store.db, 'jobs', grant.within) : 0;
    wake();
    return { retried: envelopes + jobs };
  },
} satisfies Handlers;
