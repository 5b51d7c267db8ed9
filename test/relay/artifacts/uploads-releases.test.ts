import { expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent } from '../../support/events.ts';
import { run, useRelay } from '../../support/relay.ts';
import { folderOf, sentryCli } from '../../support/uploads.ts';

const RELEASES = '/api/0/organizations/any/releases/';

onBothDatabases('release routes', (database) => {
  const relay = useRelay(database);

  it.each([2, 3])('take a release, its commits and a deploy from sentry-cli %i', async (version) => {
    const project = await relay.createProject();
    const token = await relay.createToken(['upload'], project.slug);
    const cwd = folderOf({ 'src/pricing.js': 'export {};\n' });
    const git = (...args) =>
      run('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd });
    await git('init');
    await git('add', '.');
    await git('commit', '-m', 'Total the cart');
    const sha = (await git('rev-parse', 'HEAD')).stdout.trim();

    const release = 'shop@1.0 +é%';
    for (const args of [
      ['info'],
      ['releases', 'new', release],
      ['releases', 'set-commits', release, '--local'],
      ['releases', 'finalize', release],
      ['deploys', 'new', '-r', release, '-e', 'production'],
    ]) {
      const { status, stderr } = await sentryCli(relay, project, args, { version, token, cwd });
      expect(status, stderr).toBe(0);
    }

    await project.send(errorEvent({ release }));
    const essence = await project.essence();
    expect(sha.startsWith(essence.release.commit)).toBe(true);
    const changes = JSON.stringify(await relay.get(`/v1/issues/${essence.issueId}/changes`));
    expect(changes).toContain('Total the cart');
    expect(changes).toContain('deploy');
  });

  it('find a release by its name alone, in the projects that registered it', async () => {
    const [ours, other] = [await relay.createProject(), await relay.createProject()];
    for (const project of [ours, other]) await project.send(errorEvent({ release: 'shared@1' }));
    await relay.ok('POST', RELEASES, { version: 'shared@1', projects: [ours.slug] });
    await relay.ok('PUT', `${RELEASES}shared%401/`, { refs: [{ commit: '1234567..ABCDEF0' }] });
    await relay.settled();
    expect((await ours.essence()).release.commit).toBe('abcdef0');
    expect((await other.essence()).release.commit ?? null).toBeNull();
  });

  it('refuse a deploy without a project where two made a release of its name apart', async () => {
    const projects = [(await relay.createProject()).slug, (await relay.createProject()).slug];
    await relay.ok('POST', RELEASES, { version: 'together', projects });
    for (const slug of projects) await relay.ok('POST', RELEASES, { version: 'apart', projects: [slug] });
    const deploy = (version) =>
      relay.api('POST', `${RELEASES}${version}/deploys/`, { body: { environment: 'qa' } });
    expect((await deploy('together')).status).toBe(201);
    expect(await deploy('apart')).toMatchObject({
      status: 400,
      json: { detail: expect.stringContaining(projects.join(', ')) },
    });
  });

  it('need the upload scope, and keep a bound token to its project', async () => {
    const [ours, other] = [await relay.createProject(), await relay.createProject()];
    const post = (token) =>
      relay.api('POST', RELEASES, { token, body: { version: '1', projects: [other.slug] } });
    expect(await post(null)).toMatchObject({ status: 401, json: { detail: expect.stringMatching(/token/) } });
    expect((await post(await relay.createToken(['read']))).status).toBe(403);
    expect((await post(await relay.createToken(['upload'], ours.slug))).status).toBe(404);
    expect((await post(await relay.createToken(['upload']))).status).toBe(201);
  });

  it.each([
    [{ commits: [{ id: '--output=x' }] }, 'commits.0.id must be a commit hash'],
    [{ dateReleased: 'soon' }, 'dateReleased must be an RFC 3339 date'],
    [{ projects: ['nowhere'] }, 'no project "nowhere"'],
    [{ projects: [] }, 'No project has this release'],
  ])('say what is wrong with %j', async (body, detail) => {
    const { slug } = await relay.createProject();
    const { json } = await relay.api('PUT', `${RELEASES}unheard-of/`, {
      body: { projects: [slug], ...body },
    });
    expect(json.detail).toContain(detail);
  });

  it('stay out of the OpenAPI document', async () => {
    expect(JSON.stringify(await relay.get('/openapi.json'))).not.toContain('/api/0');
  });
});
