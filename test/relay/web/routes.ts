// More of the web page's routes, for the table in ../api/access.test.ts.

const page = (scope, fields, more) => ({
  needs: [scope],
  page: true,
  body: fields && ((target) => new URLSearchParams(fields(target))),
  ...more,
});
const nothing = () => ({});
const revoking = () => ({ answer: 'revoke' });
const unknownEvent = () => ({ eventId: 'a'.repeat(32) });

export const WEB_ROUTES = {
  'GET /invitations/:code': { needs: 'nothing', success: 404 },
  'POST /invitations/:code': { needs: 'nothing', success: 404 },
  'GET /oauth/authorize': { needs: 'nothing', success: 404 },
  'POST /oauth/authorize': page('read', nothing, { success: 404 }),
  'GET /issues/:id/events/:event': page('read'),
  'POST /issues/:id/vouch': page('admin', unknownEvent, { success: 404 }),
  'POST /issues/:id/withdraw-vouch': page('admin', unknownEvent),
  'GET /issues/:id/events': page('read'),
  'POST /issues/:id/merge': page('triage', () => ({ into: 'none' }), { success: 400 }),
  'POST /issues/:id/notes': page('triage', () => ({ text: 'A note' })),
  'POST /triage': page('triage', ({ slug }) => ({ chosen: `${slug}-1`, status: 'ONGOING' })),
  'POST /merge': page('triage', ({ slug }) => ({ chosen: `${slug}-1` }), { success: 400 }),
  'GET /releases': page('read'),
  'POST /projects/:slug/test-alerts': page('admin', nothing),
  'POST /setup/agent': page('admin', ({ slug }) => ({ project: slug })),
  'GET /projects': page('admin'),
  'POST /projects': page('admin', () => ({ slug: 'from-the-page' }), { foreign: 403 }),
  'GET /projects/:slug': page('admin'),
  'POST /projects/:slug': page('admin', nothing),
  'POST /projects/:slug/keys': page('admin', nothing),
  'POST /projects/:slug/keys/:key/revoke': page('admin', revoking, { destroys: true }),
  'POST /projects/:slug/delete': page('admin', ({ slug }) => ({ confirm: slug }), { destroys: true }),
  'GET /tokens': page('admin'),
  'POST /tokens': page('admin', ({ slug }) => ({ name: 'CI', scopes: 'read', project: slug })),
  'POST /tokens/:id/view': page('admin', () => ({ labelled: 'false' })),
  'POST /tokens/:id/revoke': page('admin', revoking, { destroys: true }),
  'POST /invitations': page('admin', ({ slug }) => ({ name: 'A colleague', role: 'read', project: slug })),
};
