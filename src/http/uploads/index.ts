import { requireToken } from '../access.ts';
import type { Routes } from '../services.ts';

/** The routes that `sentry-cli` and the bundler plugins call. */
export const uploadRoutes: Routes = (app, services) => {
  requireToken(app, services);
  app.get('/api/0/', { config: { scope: 'upload' }, schema: { hide: true } }, () => ({
    auth: { scopes: ['project:releases'] },
    user: null,
  }));
};
