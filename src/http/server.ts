import fastify, { type FastifyReply } from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { ZodType } from 'zod';
import { withoutBlanks } from '../../api/arguments.ts';
import { SECOND } from '../time.ts';
import { faultOf } from './errors.ts';
import { healthRoutes } from './health.ts';
import { mcpRoutes } from './mcp.ts';
import { oauthRoutes } from './oauth.ts';
import { describeRoutes } from './openapi.ts';
import { otlpRoutes } from './otlp.ts';
import { passThroughRoutes } from './pass-through.ts';
import { restRoutes } from './rest.ts';
import { sentryRoutes } from './sentry.ts';
import type { App, Routes, Services } from './services.ts';
import { uploadRoutes } from './uploads/index.ts';

/** What SDKs call. */
const INGEST_ROUTES = [sentryRoutes, otlpRoutes, passThroughRoutes];

export async function createServer(services: Services, pages: Routes): Promise<App> {
  const app = createApp(services, services.settings.publicUrl);
  await describeRoutes(app);
  return register(app, services, [
    ...INGEST_ROUTES,
    uploadRoutes,
    restRoutes,
    mcpRoutes,
    oauthRoutes,
    healthRoutes,
    pages,
  ]);
}

/** For `--ingest-port`. It takes no token, so it can face the internet alone. */
export function createIngestServer(services: Services): App {
  const { ingestUrl, publicUrl } = services.settings;
  return register(createApp(services, ingestUrl ?? publicUrl), services, [...INGEST_ROUTES, healthRoutes]);
}

function register(app: App, services: Services, groups: Routes[]): App {
  for (const routes of groups)
    app.register(async (scope) => routes(scope.withTypeProvider<ZodTypeProvider>(), services));
  return app;
}

/** Fastify's own logger stays off: a URL may hold a key. */
function createApp(services: Services, address: string | undefined): App {
  const prefix = new URL(address ?? 'http://relay').pathname.replace(/\/+$/, '');
  const app = fastify({
    rewriteUrl({ method = 'GET', url = '/' }) {
      const stripped = withoutPrefix(url, prefix);
      const isRoute = (path: string): boolean => this.findRoute({ method, url: path }) !== null;
      // The prefix may also be how a route of ours starts, as in /issues.
      return stripped !== url && !isRoute(stripped) && isRoute(url) ? url : stripped;
    },
    routerOptions: { ignoreTrailingSlash: true, ignoreDuplicateSlashes: true, maxParamLength: 1000 },
    requestTimeout: 120 * SECOND,
    // A request that arrives while we drain is served: an SDK would not send it again.
    return503OnClosing: false,
    frameworkErrors: (_, __, reply: FastifyReply) =>
      reply.code(400).send({
        error: { code: 'bad_request', message: 'The path is too long, or not valid percent-encoded text.' },
      }),
  }).withTypeProvider<ZodTypeProvider>();

  app.decorateRequest('grant');
  app.setValidatorCompiler<ZodType>(({ schema, httpPart }) => (input) => {
    const { data, error } = schema.safeParse(
      httpPart === 'querystring' ? withoutBlanks(input) : (input ?? {}),
    );
    return error ? { error } : { value: data };
  });
  // Response schemas type the handlers and describe the API. Checking them again at run time would only cost time.
  app.setSerializerCompiler(() => (body) => JSON.stringify(body));

  app.setErrorHandler((error, _, reply) => {
    const { status, code, message } = faultOf(error, services);
    return reply.code(status).send({ error: { code, message } });
  });
  app.setNotFoundHandler((_, reply) =>
    reply.code(404).send({
      error: { code: 'not_found', message: 'No such route. /openapi.json lists them.' },
      detail: 'No such route',
    }),
  );
  return app;
}

/** A proxy may or may not take the public URL's path off a request. */
function withoutPrefix(url: string, prefix: string): string {
  const rest = url.slice(prefix.length);
  if (prefix === '' || !url.startsWith(prefix) || !/^(?:[/?]|$)/.test(rest)) return url;
  return rest.startsWith('/') ? rest : `/${rest}`;
}
