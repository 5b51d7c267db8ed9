import cookie from '@fastify/cookie';
import formbody from '@fastify/formbody';
import type { Scope } from '../../api/tokens.ts';
import type { Routes } from '../http/services.ts';
import { Problem } from '../problem.ts';
import { requireScope } from '../projects/tokens.ts';
import { sendAsset } from './assets.ts';
import { protect } from './protection.ts';
import { readSession } from './session.ts';
import { redirect, type Visit } from './visit.ts';

export { signInLink } from './sign-in-link.ts';

/** Loaded on first use: many relays never serve a page. */
const pages = () => import('./pages/index.ts');
type Page = Exclude<keyof Awaited<ReturnType<typeof pages>>, 'showFault'>;

const ROUTES: [method: 'GET' | 'POST', url: string, needs: Scope | null, page: Page][] = [
  ['GET', '/sign-in', null, 'showSignIn'],
  ['POST', '/sign-in', null, 'signIn'],
  ['GET', '/sign-in/:code', null, 'signInOnce'],
  ['POST', '/sign-out', null, 'signOut'],
  ['GET', '/', 'read', 'showList'],
  ['GET', '/issues', 'read', 'showList'],
  ['GET', '/issues/:id', 'read', 'showIssue'],
  ['POST', '/issues/:id/status', 'triage', 'changeStatus'],
  // A POST, so that no link can lead an admin to quarantined text.
  ['POST', '/issues/:id/reveal', 'admin', 'revealIssue'],
  ['GET', '/setup', 'read', 'showSetup'],
  ['POST', '/setup/test-error', 'triage', 'sendTestError'],
];

const schema = { hide: true };
const MAX_FORM_BYTES = 16 * 1024;

export const webRoutes: Routes = async (app, services) => {
  await protect(app, services);
  await app.register(cookie);
  await app.register(formbody, { bodyLimit: MAX_FORM_BYTES });

  app.setErrorHandler(async (error, request, reply) =>
    (await pages()).showFault({ services, request, reply }, error),
  );

  for (const [method, url, needs, page] of ROUTES) {
    // Without HEAD, since a link checker would use up the one-time link.
    app.route({
      method,
      url,
      schema,
      exposeHeadRoute: page !== 'signInOnce',
      async handler(request, reply) {
        const visit: Visit = { services, request, reply };
        const grant = await readSession(visit);
        if (grant) request.grant = grant;
        if (needs && !grant) {
          const next = method === 'GET' && request.url !== '/' ? request.url : undefined;
          return redirect(visit, '/sign-in', { next });
        }
        if (needs) requireScope(request.grant, needs);
        return (await pages())[page](visit);
      },
    });
  }

  app.get('/assets/:name', { schema }, sendAsset);

  // A browser gets a page for a wrong address, and a program gets the API's answer.
  app.get('/*', { schema }, (request, reply) => {
    if (!request.headers.accept?.includes('text/html')) return reply.callNotFound();
    throw new Problem('not_found', 'There is no page at this address.');
  });
};
