import { z } from 'zod';
import { format } from '../../api/arguments.ts';
import type { Call } from '../../api/index.ts';
import { allows } from '../../api/scopes.ts';
import { Problem } from '../problem.ts';
import { heldByAgent, requireScope } from '../projects/tokens.ts';
import { VERSION } from '../version.ts';
import { requireToken } from './access.ts';
import { createCall } from './call.ts';
import { faultOf } from './errors.ts';
import { mcpAccess } from './oauth.ts';
import type { Routes } from './services.ts';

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
  requireToken(app, mcpAccess(services));

  const schema = { ...route.schema, querystring: z.object({ format }) };
  app.post('/mcp', { ...route, schema }, async ({ grant, query, headers, body: parsedBody }) => {
    if (!allows(grant, 'triage')) requireScope(grant, 'read');
    // Loaded on first use: it is a fifth of the time to start, and many relays never serve it.
    const { answerRequest } = await import('../../mcp/http.ts');
    const call = createCall(services, heldByAgent(grant));
    const callForAgent: Call = (name, input) =>
      call(name, input).catch((error: unknown) => {
        throw new Error(faultOf(error, services).message);
      });
    const request = new Request(`${services.publicUrl()}/mcp`, {
      method: 'POST',
      headers: headers as Record<string, string>,
    });
    return answerRequest(request, parsedBody, callForAgent, query.format ?? 'json', VERSION);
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
