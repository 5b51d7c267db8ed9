import { z } from 'zod';
import type { Routes } from '../services.ts';
import { ORGANIZATION } from './addressing.ts';

/** What clients ask before they write. The relay has no organizations, so it answers to any name. */
export const organizationRoutes: Routes = (app) => {
  app.get('/api/0/', () => ({ auth: { scopes: ['project:releases', 'org:read'] }, user: null }));

  app.get(`${ORGANIZATION}/`, { schema: { params: z.object({ org: z.string() }) } }, ({ params }) => ({
    id: '1',
    slug: params.org,
    name: params.org,
  }));

  // Given a repository, a client sends only a hash and expects the server to ask the code host for the commits.
  app.get(`${ORGANIZATION}/repos/`, () => []);
};
