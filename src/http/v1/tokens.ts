import { z } from 'zod';
import { storable } from '../../event/loose.ts';
import { slugInput } from '../../projects/input.ts';
import { getProject } from '../../projects/projects.ts';
import { createToken, listTokens, revokeToken, SCOPES, tokenSummary } from '../../projects/tokens.ts';
import type { Routes } from '../services.ts';

const tags = ['tokens'];
const scopes = z
  .array(z.enum(SCOPES, `must be one of ${SCOPES.join(', ')}`))
  .min(1, 'must name at least one scope');

export const tokenRoutes: Routes = (app, { store: { db } }) => {
  app.get(
    '/v1/me',
    {
      config: { scope: 'any' },
      schema: { tags, summary: 'What the calling token may do', response: { 200: z.object({ scopes }) } },
    },
    ({ grant }) => ({ scopes: grant.scopes }),
  );

  app.get(
    '/v1/tokens',
    {
      schema: {
        tags,
        summary: 'List tokens',
        response: { 200: z.object({ tokens: z.array(tokenSummary) }) },
      },
    },
    async ({ grant }) => ({ tokens: await listTokens(db, grant.projectId) }),
  );

  app.post(
    '/v1/tokens',
    {
      schema: {
        tags,
        summary: 'Create a token. It is shown only this once.',
        body: z.strictObject({
          scopes,
          project: slugInput.nullish(),
          name: z.string().max(100).overwrite(storable).nullish(),
        }),
        response: { 201: z.object({ id: z.int(), token: z.string() }) },
      },
    },
    async ({ grant, body }, reply) => {
      // A token that is bound to a project makes only tokens that are bound to it too.
      const projectId = body.project
        ? (await getProject(db, body.project, grant.projectId)).id
        : grant.projectId;
      return reply
        .code(201)
        .send(await createToken(db, { scopes: body.scopes, projectId }, body.name ?? null));
    },
  );

  app.delete(
    '/v1/tokens/:id',
    {
      schema: {
        tags,
        summary: 'Revoke a token',
        params: z.object({ id: z.coerce.number("must be a token's number").int() }),
      },
    },
    async ({ grant, params }, reply) => {
      await revokeToken(db, params.id, grant.projectId);
      return reply.code(204).send();
    },
  );
};
