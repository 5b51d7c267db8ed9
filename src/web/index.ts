import type { Routes, Services } from '../http/services.ts';

export const webRoutes: Routes = (app) => {
  app.get('/', { schema: { hide: true } }, (_, reply) => reply.redirect('/openapi.json'));
};

/** The address of the web page that `serve` prints. `adminToken` is who the link may sign in as. */
export async function signInLink({ publicUrl }: Services, _adminToken: string): Promise<string> {
  return `${publicUrl()}/`;
}
