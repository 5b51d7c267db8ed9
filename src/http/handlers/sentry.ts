import type { ImportProgress } from '../../../api/operations/import-sentry.ts';
import { command } from '../../command.ts';
import { testReceivers } from '../../forward/alerts.ts';
import { Problem } from '../../problem.ts';
import { getProject } from '../../projects/projects.ts';
import { readImport, saveImport } from '../../sentry/import.ts';
import type { Db } from '../../store/store.ts';
import type { Handlers } from './handler.ts';

const NOT_BEGUN = { running: false, imported: 0, known: 0, skipped: 0, total: null, doneIds: [] };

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
      if (!(await readImport(trx, id))?.running) await saveImport(trx, id, { ...NOT_BEGUN, running: true });
    });
    return progressOf(store.db, id);
  },

  read_sentry_import: async ({ slug }, { store, grant }) =>
    progressOf(store.db, (await getProject(store.db, slug, grant.within)).id),
} satisfies Handlers;

async function progressOf(db: Db, projectId: number): Promise<ImportProgress> {
  const { running, imported, known, skipped, total } = (await readImport(db, projectId)) ?? NOT_BEGUN;
  const row = await db
    .selectFrom('sentry_bridges')
    .select('troubles')
    .where('project_id', '=', projectId)
    .executeTakeFirst();
  const troubles = JSON.parse(row?.troubles ?? '{}') as Record<string, string>;
  return { running, imported, known, skipped, total, error: (running && troubles.import) || null };
}
