import type { FastifyRequest } from 'fastify';
import { unquote } from '../../api/pasted.ts';
import { AGENT_HEADER, allows, type Scope } from '../../api/scopes.ts';
import { Problem } from '../problem.ts';
import { type Grant, heldByAgent, requireScope } from '../projects/tokens.ts';
import type { App, Services } from './services.ts';

declare module 'fastify' {
  interface FastifyRequest {
    grant: Grant;
  }
  interface FastifyContextConfig {
    /** What the route needs of a token. One that does not say needs `admin`. */
    scope?: Scope | 'any';
  }
}

export interface Access extends Pick<Services, 'authenticate'> {
  /** What a refusal's header adds, to tell a client where it gets a token. */
  challenge?(request: FastifyRequest): string;
}

/** Makes every route of `app` need a bearer token, checked before the body is read. */
export function requireToken(app: App, { authenticate, challenge }: Access): void {
  app.addHook('onRequest', async (request, reply) => {
    const token = /^bearer\s+(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const grant = token ? await authenticate(unquote(token)) : undefined;
    if (!grant) {
      const parameters = [token && 'error="invalid_token"', challenge?.(request)].filter(Boolean);
      reply.header('www-authenticate', `Bearer ${parameters.join(', ')}`.trim());
      const fault = token
        ? 'This token is unknown or revoked, and a DSN key can only send'
        : 'Send a token as "Authorization: Bearer TOKEN"';
      throw new Problem(
        'unauthorized',
        `${fault}. The relay's admin makes one with its "token create" command.`,
      );
    }
    request.grant = narrowed(grant, request.headers[AGENT_HEADER]);
    requireScope(request.grant, request.routeOptions.config.scope ?? 'admin');
  });
}

function narrowed(grant: Grant, agent: string | string[] | undefined): Grant {
  if (agent === undefined) return grant;
  if (agent !== 'read-only') return heldByAgent(grant);
  return heldByAgent({ ...grant, labelled: false, scopes: allows(grant, 'read') ? ['read'] : [] });
}

/** For what reaches beyond one project. */
export function requireUnbound({ within }: Grant, action: string): void {
  if (within !== null)
    throw new Problem('forbidden', `To ${action}, use a token that is not bound to a project.`);
}
