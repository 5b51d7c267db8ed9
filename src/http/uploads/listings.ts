// What `sentry-cli` lists and shows: releases, their commits and deploys, and issues.
import { z } from 'zod';
import type { Answer } from '../../../api/index.ts';
import type { Status } from '../../../essence/model/terms.ts';
import { viewOf } from '../../issues/view.ts';
import { Problem } from '../../problem.ts';
import { listProjects } from '../../projects/projects.ts';
import type { Grant } from '../../projects/tokens.ts';
import { readCommits } from '../../releases/commits.ts';
import { sentryStatusOf } from '../../sentry/status.ts';
import { iso } from '../../time.ts';
import { createCall } from '../call.ts';
import type { Routes } from '../services.ts';
import { knownReleases, namedProjects, ORGANIZATION, PROJECT, versionInput } from './addressing.ts';

const PAGE = 100;

const inProject = z.object({ project: z.string().optional() });
const ofRelease = inProject.extend({ version: versionInput });

/** Sentry's words for a status in a search, and ours. */
const STATUS_FILTERS: Record<string, Status | undefined> = {
  unresolved: undefined,
  resolved: 'RESOLVED',
  ignored: 'IGNORED',
  muted: 'IGNORED',
  archived: 'IGNORED',
};

export const listingRoutes: Routes = (app, services) => {
  const { db } = services.store;

  /** The newest releases of these projects, or the one with this version, in Sentry's shape. */
  async function describe(grant: Grant, projectIds: number[], version?: string): Promise<object[]> {
    if (projectIds.length === 0) return [];
    const releases = await db
      .selectFrom('releases')
      .innerJoin('projects', 'projects.id', 'releases.project_id')
      .selectAll('releases')
      .select('slug')
      .where('project_id', 'in', projectIds)
      .$if(version !== undefined, (query) => query.where('version', '=', version ?? ''))
      .orderBy('releases.id', 'desc')
      .limit(PAGE)
      .execute();

    const view = viewOf(services, grant);
    const described = new Map<string, { projects: object[] } & Record<string, unknown>>();
    for (const release of releases) {
      const entry = described.get(release.version) ?? {
        // Any sender can make up a release that no token registered.
        version: release.registered
          ? release.version
          : (await view.screen(release.project_id)).name('release', release.version),
        dateCreated: iso(release.first_seen),
        dateReleased: release.released_at && iso(release.released_at),
        lastCommit: release.commit_sha && { id: release.commit_sha },
        projects: [],
      };
      entry.projects.push({ slug: release.slug, name: release.slug });
      described.set(release.version, entry);
    }
    return [...described.values()];
  }

  for (const owner of [ORGANIZATION, PROJECT]) {
    app.get(`${owner}/releases/`, { schema: { params: inProject } }, async ({ grant, params: { project } }) =>
      describe(
        grant,
        project
          ? await namedProjects(db, grant, [project])
          : (await listProjects(db, grant.within)).map(({ id }) => id),
      ),
    );

    app.get(`${owner}/releases/:version/`, { schema: { params: ofRelease } }, async ({ grant, params }) => {
      const projectIds = (await knownReleases(db, grant, params)).map(({ project_id }) => project_id);
      return (await describe(grant, projectIds, params.version))[0];
    });

    app.get(
      `${owner}/releases/:version/commits/`,
      { schema: { params: ofRelease } },
      async ({ grant, params }) => {
        const [{ id, commit_sha }] = await knownReleases(db, grant, params);
        const shas = (await readCommits(db, id)).map(({ sha }) => sha);
        return (shas.length === 0 && commit_sha ? [commit_sha] : shas).map((sha) => ({ id: sha }));
      },
    );
  }

  app.get(
    `${ORGANIZATION}/releases/:version/deploys/`,
    { schema: { params: ofRelease } },
    async ({ grant, params }) => {
      const releaseIds = (await knownReleases(db, grant, params)).map(({ id }) => id);
      const deploys = await db
        .selectFrom('changes')
        .select(['environment', 'at'])
        .distinct()
        .where('release_id', 'in', releaseIds)
        .where('kind', '=', 'deploy')
        .orderBy('at', 'desc')
        .limit(PAGE)
        .execute();
      return deploys.map(({ environment, at }) => ({ environment, dateFinished: iso(at) }));
    },
  );

  app.get(
    `${PROJECT}/issues/`,
    {
      config: { scope: 'read' },
      schema: {
        params: z.object({ project: z.string() }),
        querystring: z.object({ query: z.string().default(''), cursor: z.string().optional() }),
      },
    },
    async ({ grant, params, query: { query, cursor } }, reply) => {
      const [project] = await listProjects(db, await namedProjects(db, grant, [params.project]));
      const [term = '', word] = /(?<!\S)is:(\w+)/.exec(query) ?? [];
      if (word && !Object.hasOwn(STATUS_FILTERS, word))
        throw new Problem(
          'bad_request',
          `After is:, the relay knows ${Object.keys(STATUS_FILTERS).join(', ')}.`,
        );

      const filter = { status: word ? STATUS_FILTERS[word] : 'ALL', query: query.replace(term, ''), cursor };
      const answer = await createCall(services, grant)('list_issues', {
        project: project?.slug,
        limit: PAGE,
        ...filter,
      });
      const { issues, nextCursor } = JSON.parse(answer) as Answer<'list_issues'>;
      reply.header(
        'link',
        `<?cursor=${nextCursor ?? ''}>; rel="next"; results="${nextCursor !== null}"; cursor="${nextCursor ?? ''}"`,
      );
      return issues.map(({ issueId, shortId, title, level, status, events, firstSeen, lastSeen }) => ({
        id: issueId,
        shortId,
        title,
        level,
        status: sentryStatusOf(status),
        count: String(events),
        firstSeen,
        lastSeen,
      }));
    },
  );
};
