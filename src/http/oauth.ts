// The routes by which an MCP client gets access. The consent page is one of the web page's.

import formbody from '@fastify/formbody';
import type { FastifyRequest } from 'fastify';
import { ZodError, z } from 'zod';
import type { Access } from './access.ts';
import { faultOf } from './errors.ts';
import type { App, Routes, Services } from './services.ts';

/** Each is loaded on first use: many relays never see a client that needs them. */
const metadata = () => import('../oauth/metadata.ts');
const server = () => import('../oauth/server.ts');

const route = { schema: { hide: true }, bodyLimit: 16 * 1024 };
const form = z.record(z.string(), z.string('must be given once'));

const RESOURCE_METADATA = '/.well-known/oauth-protected-resource';

/** The one query that the address of /mcp takes. */
function formatQuery({ query }: FastifyRequest): string {
  const { format } = query as { format?: unknown };
  return format === 'text' || format === 'json' ? `?format=${format}` : '';
}

/** How /mcp checks a token where there is OAuth. Its access tokens work on no other route. */
export function mcpAccess(services: Services): Access {
  const { publicUrl } = services.settings;
  if (!publicUrl) return services;
  return {
    authenticate: async (token) =>
      token.startsWith('esr_access_')
        ? (await import('../oauth/grants.ts')).findAccess(services, token)
        : services.authenticate(token),
    challenge: (request) =>
      `resource_metadata="${publicUrl}${RESOURCE_METADATA}/mcp${formatQuery(request)}", scope="read triage"`,
  };
}

/** A grant is bound to the relay's address, so there is OAuth only where that was stated. */
export const oauthRoutes: Routes = async (app, services) => {
  const { publicUrl } = services.settings;
  if (!publicUrl) return refuseRegistration(app);

  await app.register(formbody, { bodyLimit: route.bodyLimit });
  app.addHook('onRequest', async (_, reply) => void reply.header('cache-control', 'no-store'));
  app.setErrorHandler(async (error, request, reply) => {
    const refusal = (await server()).refusalOf(error);
    const { status, message } = refusal ?? faultOf(error, services);
    const code = refusal?.code ?? (status < 500 ? errorCodeOf(request, error) : 'server_error');
    return reply.code(status).send({ error: code, error_description: message });
  });
  serveMetadata(app, publicUrl);

  app.post('/register', route, async ({ body }, reply) =>
    reply.code(201).send((await import('../oauth/clients.ts')).registerClient(body)),
  );
  app.post('/oauth/token', route, async ({ headers, body }) =>
    (await server()).issueTokens(services, publicUrl, headers as Record<string, string>, form.parse(body)),
  );
  app.post('/oauth/revoke', route, async ({ body }) => {
    await (await server()).revoke(services, z.object({ token: z.string() }).parse(body).token);
    return {};
  });
  app.get('/oauth/keys', route, async () => ({ keys: [] }));
};

function errorCodeOf({ routeOptions }: FastifyRequest, error: unknown): string {
  if (routeOptions.url !== '/register') return 'invalid_request';
  const aboutRedirect = error instanceof ZodError && error.issues[0]?.path[0] === 'redirect_uris';
  return aboutRedirect ? 'invalid_redirect_uri' : 'invalid_client_metadata';
}

/** Clients look for a document under the public URL, and also at the host's root with that URL's path behind its name. */
function serveMetadata(app: App, publicUrl: string): void {
  const path = new URL(publicUrl).pathname.replace(/\/$/, '').replaceAll(':', '::');
  const serve = (name: string, suffixes: string[], answer: (request: FastifyRequest) => Promise<object>) => {
    for (const suffix of new Set(['', ...suffixes])) app.get(name + suffix, route, answer);
  };
  serve(RESOURCE_METADATA, ['/mcp', `${path}/mcp`], async (request) =>
    (await metadata()).resourceMetadata(publicUrl, formatQuery(request)),
  );
  serve('/.well-known/oauth-authorization-server', [path], async () =>
    (await metadata()).serverMetadata(publicUrl),
  );
  serve('/.well-known/openid-configuration', [path], async () =>
    (await metadata()).openIdMetadata(publicUrl),
  );
}

/**
 * After a 401, a client that knows OAuth tries to register itself here, and shows its user only how that went. So the
 * refusal is in OAuth's own form, and names the token as the cause.
 */
function refuseRegistration(app: App): void {
  app.post('/register', route, (_, reply) =>
    reply.code(400).send({
      error: 'invalid_client_metadata',
      error_description:
        'The bearer token is missing, unknown or revoked, and this relay has no OAuth, since it runs without --public-url. Send a token as "Authorization: Bearer TOKEN". The admin of the relay can make one.',
    }),
  );
}
