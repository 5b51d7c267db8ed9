import { z } from 'zod';
import { listProjects, type Project } from '../../projects/projects.ts';
import type { Settings } from '../../settings.ts';
import { folderOf, repositoryNames } from '../../source/index.ts';
import { iso } from '../../time.ts';
import type { Routes } from '../services.ts';
import { ORGANIZATION } from './addressing.ts';

const params = z.object({ org: z.string() });

/** What clients ask before they write. The relay has no organizations, so it answers to any name. */
export const organizationRoutes: Routes = (app, { store, settings }) => {
  app.get('/api/0/', () => ({ auth: { scopes: ['project:releases', 'org:read'] }, user: null }));

  app.get(`${ORGANIZATION}/`, { schema: { params } }, ({ params }) => ({
    id: '1',
    slug: params.org,
    name: params.org,
  }));

  // `set-commits --commit` needs its repository listed. A client that can match one to its own clone would send a hash
  // in place of the commits, so no `url` is real, and the bundler plugins, which ask with `per_page`, are told of none.
  app.get(
    `${ORGANIZATION}/repos/`,
    { schema: { params, querystring: z.object({ per_page: z.string().optional() }) } },
    async ({ grant, params, query }) => {
      const projects = query.per_page ? [] : await listProjects(store.db, grant.within);
      const names = await Promise.all(
        projects.map((project) => repositoriesOf(settings, project, params.org)),
      );
      return [...new Set(names.flat())].map((name, index) => ({
        id: String(index + 1),
        name,
        url: 'https://repository.invalid/unmatched',
        provider: { id: 'git', name: 'Git' },
        status: 'active',
        dateCreated: iso(0),
      }));
    },
  );
};

/** The names by which `--commit NAME@SHA` can mean this project's repository. */
export async function repositoriesOf(
  settings: Settings,
  { id, slug, repo }: Project,
  org: string,
): Promise<string[]> {
  return [...(repo ? await repositoryNames(folderOf(settings, { id, repo })) : []), slug, `${org}/${slug}`];
}
