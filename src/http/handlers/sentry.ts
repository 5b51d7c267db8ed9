import { command } from '../../command.ts';
import { testReceivers } from '../../forward/alerts.ts';
import { enqueue } from '../../jobs/queue.ts';
import { Problem } from '../../problem.ts';
import { getProject } from '../../projects/projects.ts';
import { readImport } from '../../sentry/import.ts';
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

  async import_sentry({ slug }, { store, grant }) {
    const { id, sentry, slug: name } = await getProject(store.db, slug, grant.within);
    if (!sentry)
      throw new Problem(
        'conflict',
        `${name} has no Sentry token. Give it one with \`${command(`sentry connect ${name}`)}\`.`,
      );
    await store.write([id], async (trx) => {
      if (!(await readImport(trx, id)).running) await enqueue(trx, 'sentry-import', id);
    });
    return readImport(store.db, id);
  },

  read_sentry_import: async ({ slug }, { store, grant }) =>
    readImport(store.db, (await getProject(store.db, slug, grant.within)).id),
} satisfies Handlers;
