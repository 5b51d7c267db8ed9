// Everything that one token can get a relay to say.
import { expect } from 'vitest';
import { OPERATIONS } from '../../api/index.ts';
import { pathArguments } from '../../api/operation.ts';

/** What an operation is called with, where it takes an argument of that name. Each of `VARIANTS` is a further call. */
const argumentsFor = ({ issueId }, { slug }) => ({
  issueId,
  ids: [issueId],
  project: slug,
  slug,
  status: 'ONGOING',
  maxTokens: 25_000,
  limit: 100,
  allProjects: true,
});
const VARIANTS = [{ format: 'text' }];
/** For the first issue only, since they give the same answers by another way. */
const DETOURS = [{ eventId: 'latest' }];

/** The answers of every operation that there is, refusals included. It ends by deleting what the token may delete. */
export async function sweepOperations(relay, project, token) {
  const { issues } = await relay.get(`/v1/issues?project=${project.slug}&status=ALL&limit=100`);
  const answers = [];
  const order = ({ method, name }) =>
    method === 'GET' ? 0 : method !== 'DELETE' ? 1 : name === 'delete_project' ? 3 : 2;

  for (const operation of OPERATIONS.toSorted((a, b) => order(a) - order(b))) {
    const { method, input } = operation;
    const takes = (given) => Object.keys(given).every((name) => name in input.shape);
    const subjects = 'issueId' in input.shape && method !== 'DELETE' ? issues : issues.slice(0, 1);
    for (const issue of subjects) {
      const all = { ...argumentsFor(issue, project), ...(method === 'GET' && { status: 'ALL' }) };
      const given = Object.fromEntries(Object.entries(all).filter(([name]) => name in input.shape));
      for (const variant of [{}, ...[...VARIANTS, ...(issue === issues[0] ? DETOURS : [])].filter(takes)]) {
        const rest = { ...given, ...variant };
        let path = operation.path;
        for (const [parameter, name] of pathArguments(operation)) {
          path = path.replace(`:${parameter}`, rest[name] ?? '999999');
          delete rest[name];
        }
        const { status, text } = await (method === 'GET'
          ? relay.api(method, `${path}?${new URLSearchParams(rest)}`, { token })
          : relay.api(method, path, { token, body: rest }));
        // A read that is refused shows nothing, so a new one that needs another argument has to be given it above.
        expect(status, `${operation.name}: ${text}`).toBeLessThan(method === 'GET' ? 300 : 500);
        answers.push(`${operation.name} ${text}`);
      }
    }
  }
  return answers;
}

/** What `sentry-cli` and Prometheus read. */
export async function sweepListings(relay, { slug }, token) {
  const paths = ['/metrics', '/api/0/organizations/any/releases/', `/api/0/projects/any/${slug}/issues/`];
  const answers = await Promise.all(paths.map((path) => relay.api('GET', path, { token })));
  expect(answers.map(({ status }) => status)).toEqual(paths.map(() => 200));
  return answers.map(({ text }, index) => `${paths[index]} ${text}`);
}

/** Signs in and follows links. Of those with a query, it follows one for each kind of page and set of parameters. */
export async function sweepPages(relay, token) {
  const body = new URLSearchParams({ token });
  const signedIn = await fetch(`${relay.url}/sign-in`, {
    method: 'POST',
    body,
    headers: { origin: relay.url },
    redirect: 'manual',
  });
  const cookie = signedIn.headers.get('set-cookie').split(';')[0];
  const pages = [];
  const links = new Map([['/', new URL(relay.url)]]);
  for (const url of links.values()) {
    const response = await fetch(url, { headers: { cookie } });
    const html = await response.text();
    expect(response.status, url.href).toBeLessThan(500);
    pages.push(`${url.pathname} ${html}`);
    for (const [, href] of html.matchAll(/<a [^>]*href="(\/[^"#]*)/g)) {
      const link = new URL(href.replaceAll('&amp;', '&'), relay.url);
      const kind = link.pathname.replace(/\/[^/]*\d[^/]*/g, '/:id');
      const query = link.searchParams.get('cursor') ?? [...link.searchParams.keys()].sort();
      const key = link.search ? `${kind}?${query}` : link.pathname;
      if (!links.has(key)) links.set(key, link);
    }
  }
  return pages;
}
