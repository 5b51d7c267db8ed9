import type { FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { withoutBlanks } from '../../api/arguments.ts';
import type { Services } from '../http/services.ts';
import { type View, viewOf } from '../issues/read/view.ts';

/** One request for a page. */
export interface Visit {
  services: Services;
  request: FastifyRequest;
  reply: FastifyReply;
}

/** Parameters to set. An undefined one is taken out. */
export type Query = Record<string, string | number | undefined>;

/** What the signed-in visitor may see. */
export function viewFor({ services, request }: Visit, reveal = false): View {
  return viewOf(services, request.grant, reveal);
}

/** The fields of the path, the query and the form together. */
export function readInput<T>({ request }: Visit, schema: z.ZodType<T>): T {
  return schema.parse(Object.assign({}, ...[request.query, request.body, request.params].map(withoutBlanks)));
}

/** The address of one of our pages, under the public URL's path. Whatever `path` holds, it is on this site. */
export function href({ publicUrl }: Services, path: string, query: Query = {}): string {
  const url = URL.parse(path, 'http://relay/') ?? new URL('http://relay/');
  for (const [name, value] of Object.entries(query)) {
    if (value === undefined) url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  const page = url.origin === 'http://relay' ? url.pathname + url.search : '/';
  return `${new URL(publicUrl()).pathname}/${page}`.replace(/^([^?]*)/, (start) =>
    start.replace(/\/+/g, '/'),
  );
}

export function redirect({ services, reply }: Visit, path: string, query?: Query): FastifyReply {
  return reply.redirect(href(services, path, query), 303);
}
