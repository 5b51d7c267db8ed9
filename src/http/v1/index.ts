import { readJson } from '../../../envelope/index.ts';
import { Problem } from '../../problem.ts';
import { requireToken } from '../access.ts';
import type { Routes } from '../services.ts';
import { changeRoutes } from './changes.ts';
import { issueRoutes } from './issues.ts';
import { operationRoutes } from './operations.ts';
import { projectRoutes } from './projects.ts';
import { tokenRoutes } from './tokens.ts';

export const v1Routes: Routes = (app, services) => {
  requireToken(app, services);

  // `curl -d` calls its body a form, and every body here is JSON.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (_: unknown, body: Buffer) => {
    const value = body.length === 0 ? {} : readJson(body);
    if (value === undefined) throw new Problem('bad_request', 'The body is not valid JSON.');
    return value;
  });

  for (const routes of [issueRoutes, changeRoutes, projectRoutes, tokenRoutes, operationRoutes])
    routes(app, services);
};
