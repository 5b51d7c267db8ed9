// More of the web page's routes, for the table in ../api/access.test.ts.

const page = (scope, fields, more) => ({
  needs: [scope],
  page: true,
  body: fields && ((target) => new URLSearchParams(fields(target))),
  ...more,
});
const nothing = () => ({});

export const WEB_ROUTES = {
  'GET /invitations/:code': { needs: 'nothing', success: 404 },
  'POST /invitations/:code': { needs: 'nothing', success: 404 },
  'GET /issues/:id/events/:event': page('read'),
  'POST /issues/:id/vouch': page('admin', ({ eventId }) => ({ eventId })),
  'POST /issues/:id/withdraw-vouch': page('admin', ({ eventId }) => ({ eventId })),
  'POST /setup/agent': page('admin', ({ slug }) => ({ project: slug })),
  'GET /projects': page('admin'),
  'POST /projects': page('admin', () => ({ slug: 'from-the-page' }), { foreign: 403 }),
  'GET /projects/:slug': page('admin'),
  'POST /projects/:slug': page('admin', nothing),
  'POST /projects/:slug/keys': page('admin', nothing),
  'POST /projects/:slug/keys/:key/revoke': page('admin', nothing, { destroys: true }),
  'POST /projects/:slug/delete': page('admin', ({ slug }) => ({ confirm: slug }), { destroys: true }),
  'GET /tokens': page('admin'),
  'POST /tokens': page('admin', ({ slug }) => ({ name: 'CI', scopes: 'read', project: slug })),
  'POST /tokens/:id/revoke': page('admin', nothing, { destroys: true }),
  'POST /invitations': page('admin', ({ slug }) => ({ name: 'A colleague', role: 'read', project: slug })),
};
