import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { createDatabase } from '../../support/database.ts';
import { envelopeOf, errorEvent } from '../../support/events.ts';
import { ADMIN_TOKEN, startRelay, useRelay } from '../../support/relay.ts';
import { SENTRY_ROUTES } from '../sentry/routes.ts';
import { WEB_ROUTES } from '../web/routes.ts';

const SCOPES = ['read', 'triage', 'upload', 'admin'];
const ORG = '/api/0/organizations/:org';
const PROJECT = '/api/0/projects/:org/:project';
const SHA1 = 'a'.repeat(40);

const envelope = () => envelopeOf({}, ['event', errorEvent()]);
const report = () => ({ 'csp-report': { 'effective-directive': 'img-src' } });
const inProject =
  (fields) =>
  ({ slug }) => ({ projects: [slug], ...fields });

/**
 * Each route, who may use it, and a body that it accepts. `foreign` is the status for another project's admin token:
 * by default 404 where the request names something of this project, and otherwise success with nothing of it.
 */
const ROUTES = {
  'GET /healthz': { needs: 'nothing' },
  'GET /readyz': { needs: 'nothing' },
  'GET /openapi.json': { needs: 'nothing' },
  'POST /register': { needs: 'nothing', success: 400 },

  ...Object.fromEntries(
    Object.entries({
      '/api/:id/envelope/': envelope,
      '/tunnel': envelope,
      '/api/:id/store/': () => errorEvent(),
      '/api/store/': () => errorEvent(),
      '/api/:id/security/': report,
      '/api/:id/csp-report/': report,
    }).flatMap(([path, body]) => [
      [`POST ${path}`, { needs: 'key', body }],
      [`OPTIONS ${path}`, { needs: 'nothing' }],
    ]),
  ),

  'GET /v1/me': { needs: SCOPES },
  'GET /v1/stats': { needs: ['read'] },
  'GET /metrics': { needs: ['read'] },
  'GET /v1/issues': { needs: ['read'] },
  'GET /v1/issues/:id': { needs: ['read'] },
  'GET /v1/issues/:id/essence': { needs: ['read'] },
  'GET /v1/issues/:id/breakdown': { needs: ['read'] },
  'GET /v1/issues/:id/events': { needs: ['read'] },
  'GET /v1/issues/:id/frames': { needs: ['read'] },
  'GET /v1/issues/:id/event': { needs: ['read'] },
  'GET /v1/issues/:id/changes': { needs: ['read'] },
  'GET /v1/issues/:id/trace': { needs: ['read'] },
  'GET /v1/issues/:id/logs': { needs: ['read'] },
  'PATCH /v1/issues/:id': { needs: ['triage'], body: () => ({ status: 'ONGOING' }) },
  'PATCH /v1/issues': { needs: ['triage'], body: ({ slug }) => ({ ids: [`${slug}-1`], status: 'ONGOING' }) },
  'POST /v1/issues/:id/merge': {
    needs: ['triage'],
    body: ({ issueId }) => ({ into: issueId }),
    success: 400,
  },
  'GET /v1/issues/:id/notes': { needs: ['read'] },
  'POST /v1/issues/:id/notes': { needs: ['triage'], body: () => ({ text: 'A note' }) },
  'GET /v1/releases': { needs: ['read'] },
  'DELETE /v1/issues/:id': { needs: ['admin'] },
  'POST /v1/issues/:id/vouch': { needs: ['admin'], body: () => ({ eventId: 'a'.repeat(32) }), success: 404 },
  'DELETE /v1/issues/:id/vouch': { needs: ['admin'] },
  'POST /v1/changes': {
    needs: ['upload'],
    body: ({ slug }) => ({ project: slug, kind: 'flag', summary: 'on' }),
  },
  'GET /v1/projects': { needs: ['read'] },
  'GET /v1/projects/:slug': { needs: ['read'] },
  'GET /v1/projects/:slug/health': { needs: ['read'] },
  'POST /v1/projects': { needs: ['admin'], body: () => ({ slug: 'created' }), foreign: 403 },
  'PATCH /v1/projects/:slug': { needs: ['admin'] },
  'DELETE /v1/projects/:slug': { needs: ['admin'] },
  'POST /v1/projects/:slug/keys': { needs: ['admin'] },
  'DELETE /v1/projects/:slug/keys/:key': { needs: ['admin'] },
  'DELETE /v1/projects/:slug/users/:id': { needs: ['admin'] },
  'GET /v1/tokens': { needs: ['admin'] },
  'POST /v1/tokens': { needs: ['admin'], body: ({ slug }) => ({ scopes: ['read'], project: slug }) },
  'PATCH /v1/tokens/:id': { needs: ['admin'], body: () => ({ labelled: false }) },
  'DELETE /v1/tokens/:id': { needs: ['admin'] },
  'GET /v1/parked': { needs: ['admin'] },
  'POST /v1/parked/retry': { needs: ['admin'] },

  'POST /mcp': { needs: ['read', 'triage'], body: () => ({ jsonrpc: '2.0', id: 1, method: 'ping' }) },
  'GET /mcp': { needs: SCOPES, success: 405 },
  'DELETE /mcp': { needs: SCOPES, success: 405 },

  'GET /api/0/': { needs: ['upload'] },
  [`GET ${ORG}/`]: { needs: ['upload'] },
  [`GET ${ORG}/repos/`]: { needs: ['upload'], namesProjects: true },
  [`POST ${ORG}/releases/`]: { needs: ['upload'], body: inProject({ version: '1.0' }) },
  [`PUT ${ORG}/releases/:version/`]: { needs: ['upload'], body: inProject() },
  [`POST ${PROJECT}/releases/`]: { needs: ['upload'], body: () => ({ version: '1.0' }) },
  [`PUT ${PROJECT}/releases/:version/`]: { needs: ['upload'] },
  [`GET ${ORG}/releases/:version/previous-with-commits/`]: { needs: ['upload'] },
  [`POST ${ORG}/releases/:version/deploys/`]: { needs: ['upload'], body: inProject({ environment: 'qa' }) },
  [`GET ${ORG}/chunk-upload/`]: { needs: ['upload'] },
  [`POST ${ORG}/chunk-upload/`]: { needs: ['upload'], body: () => new FormData() },
  [`POST ${PROJECT}/files/difs/assemble/`]: { needs: ['upload'], body: () => ({}) },
  [`POST ${PROJECT}/files/dsyms/`]: { needs: ['upload'], body: () => new FormData(), success: 400 },
  [`POST ${PROJECT}/files/proguard-artifact-releases`]: { needs: ['upload'], body: () => ({}) },
  [`POST ${ORG}/artifactbundle/assemble/`]: {
    needs: ['upload'],
    body: inProject({ checksum: SHA1, chunks: [SHA1] }),
  },

  'GET /sign-in': { needs: 'nothing' },
  'POST /sign-in': { needs: 'nothing', body: () => new URLSearchParams({ token: ADMIN_TOKEN }) },
  'GET /sign-in/:code': { needs: 'nothing', success: 401 },
  'POST /sign-out': { needs: 'nothing' },
  'GET /assets/:name': { needs: 'nothing', success: 404 },
  'GET /*': { needs: 'nothing', success: 404 },
  'GET /': { needs: ['read'], page: true },
  'GET /issues': { needs: ['read'], page: true },
  'GET /issues/:id': { needs: ['read'], page: true },
  'POST /issues/:id/status': {
    needs: ['triage'],
    page: true,
    body: () => new URLSearchParams({ status: 'ONGOING' }),
  },
  'POST /issues/:id/reveal': { needs: ['admin'], page: true, body: () => new URLSearchParams() },
  'GET /setup': { needs: ['read'], page: true },
  'POST /setup/test-error': {
    needs: ['triage'],
    page: true,
    body: ({ slug }) => new URLSearchParams({ project: slug }),
  },
  ...WEB_ROUTES,
  ...SENTRY_ROUTES,
};

const TOOLS = {
  list_issues: 'read',
  issue_essence: 'read',
  hydrate_frames: 'read',
  hydrate_event: 'read',
  hydrate_changes: 'read',
  hydrate_trace: 'read',
  hydrate_logs: 'read',
  issue_breakdown: 'read',
  list_releases: 'read',
  update_issue: 'triage',
};

/** What the real server registers, as `METHOD /path`. */
async function registeredRoutes() {
  const routes = [];
  const listen = ({ fastify }) =>
    fastify.addHook('onRoute', ({ method, url }) =>
      routes.push(...[method].flat().map((verb) => `${verb} ${url}`)),
    );
  const database = await createDatabase();
  subscribe('fastify.initialization', listen);
  try {
    await (await startRelay(database)).stop();
  } finally {
    unsubscribe('fastify.initialization', listen);
    await database.remove();
  }
  return routes;
}

const relay = useRelay();
/** Each caller's secret. The admin is last, so that what it deletes was there for the others. */
const secrets = {};
const cookies = {};
let registered = [];
let shared = null;

/** A project with something of each kind that a path can name. */
async function createTarget() {
  const project = await relay.createProject();
  await project.send(errorEvent());
  const [{ issueId }] = await project.issues();
  const { publicKey: spareKey } = await relay.ok('POST', `/v1/projects/${project.slug}/keys`);
  const { id: tokenId } = await relay.ok('POST', '/v1/tokens', { scopes: ['read'], project: project.slug });
  return { ...project, issueId, spareKey, tokenId };
}

function send(method, path, { body, headers }) {
  const json = body?.constructor === Object;
  return fetch(relay.url + path, {
    method,
    redirect: 'manual',
    body: json ? JSON.stringify(body) : body,
    headers: {
      accept: 'application/json, text/event-stream',
      origin: relay.url,
      ...(json && { 'content-type': 'application/json' }),
      ...headers,
    },
  });
}

const bearer = (secret) => (secret ? { authorization: `Bearer ${secret}` } : {});

beforeAll(async () => {
  registered = await registeredRoutes();
});

// Once, but not in beforeAll, where nothing can poll for an event to show.
beforeEach(async () => {
  if (shared) return;
  shared = await createTarget();
  const revoked = await relay.ok('POST', '/v1/tokens', { scopes: ['admin'] });
  const foreign = await relay.createToken(['admin'], (await relay.createProject()).slug);
  Object.assign(secrets, { nobody: null, key: shared.publicKey, revoked: revoked.token, foreign });
  // Only a token that reads can sign in, so the web page needs the pair.
  for (const scopes of ['read+triage', ...SCOPES])
    secrets[scopes] = await relay.createToken(scopes.split('+'));

  for (const [caller, token] of Object.entries(secrets)) {
    const response = await send('POST', '/sign-in', { body: new URLSearchParams({ token: token ?? '' }) });
    cookies[caller] = response.headers.getSetCookie()[0]?.split(';')[0] ?? '';
  }
  await relay.ok('DELETE', `/v1/tokens/${revoked.id}`);
});

function pathTo(pattern, { id, slug, issueId, tokenId, spareKey }) {
  const values = { id: pattern.includes('issues') ? issueId : pattern.includes('tokens') ? tokenId : id };
  Object.assign(values, { slug, project: slug, key: spareKey, event: 'latest' });
  return pattern.replace(/:(\w+)|\*/g, (_, name) => values[name] ?? 'any');
}

function expectedOutcome(caller, { needs, page, success = 'success', foreign }, namesTarget) {
  if (needs === 'nothing') return success;
  if (needs === 'key') return { key: success, nobody: 401 }[caller] ?? 403;
  if (['nobody', 'key', 'revoked'].includes(caller)) return page ? 'sign in' : 401;
  if (page && ['triage', 'upload'].includes(caller)) return 'sign in';
  if (caller === 'foreign') return foreign ?? (namesTarget ? 404 : success);
  if (caller === 'admin' || needs.some((scope) => caller.includes(scope))) return success;
  return 403;
}

describe('the routes', () => {
  it('are all in the table', () => {
    const routes = new Set(registered.map((route) => route.replace(/^HEAD/, 'GET')));
    expect([...routes].sort()).toEqual(Object.keys(ROUTES).sort());
  });

  it.each(Object.entries(ROUTES))('%s admits only those whom the table names', async (route, rule) => {
    const [listedVerb, pattern] = route.split(' ');
    const verb = rule.only ?? listedVerb;
    const target = verb === 'DELETE' || rule.destroys ? await createTarget() : shared;
    const path = pathTo(pattern.replace(':version', rule.version ?? 'any'), target);
    const sent = rule.body?.(target);
    const namesTarget =
      /(issues|tokens)\/:id|:slug|:project/.test(pattern) ||
      `${JSON.stringify(sent)}${sent}`.includes(target.slug);

    for (const method of registered.includes(`HEAD ${pattern}`) && verb === 'GET'
      ? ['GET', 'HEAD']
      : [verb]) {
      for (const [caller, secret] of Object.entries(secrets)) {
        const headers = rule.page ? { cookie: cookies[caller] } : bearer(secret);
        const query = rule.needs === 'key' && secret ? `?sentry_key=${secret}` : '';
        const response = await send(method, path + query, { body: rule.body?.(target), headers });
        const text = await response.text();
        const toSignIn = rule.page && response.headers.get('location')?.startsWith('/sign-in');
        const outcome = toSignIn ? 'sign in' : response.status < 400 ? 'success' : response.status;

        expect.soft(outcome, `${method} as ${caller}`).toBe(expectedOutcome(caller, rule, namesTarget));
        if (/read|admin/.test(caller)) continue;
        expect.soft(text, `${method} as ${caller}`).not.toContain('cart has no lines');
        if (!namesTarget && !(rule.namesProjects && caller === 'upload'))
          expect.soft(text, `${method} as ${caller}`).not.toContain(target.slug);
      }
    }
  });
});

describe('the tools', () => {
  async function rpc(secret, method, params, headers) {
    const body = { jsonrpc: '2.0', id: 1, method, params };
    const response = await send('POST', '/mcp', { body, headers: { ...bearer(secret), ...headers } });
    return { status: response.status, ...(await response.json()) };
  }
  const listed = async (secret) => (await rpc(secret, 'tools/list')).result.tools.map(({ name }) => name);

  it('are all in the table, and update_issue is listed only with triage', async () => {
    expect(await listed(secrets.admin)).toEqual(Object.keys(TOOLS));
    expect(await listed(secrets.read)).toEqual(Object.keys(TOOLS).filter((name) => TOOLS[name] === 'read'));
  });

  it.each(Object.entries(TOOLS))('%s answers only a token with %s', async (name, scope) => {
    const input = {
      issueId: shared.issueId,
      project: shared.slug,
      status: name === 'update_issue' ? 'ONGOING' : 'ALL',
    };
    const outcomes = {};
    for (const [caller, secret] of Object.entries(secrets)) {
      const { status, result } = await rpc(secret, 'tools/call', { name, arguments: input });
      outcomes[caller] = result ? (result.isError ? 'refused' : 'answered') : status;
    }
    expect(outcomes).toEqual({
      ...{ nobody: 401, key: 401, revoked: 401, upload: 403, 'read+triage': 'answered' },
      ...{ foreign: 'refused', read: 'refused', triage: 'refused', admin: 'answered', [scope]: 'answered' },
    });
  });

  it("keep another project's trace and logs from a bound token that asks for all projects", async () => {
    const trace = { trace_id: 'c'.repeat(32), span_id: 'd'.repeat(16) };
    await shared.sendItems(
      ['span', { items: [{ ...trace, name: 'private words' }] }],
      ['log', { items: [{ ...trace, body: 'private words' }] }],
    );
    const other = await relay.createProject();
    await other.send(errorEvent({ contexts: { trace } }));
    const input = { issueId: (await other.issues())[0].issueId, allProjects: true };
    const bound = await relay.createToken(['read'], other.slug);
    for (const name of ['hydrate_trace', 'hydrate_logs']) {
      const answer = async (token) =>
        JSON.stringify(await rpc(token, 'tools/call', { name, arguments: input }));
      expect(await answer(secrets.read)).toContain('private words');
      expect(await answer(bound)).not.toContain('private words');
    }
  });

  it.each(['https://elsewhere.example', 'http://127.0.0.1:1', 'null'])(
    'refuse a page of the origin %s',
    async (origin) => {
      expect((await rpc(secrets.admin, 'ping', {}, { origin })).status).toBe(403);
    },
  );
});
