import { errorEvent } from './events.ts';

/** A new project, with the steps of a release's life. Issues are named by their number, and the first is the default. */
export async function teamOf(relay, settings) {
  const project = await relay.createProject(settings);
  const path = (number = 1) => `/v1/issues/${project.slug}-${number}`;
  async function write(method, route, body) {
    const answer = await relay.ok(method, route, body);
    await relay.settled();
    return answer;
  }
  const releases = '/api/0/organizations/any/releases/';
  const projects = [project.slug];

  return {
    ...project,
    path,
    register: (version, fields) => write('POST', releases, { version, projects, ...fields }),
    deploy: (version, environment = 'production', fields = {}) =>
      write('POST', `${releases}${encodeURIComponent(version)}/deploys/`, {
        projects,
        environment,
        ...fields,
      }),
    /** Deploys each to production in turn. */
    async ship(versions) {
      for (const version of versions)
        await relay.ok('POST', `${releases}${version}/deploys/`, { projects, environment: 'production' });
      await relay.settled();
    },
    /** An event that is dated after all that the test has done so far. */
    fail: (release, environment, fields) =>
      project.send(errorEvent({ release, environment, timestamp: (Date.now() + 2) / 1000, ...fields })),
    serve: (release, exited, environment) =>
      project.sendItems(['sessions', { attrs: { release, environment }, aggregates: [{ exited }] }]),
    resolve: (release, fields) => write('PATCH', path(), { status: 'RESOLVED', release, ...fields }),
    issue: (number) => relay.get(path(number)),
    /** The lines of the text essence that follow its fixed opening. */
    lines: async (number) => (await relay.get(`${path(number)}/essence?format=text`)).split('\n').slice(2),
  };
}
