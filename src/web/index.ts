import cookie from '@fastify/cookie';
import formbody from '@fastify/formbody';

import type { FastifyReply } from 'fastify';
import type { Scope } from '../../api/scopes.ts';
import { allows } from '../../api/scopes.ts';
import type { Routes } from '../http/services.ts';
import { Problem } from '../problem.ts';
import { sendAsset } from './assets.ts';
import { protect } from './protection.ts';
import { readReceipt } from './receipts.ts';
import { readSession } from './session.ts';
import { redirect, type Visit } from './visit.ts';

export { signInLink } from './sign-in-link.ts';

/** Loaded on first use: many relays never serve a page. */
const pages = () => import('./pages/index.ts');
type Page = Exclude<keyof Awaited<ReturnType<typeof pages>>, 'showFault' | 'answerForm'>;

const ROUTES: [method: 'GET' | 'POST', url: string, needs: Scope | null, page: Page][] = [
  ['GET', '/sign-in', null, 'showSignIn'],
  ['POST', '/sign-in', null, 'signIn'],
  ['GET', '/sign-in/:code', null, 'signInOnce'],
  ['POST', '/sign-out', null, 'signOut'],
  // Only the POST uses an invitation up, since a chat opens each link to preview it.
  ['GET', '/invitations/:code', null, 'showInvitation'],
  ['POST', '/invitations/:code', null, 'acceptInvitation'],
  ['GET', '/oauth/authorize', null, 'showConsent'],
  ['POST', '/oauth/authorize', 'read', 'answerConsent'],

  ['GET', '/', 'read', 'showList'],
  ['GET', '/issues', 'read', 'showList'],
  ['GET', '/issues/:id', 'read', 'showIssue'],
  ['GET', '/issues/:id/events', 'read', 'showEvents'],
  ['GET', '/issues/:id/events/:event', 'read', 'showStoredEvent'],
  ['POST', '/issues/:id/status', 'triage', 'changeStatus'],
  ['POST', '/issues/:id/merge', 'triage', 'mergeIssue'],
  ['POST', '/issues/:id/notes', 'triage', 'addNote'],
  ['POST', '/triage', 'triage', 'changeStatuses'],
  ['POST', '/merge', 'triage', 'mergeIssues'],
  ['POST', '/issues/:id/reveal', 'admin', 'revealIssue'],
  ['POST', '/issues/:id/vouch', 'admin', 'vouch'],
  ['POST', '/issues/:id/withdraw-vouch', 'admin', 'withdrawVouch'],

  ['GET', '/releases', 'read', 'showReleases'],
  ['GET', '/setup', 'read', 'showSetup'],
  ['POST', '/setup/test-error', 'triage', 'sendTestError'],
  ['POST', '/setup/agent', 'admin', 'connectAgent'],

  ['GET', '/projects', 'admin', 'showProjects'],
  ['POST', '/projects', 'admin', 'createProject'],
  ['GET', '/projects/:slug', 'admin', 'showProject'],
  ['POST', '/projects/:slug', 'admin', 'saveProject'],
  ['POST', '/projects/:slug/test-alerts', 'admin', 'testAlerts'],
  ['POST', '/projects/:slug/keys', 'admin', 'addKey'],
  ['POST', '/projects/:slug/keys/:key/revoke', 'admin', 'revokeKey'],
  ['POST', '/projects/:slug/delete', 'admin', 'deleteProject'],

  ['GET', '/tokens', 'admin', 'showTokens'],
  ['POST', '/tokens', 'admin', 'createToken'],
  ['POST', '/tokens/:id/view', 'admin', 'changeView'],
  ['POST', '/tokens/:id/revoke', 'admin', 'revokeToken'],
  ['POST', '/invitations', 'admin', 'invite'],
];

const schema = { hide: true };
const MAX_FORM_BYTES = 64 * 1024;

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
        const loaded = await pages();
        async function handle(): Promise<FastifyReply> {
          if (!needs || allows(request.grant, needs)) return loaded[page](visit);
          throw new Problem(
            'forbidden',
            `This needs ${needs} access, which you do not have. Ask an admin for it.`,
          );
        }
        if (needs && method === 'POST') return loaded.answerForm(visit, handle);
        if (grant) visit.receipt = await readReceipt(visit);
        return handle();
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
