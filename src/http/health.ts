import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { SECOND } from '../time.ts';
import type { Routes } from './services.ts';

const PROBE_TIMEOUT = 2 * SECOND;

export const healthRoutes: Routes = (app, { store, worker, isStarting }) => {
  const open = (summary: string) => ({ schema: { tags: ['operations'], summary, security: [] } });
  let probe: Promise<boolean> | undefined;

  /** A full or read-only database still answers reads, so the probe writes. Callers share one, as anyone may ask. */
  function databaseTakesWrites(): Promise<boolean> {
    probe ??= store.db
      .updateTable('heartbeat')
      .set({ beats: sql`beats + 1` })
      .execute()
      .then(
        () => true,
        () => false,
      )
      .finally(() => {
        probe = undefined;
      });
    return Promise.race([probe, sleep(PROBE_TIMEOUT, false, { ref: false })]);
  }

  app.get('/healthz', open('The process is alive'), () => ({ status: 'ok' }));

  app.get('/readyz', open('The relay can store and process events'), async (_, reply) => {
    // The probe's one row may still fit on a disk that has no room for an envelope.
    // A refusal lapses, since a relay that is not ready gets no envelope that could show its recovery.
    const refusing = Date.now() - (store.refusedAt() ?? 0) < store.timings.unready;
    const checks = { database: !refusing && (await databaseTakesWrites()), worker: worker.isRunning() };
    const ready = checks.database && checks.worker && !isStarting();
    return reply.code(ready ? 200 : 503).send({ status: ready ? 'ok' : 'unavailable', checks });
  });
};
