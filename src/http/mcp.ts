import type { FastifyRequest } from 'fastify';
import type { Reader } from '../../mcp/reader.ts';
import { Problem } from '../problem.ts';
import { allows, requireScope } from '../projects/tokens.ts';
import { VERSION } from '../version.ts';
import { requireToken } from './access.ts';
import { faultOf } from './errors.ts';
import { createReader } from './reader.ts';
import type { Routes, Services } from './services.ts';

const route = { config: { scope: 'any' }, schema: { hide: true } } as const;

/** MCP over Streamable HTTP. It keeps no session, so any relay can take any request. */
export const mcpRoutes: Routes = (app, services) => {
  // The Host header cannot vouch for an origin, since a rebound DNS name controls both.
  app.addHook('onRequest', async ({ headers: { origin } }) => {
    if (origin === undefined || origin === new URL(services.publicUrl()).origin) return;
    throw new Problem(
      'forbidden',
      "/mcp takes no requests from another site's pages. Check --public-url if this is the relay's own.",
    );
  });
  requireToken(app, services);

  app.post('/mcp', route, async (request) => {
    if (!allows(request.grant, 'triage')) requireScope(request.grant, 'read');
    // Loaded on first use: it is a fifth of the time to start, and many relays never serve it.
    const [{ createMcpServer }, { WebStandardStreamableHTTPServerTransport: Transport }] = await Promise.all([
      import('../../mcp/server.ts'),
      import('@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js'),
    ]);
    const transport = new Transport({ enableJsonResponse: true });
    await createMcpServer(toolReader(request, services), VERSION).connect(transport);

    const headers = request.headers as Record<string, string>;
    return transport.handleRequest(new Request(`${services.publicUrl()}/mcp`, { method: 'POST', headers }), {
      parsedBody: request.body,
    });
  });

  app.route({
    ...route,
    method: ['GET', 'DELETE'],
    url: '/mcp',
    handler: (_, reply) =>
      reply
        .code(405)
        .header('allow', 'POST')
        .send({ error: { code: 'method_not_allowed', message: 'This server is stateless. Use POST.' } }),
  });
};

/** A reader whose failures say what REST would say, and nothing more. */
function toolReader({ grant }: FastifyRequest, services: Services): Reader {
  const reader = createReader(services, grant);
  const worded = (error: unknown): never => {
    throw new Error(faultOf(error, services).message);
  };
  return {
    mayTriage: reader.mayTriage,
    listIssues: (...input) => reader.listIssues(...input).catch(worded),
    essence: (...input) => reader.essence(...input).catch(worded),
    hydrate: (...input) => reader.hydrate(...input).catch(worded),
    updateIssue: (...input) => reader.updateIssue(...input).catch(worded),
  };
}
