// The table of operations, as routes.
import type { FastifySchema } from 'fastify';
import { z } from 'zod';
import { withoutBlanks } from '../../api/arguments.ts';
import { OPERATIONS } from '../../api/index.ts';
import { ignoredArguments, type Operation, pathArguments } from '../../api/operation.ts';
import { readJsonObject } from '../../envelope/index.ts';
import { renderMetrics } from '../metrics.ts';
import { Problem } from '../problem.ts';
import { digest } from '../store/blob.ts';
import { requireToken } from './access.ts';
import { createCall } from './call.ts';
import type { Routes } from './services.ts';

const revealing = z.object({
  reveal: z.stringbool().optional().describe('Show quarantined text. Needs the admin scope.'),
});

export const restRoutes: Routes = (app, services) => {
  requireToken(app, services);
  // An operation checks its own input, so the routes' schemas only describe them.
  app.setValidatorCompiler(() => () => true);

  // `curl -d` calls its body a form, and every body here is JSON.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (_: unknown, body: Buffer) => {
    const value = body.length === 0 ? {} : readJsonObject(body);
    if (!value) throw new Problem('bad_request', 'The body is not valid JSON, or not an object.');
    return value;
  });

  for (const operation of OPERATIONS) {
    const { name, method, path: url, scope, answer, creates, reveals, cacheable } = operation;
    app.route<{ Params: Record<string, string> }>({
      method,
      url,
      config: { scope },
      schema: describe(operation),
      async handler({ grant, params, query, body, headers }, reply) {
        const input = { ...((method === 'GET' ? query : body) as Record<string, unknown>) };
        for (const [parameter, argument] of pathArguments(operation)) input[argument] = params[parameter];
        const reveal = reveals && revealing.parse(withoutBlanks(query)).reveal;
        const ignored = ignoredArguments(operation, reveals ? { ...input, reveal: null } : input);
        if (ignored.length > 0) reply.header('essence-ignored', ignored.join(', '));

        const sent = await createCall(services, grant, reveal)(name, input);
        if (!answer) return reply.code(204).send();
        if (cacheable) {
          const etag = `"${digest(sent)}"`;
          reply.headers({ etag, 'cache-control': reveal ? 'no-store' : 'private, no-cache' });
          if (headers['if-none-match']?.includes(etag)) return reply.code(304).send();
        }
        // Every JSON answer is an object, and no text form starts like one.
        const type = sent.startsWith('{') ? 'application/json' : 'text/plain';
        return reply
          .code(creates ? 201 : 200)
          .type(`${type}; charset=utf-8`)
          .send(sent);
      },
    });
  }

  app.get(
    '/metrics',
    { config: { scope: 'read' }, schema: { tags: ['operations'], summary: 'Prometheus text' } },
    async ({ grant }, reply) =>
      reply
        .type('text/plain; version=0.0.4; charset=utf-8')
        .send(await renderMetrics(services.store.db, services.metrics, grant.within)),
  );
};

function describe(operation: Operation): FastifySchema {
  const { name, summary, method, path, input, answer, creates, reveals, cacheable } = operation;
  const inPath = pathArguments(operation);
  const rest = input.omit<Record<string, true>>(
    Object.fromEntries(inPath.map(([, argument]) => [argument, true])) as never,
  );
  return {
    operationId: name,
    summary,
    tags: path.split('/').slice(2, 3),
    params: z.object(
      Object.fromEntries(inPath.map(([parameter, argument]) => [parameter, input.shape[argument]])),
    ),
    ...(method === 'GET' && { querystring: rest.extend(reveals ? revealing.shape : {}) }),
    ...(method !== 'GET' && Object.keys(rest.shape).length > 0 && { body: rest }),
    response: {
      [answer ? (creates ? 201 : 200) : 204]: answer ?? z.undefined(),
      ...(cacheable && { 304: z.undefined() }),
    },
  };
}
