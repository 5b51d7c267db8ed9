// For the table of access.test.ts: the routes that are forwarded, those of the bridge, and sentry-cli's listings.
const ORG = '/api/0/organizations/:org';
const PROJECT = '/api/0/projects/:org/:project';

/** The table's projects have no upstream, so a request with the right key gets 404. */
const FORWARDED = {
  ':id/minidump/': ['POST'],
  ':id/unreal/:key/': ['POST'],
  ':id/playstation/': ['POST'],
  ':id/events/:event/attachments/': ['POST'],
  ':id/cron/:monitor/': ['GET', 'POST'],
  ':id/cron/:monitor/:key/': ['GET', 'POST'],
  ':id/nel/': ['POST'],
  ':id/integration/browser-report/': ['POST'],
  ':id/integration/otlp/v1/traces': ['POST'],
  ':id/integration/otlp/v1/logs': ['POST'],
  ':id/integration/vercel/logs': ['POST'],
  ':id/upload/': ['POST'],
  ':id/upload/:upload/': ['PATCH'],
  'embed/error-page/': ['GET', 'POST'],
};

export const SENTRY_ROUTES = {
  ...Object.fromEntries(
    Object.entries(FORWARDED).flatMap(([path, methods]) => [
      // The table puts a good key into every path that has one.
      ...methods.map((method) => [
        `${method} /api/${path}`,
        // OTLP is read without an upstream too, and this request has no type of content.
        { needs: path.includes(':key') ? 'nothing' : 'key', success: path.includes('otlp') ? 415 : 404 },
      ]),
      [`OPTIONS /api/${path}`, { needs: 'nothing' }],
    ]),
  ),
  'GET /api/:id/upload/:upload/': { needs: 'key', success: 404, only: 'HEAD' },

  'POST /v1/projects/:slug/alerts/test': { needs: ['admin'] },
  'POST /v1/projects/:slug/sentry/import': { needs: ['admin'], success: 409 },
  'GET /v1/projects/:slug/sentry/import': { needs: ['admin'] },

  ...Object.fromEntries(
    [ORG, PROJECT].flatMap((owner) => [
      [`GET ${owner}/releases/`, { needs: ['upload'], namesProjects: true }],
      ...['GET /', 'GET /commits/', 'DELETE /'].map((route) => [
        route.replace(' ', ` ${owner}/releases/:version`),
        { needs: ['upload'], success: 404, version: 'none' },
      ]),
    ]),
  ),
  [`GET ${ORG}/releases/:version/deploys/`]: { needs: ['upload'], foreign: 404 },
  [`GET ${PROJECT}/issues/`]: { needs: ['read'] },
  'GET /api/0/*': { needs: ['read', 'triage', 'upload'], success: 501 },
};
