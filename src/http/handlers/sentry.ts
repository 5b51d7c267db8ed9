import { testReceivers } from '../../forward/alerts.ts';
import { getProject } from '../../projects/projects.ts';
import type { Handlers } from './handler.ts';

export const sentryHandlers = {
  async test_alerts({ slug }, { store, grant, publicUrl }) {
    const results = await testReceivers(store, await getProject(store.db, slug, grant.within), publicUrl());
    return {
      results: results.map(({ kind, url, verdict }) => ({
        kind,
        host: new URL(url).host,
        delivered: verdict.is === 'delivered',
        error: verdict.is === 'delivered' ? null : verdict.why,
      })),
    };
  },
} satisfies Handlers;
