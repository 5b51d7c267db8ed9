import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import {
  essenceArguments,
  listArguments,
  pageArguments,
  tracePageArguments,
  updateArguments,
  withoutBlanks,
} from '../../../api/arguments.ts';
import { essenceSchema, HYDRATION_PARTS, pageSchema } from '../../../essence/index.ts';
import { getIssue } from '../../issues/ids.ts';
import { issueDetail, readDetail } from '../../issues/read/issue.ts';
import { issuePage } from '../../issues/read/list.ts';
import { deleteIssue } from '../../issues/triage.ts';
import { digest } from '../../store/blob.ts';
import { createReader } from '../reader.ts';
import type { Routes } from '../services.ts';

const params = z.object({ id: z.string().describe('An issueId or a shortId, in any letter case.') });
const revealing = {
  reveal: z.stringbool().optional().describe('Show quarantined text. Needs the admin scope.'),
};
const tags = ['issues'];
const read = { scope: 'read' } as const;

/** Sends the reader's own bytes, which are the ones that were priced. */
function verbatim(reply: FastifyReply, body: string, type = 'application/json'): never {
  return reply.type(`${type}; charset=utf-8`).send(body) as never;
}

export const issueRoutes: Routes = (app, services) => {
  const { db } = services.store;

  app.get(
    '/v1/issues',
    {
      config: read,
      schema: {
        tags,
        summary: 'List and search issues',
        querystring: listArguments,
        response: { 200: issuePage },
      },
    },
    async ({ grant, query }, reply) => verbatim(reply, await createReader(services, grant).listIssues(query)),
  );

  app.get(
    '/v1/issues/:id',
    { config: read, schema: { tags, summary: 'Read an issue', params, response: { 200: issueDetail } } },
    async ({ grant, params }) => readDetail(db, await getIssue(db, params.id, grant.projectId)),
  );

  app.patch(
    '/v1/issues/:id',
    {
      config: { scope: 'triage' },
      schema: {
        tags,
        summary: 'Resolve, ignore or reopen an issue',
        params,
        body: z.preprocess(withoutBlanks, updateArguments),
        response: { 200: issueDetail.partial() },
      },
    },
    async ({ grant, params, body }, reply) =>
      verbatim(reply, await createReader(services, grant).updateIssue(params.id, body)),
  );

  app.delete(
    '/v1/issues/:id',
    { schema: { tags, summary: 'Delete an issue and its events', params } },
    async ({ grant, params }, reply) => {
      await deleteIssue(services.store, await getIssue(db, params.id, grant.projectId));
      return reply.code(204).send();
    },
  );

  app.get(
    '/v1/issues/:id/essence',
    {
      config: read,
      schema: {
        tags,
        summary: "Read an issue's essence",
        params,
        querystring: essenceArguments.extend(revealing),
        response: { 200: essenceSchema, 304: z.undefined() },
      },
    },
    async ({ grant, params, query, headers }, reply) => {
      const essence = await createReader(services, grant, query.reveal).essence(params.id, query);
      const etag = `"${digest(essence)}"`;
      reply.headers({ etag, 'cache-control': query.reveal ? 'no-store' : 'private, no-cache' });
      if (headers['if-none-match']?.includes(etag)) return reply.code(304).send();
      return verbatim(reply, essence, query.format === 'text' ? 'text/plain' : 'application/json');
    },
  );

  for (const part of HYDRATION_PARTS) {
    const querystring = (part === 'trace' || part === 'logs' ? tracePageArguments : pageArguments).extend(
      revealing,
    );
    app.get(
      `/v1/issues/:id/${part}`,
      {
        config: read,
        schema: {
          tags,
          summary: `The same page as hydrate_${part}`,
          params,
          querystring,
          response: { 200: pageSchema },
        },
      },
      async ({ grant, params, query }, reply) =>
        verbatim(reply, await createReader(services, grant, query.reveal).hydrate(params.id, part, query)),
    );
  }
};
