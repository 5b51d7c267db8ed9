import type { FastifyReply, FastifyRequest } from 'fastify';
import { readJson } from '../../../envelope/index.ts';
import { Problem } from '../../problem.ts';
import { MiB } from '../../settings.ts';
import { requireToken } from '../access.ts';
import { faultOf } from '../errors.ts';
import type { Routes } from '../services.ts';
import { artifactRoutes } from './artifacts.ts';
import { debugFileRoutes } from './debug-files.ts';
import { listingRoutes } from './listings.ts';
import { organizationRoutes } from './organization.ts';
import { releaseRoutes } from './releases.ts';

/** A release's commits come in one request, each with every path that it touched. */
const MAX_JSON_BYTES = 20 * MiB;

/** The routes that `sentry-cli` and the bundler plugins call. They answer as Sentry does, errors included. */
export const uploadRoutes: Routes = (app, services) => {
  requireToken(app, services);
  app.addHook('onRoute', (route) => {
    route.config = { scope: 'upload', ...route.config };
    route.schema = { ...route.schema, hide: true };
  });
  app.setErrorHandler((error, _, reply) => {
    const { status, message } = faultOf(error, services);
    return reply.code(status).send({ detail: message });
  });

  app.removeAllContentTypeParsers();
  app.addContentTypeParser(
    '*',
    { parseAs: 'buffer', bodyLimit: MAX_JSON_BYTES },
    async (_: unknown, body: Buffer) => {
      const value = body.length === 0 ? {} : readJson(body);
      if (value === undefined) throw new Problem('bad_request', 'The body is not valid JSON.');
      return value;
    },
  );

  for (const routes of [organizationRoutes, releaseRoutes, listingRoutes, artifactRoutes, debugFileRoutes])
    routes(app, services);

  // A catch-all for POST would take envelopes from a DSN whose id is 0, and the pages have their own for GET.
  app.get('/api/0/*', { config: { scope: 'any' } }, notSupported);
  const anyToken: object = { config: { scope: 'any' } };
  app.register(async (rest) => void rest.setNotFoundHandler(anyToken, notSupported), { prefix: '/api/0' });
};

/** Not 404, which clients read as "no such release" or as an empty list. */
function notSupported(_: FastifyRequest, reply: FastifyReply): FastifyReply {
  return reply
    .code(501)
    .send({ detail: 'This is not supported by essence-relay. Send it to Sentry itself.' });
}
