// A Sentry on loopback: ingest, and the part of the web API that the bridge uses. It pages, limits and refuses, and
// resolves and reopens as Sentry does in a project with semantic versions.
import { gunzipSync } from 'node:zlib';
import { parseEnvelope } from '../../envelope/index.ts';
import { newId } from './events.ts';
import { serve } from './http.ts';

const ALL_SCOPES = ['event:read', 'event:write', 'project:read'];

/** `groupOf` names the issue that an event goes to. `limit` is requests a second for each route. */
export async function mockSentry({
  prefix = 'ACME',
  groupOf = (event) => event.exception.values[0].type,
  pageSize = 100,
  limit = Infinity,
} = {}) {
  const sentry = {
    token: `secret${newId()}`,
    scopes: ALL_SCOPES,
    issues: [],
    bundles: {},
    releases: [],
    requests: [],
    ingested: [],
    limited: 0,
  };
  const windows = new Map();

  sentry.add = (event, fields = {}) => {
    const group = fields.group ?? groupOf(event);
    if (!sentry.issues.some((issue) => issue.group === group)) {
      const number = sentry.issues.length + 1;
      const names = { id: String(9000 + number), shortId: `${prefix}-${number.toString(32).toUpperCase()}` };
      sentry.issues.push({
        ...names,
        group,
        status: 'unresolved',
        issueCategory: 'error',
        events: [],
        activity: [],
        project: { id: '42' },
      });
    }
    const issue = sentry.issue(group);
    if (event) issue.events.unshift(event);
    if (event?.release && !sentry.releases.includes(event.release)) sentry.releases.push(event.release);
    if (event && regresses(issue, event))
      Object.assign(issue, { status: 'unresolved', substatus: 'regressed', statusDetails: {} });
    return Object.assign(issue, { permalink: `${url}/organizations/acme/issues/${issue.id}/`, ...fields });
  };
  sentry.issue = (group) => sentry.issues.find((issue) => issue.group === group);
  /** What a PUT or one of Sentry's buttons does. False where Sentry refuses. */
  sentry.decide = (issue, { status, substatus = null, statusDetails = {} }) => {
    const { inRelease, inNextRelease, inCommit } = statusDetails;
    const current = inNextRelease && sentry.releases.toSorted(compare).at(-1);
    if ((inRelease && !sentry.releases.includes(inRelease)) || (inNextRelease && !current)) return false;
    if (status === 'resolved')
      issue.activity.unshift({
        type: inCommit
          ? 'set_resolved_in_commit'
          : inRelease || current
            ? 'set_resolved_in_release'
            : 'set_resolved',
        data: current ? { version: '', current_release_version: current } : { version: inRelease },
      });
    const stored = current
      ? { inRelease: current }
      : inCommit
        ? { inCommit: { id: inCommit.commit } }
        : statusDetails;
    return Object.assign(issue, { status, substatus, statusDetails: stored });
  };
  sentry.puts = () =>
    sentry.requests
      .filter(({ method }) => method === 'PUT')
      .map(({ path, body }) => [path.split('/').at(-2), body]);

  const shown = ({ events, group, activity, ...issue }) => ({ count: String(events.length), ...issue });
  const byId = (id) => {
    const issue = sentry.issues.find((one) => one.id === id);
    return issue?.mergedInto ? byId(issue.mergedInto) : issue;
  };

  function search(query) {
    const text = query.get('query') ?? 'is:unresolved';
    const live = sentry.issues.filter(({ mergedInto }) => !mergedInto);
    const hit = live.find(({ events }) => events.some(({ event_id }) => event_id === text));
    if (hit) return [[{ ...shown(hit), matchingEventId: text }], { 'x-sentry-direct-hit': '1' }];
    if (query.has('group')) return [live.filter(({ id }) => query.getAll('group').includes(id)).map(shown)];

    const all = live.filter(
      ({ shortId, events }) => shortId === text || JSON.stringify(events).includes(text),
    );
    const start = Number(query.get('cursor')?.split(':')[1] ?? 0);
    const end = start + Math.min(pageSize, Number(query.get('limit') ?? 100));
    const link = `<${url}/elsewhere>; rel="previous"; results="false"; cursor="0:0:1", <${url}/elsewhere>; rel="next"; results="${end < all.length}"; cursor="0:${end}:0"`;
    return [all.slice(start, end).map(shown), { link, 'x-hits': all.length }];
  }

  const allEvents = () => sentry.issues.flatMap(({ events }) => events);
  const found = (value, show) => value && [show(value)];
  const ROUTES = [
    ['GET O/issues/', 'event:read', (_, query) => query.get('project') === '42' && search(query)],
    [
      'GET O/issues/(\\d+)/',
      'event:read',
      (id) => found(byId(id), (issue) => ({ ...shown(issue), activity: issue.activity })),
    ],
    ['PUT O/issues/(\\d+)/', 'event:write', (id, _, body) => found(sentry.decide(byId(id), body), shown)],
    [
      'GET O/issues/(\\d+)/events/',
      'event:read',
      (id) => [byId(id).events.map(({ event_id }) => ({ eventID: event_id }))],
    ],
    ['GET O/issues/(\\d+)/events/latest/', 'event:read', (id) => found(byId(id).events[0], displayForm)],
    [
      'GET P/events/(\\w+)/json/',
      'project:read',
      (id) =>
        found(
          allEvents().find(({ event_id }) => event_id === id),
          (event) => event,
        ),
    ],
    [
      'GET P/artifact-lookup/',
      'project:read',
      (_, query) => {
        if (query.has('download')) return [sentry.bundles[query.get('download').split('/')[1]]];
        const id = query.get('debug_id');
        return [
          id in sentry.bundles
            ? [{ id: `artifact_bundle/${id}`, type: 'bundle', url: `${url}/elsewhere` }]
            : [],
        ];
      },
    ],
  ];

  const { url } = await serve((request, response, bytes) => {
    const { pathname, searchParams } = new URL(request.url, url);
    const answer = (status, body, headers) =>
      response.writeHead(status, headers).end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
    if (pathname === '/api/42/envelope/') {
      for (const { headers, payload } of parseEnvelope(gunzipSync(bytes)).items.filter(
        ({ headers }) => headers.type === 'event',
      )) {
        sentry.ingested.push(headers);
        sentry.add(JSON.parse(payload));
      }
      return answer(200, {});
    }

    const path = pathname.replace('/api/0/organizations/acme', 'O').replace('/api/0/projects/acme/42', 'P');
    const body = bytes.length > 0 ? JSON.parse(bytes) : undefined;
    sentry.requests.push({ method: request.method, path, query: searchParams, body });
    sentry.onRequest?.(searchParams);
    const token = request.headers.authorization.replace('Bearer ', '');
    if (token.startsWith('sntrys_')) return answer(403, { detail: 'No permission' });
    if (token !== sentry.token) return answer(401, { detail: `Invalid token ${token}` });

    for (const [pattern, scope, handle] of ROUTES) {
      const match = new RegExp(`^${pattern}$`).exec(`${request.method} ${path}`);
      if (!match) continue;
      if (!sentry.scopes.includes(scope)) return answer(403, { detail: 'No permission' });
      const second = Math.floor(Date.now() / 1000);
      const used = (windows.get(pattern + second) ?? 0) + 1;
      windows.set(pattern + second, used);
      if (used > limit) {
        sentry.limited++;
        return answer(429, { detail: 'Too often' }, { 'x-sentry-rate-limit-reset': second + 1 });
      }
      const result = handle(match[1], searchParams, body);
      if (result) return answer(200, ...result);
      if (request.method === 'PUT') return answer(400, { statusDetails: { inRelease: ['Unknown release'] } });
    }
    return answer(404, { detail: 'Not found' });
  });

  sentry.url = url;
  sentry.settings = (fields) => ({
    upstreamDsn: `${url.replace('//', `//${newId()}@`)}/42`,
    sentry: { token: sentry.token, org: 'acme', ...fields },
  });
  return sentry;
}

const compare = (a, b) => a.localeCompare(b, 'en', { numeric: true });

function regresses({ status, statusDetails: { inRelease, inCommit } = {}, activity }, { release }) {
  if (status !== 'resolved' || inCommit) return false;
  if (!inRelease) return true;
  const after = activity[0]?.data.current_release_version;
  return release !== undefined && compare(release, inRelease) >= (after ? 1 : 0);
}

function displayForm({ event_id, timestamp, exception, release, environment }) {
  const frameOf = ({ filename, lineno, in_app, context_line, function: name }) => ({
    filename,
    function: name,
    lineNo: lineno,
    inApp: in_app,
    context: [
      [lineno - 1, '// before'],
      [lineno, context_line],
    ],
  });
  const values = exception.values.map((value) => ({
    ...value,
    stacktrace: { frames: value.stacktrace.frames.map(frameOf) },
  }));
  return {
    eventID: event_id,
    dateCreated: new Date(timestamp * 1000).toISOString(),
    release: release ? { version: release } : null,
    tags: environment ? [{ key: 'environment', value: environment }] : [],
    entries: [{ type: 'exception', data: { values } }],
  };
}
