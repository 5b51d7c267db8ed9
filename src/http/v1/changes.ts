import { z } from 'zod';
import { moment, parseMoment, withoutBlanks } from '../../../api/arguments.ts';
import { CHANGE_KINDS } from '../../../essence/index.ts';
import { storable } from '../../event/loose.ts';
import { slugInput } from '../../projects/input.ts';
import { getProject } from '../../projects/projects.ts';
import { postChange } from '../../releases/changes.ts';
import { iso } from '../../time.ts';
import type { Routes } from '../services.ts';

const words = (length: number) => z.string().trim().min(1).max(length).overwrite(storable);

const body = z.object({
  project: slugInput,
  kind: z.enum(CHANGE_KINDS),
  summary: words(1000),
  at: moment.optional().describe('When it took effect. Now, by default.'),
  reference: words(200).optional().describe('A URL, ticket or flag key.'),
});

const response = { 201: z.object({ id: z.int(), at: z.iso.datetime() }) };

export const changeRoutes: Routes = (app, { store, worker }) => {
  app.post(
    '/v1/changes',
    {
      config: { scope: 'upload' },
      schema: {
        tags: ['changes'],
        summary: 'Record a flag flip, config change or migration',
        body: z.preprocess(withoutBlanks, body),
        response,
      },
    },
    async ({ grant, body: { project, kind, summary, at, reference = null } }, reply) => {
      const { id: projectId } = await getProject(store.db, project, grant.projectId);
      const when = at === undefined ? Date.now() : parseMoment(at, Date.now());
      const id = await postChange(store, projectId, { kind, summary, at: when, reference });
      worker.wake();
      return reply.code(201).send({ id, at: iso(when) });
    },
  );
};
