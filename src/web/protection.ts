import helmet from '@fastify/helmet';
import type { FastifyRequest } from 'fastify';
import type { App, Services } from '../http/services.ts';
import { Problem } from '../problem.ts';

export function isHttps({ settings }: Services): boolean {
  return settings.publicUrl?.startsWith('https:') === true;
}

/** Sets the headers that confine a page, and refuses changes that another site's page asks for. */
export async function protect(app: App, services: Services): Promise<void> {
  await app.register(helmet, {
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'none'"],
        scriptSrc: ["'self'"],
        styleSrc: ["'self'"],
        imgSrc: ["'self'"],
        connectSrc: ["'self'"],
        formAction: ["'self'"],
        baseUri: ["'none'"],
        frameAncestors: ["'none'"],
      },
    },
    strictTransportSecurity: isHttps(services) && { includeSubDomains: false },
    // Under `no-referrer` a browser would send our own forms with `Origin: null`.
    referrerPolicy: { policy: 'same-origin' },
    xFrameOptions: { action: 'deny' },
  });

  app.addHook('onRequest', async (request, reply) => {
    reply.header('cache-control', 'no-store');
    if (request.method === 'POST' && !isFromOurPage(request, services))
      throw new Problem(
        'forbidden',
        "Another site sent this request. Make the change from the relay's own page.",
      );
  });
}

/** SameSite is not enough: to a cookie, every port of localhost is the same site. */
function isFromOurPage({ headers }: FastifyRequest, { publicUrl }: Services): boolean {
  const { origin, host, 'sec-fetch-site': site } = headers;
  // Browsers send this only to https and localhost. Elsewhere they still name the origin of every POST.
  if (site !== undefined) return site === 'same-origin';
  return origin === undefined || origin === new URL(publicUrl()).origin || origin === `http://${host}`;
}
