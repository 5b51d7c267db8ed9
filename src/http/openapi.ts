import swagger from '@fastify/swagger';
import { VERSION } from '../version.ts';
import type { App } from './services.ts';

/** Serves a description of the routes that are registered after it, generated from their schemas. */
export async function describeRoutes(app: App): Promise<void> {
  // Loaded on first use, since only a reader of the description needs it.
  let provider: typeof import('fastify-type-provider-zod');

  await app.register(swagger, {
    transform: (route) => provider.jsonSchemaTransform(route),
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'essence-relay',
        version: VERSION,
        description: 'An error is {"error": {"code", "message"}}.',
      },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
  });

  app.get(
    '/openapi.json',
    { schema: { tags: ['operations'], summary: 'This document', security: [] } },
    async () => {
      provider = await import('fastify-type-provider-zod');
      return app.swagger();
    },
  );
}
