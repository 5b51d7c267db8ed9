import { z } from 'zod';
import { listParked, parkedEnvelope, retryParked } from '../../ingest/inbox.ts';
import { renderMetrics } from '../../metrics.ts';
import { readStats, statsSchema } from '../../stats.ts';
import type { Routes } from '../services.ts';

const tags = ['operations'];
const read = { scope: 'read' } as const;

export const operationRoutes: Routes = (app, { store: { db }, metrics, worker }) => {
  app.get(
    '/v1/stats',
    { config: read, schema: { tags, summary: 'Queues and totals', response: { 200: statsSchema } } },
    ({ grant }) => readStats(db, grant.projectId),
  );

  app.get(
    '/metrics',
    { config: read, schema: { tags, summary: 'Prometheus text' } },
    async ({ grant }, reply) =>
      reply
        .type('text/plain; version=0.0.4; charset=utf-8')
        .send(await renderMetrics(db, metrics, grant.projectId)),
  );

  app.get(
    '/v1/parked',
    {
      schema: {
        tags,
        summary: 'List envelopes that kept failing',
        response: { 200: z.object({ parked: z.array(parkedEnvelope) }) },
      },
    },
    async ({ grant }) => ({ parked: await listParked(db, grant.projectId) }),
  );

  app.post(
    '/v1/parked/retry',
    {
      schema: {
        tags,
        summary: 'Try one parked envelope again, or all of them',
        body: z.strictObject({ id: z.int().optional() }),
        response: { 200: z.object({ retried: z.int() }) },
      },
    },
    async ({ grant, body }) => {
      const retried = await retryParked(db, body.id, grant.projectId);
      worker.wake();
      return { retried };
    },
  );
};
