import type { FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { withoutBlanks } from '../../api/arguments.ts';
import type { Answer, OperationName } from '../../api/index.ts';
import type { Screened } from '../../essence/trust/safe.ts';
import { createCall } from '../http/call.ts';
import type { Services } from '../http/services.ts';
import type { View } from '../issues/view.ts';
import { viewOf } from '../issues/view.ts';

/** One request for a page. */
export interface Visit {
  services: Services;
  request: FastifyRequest;
  reply: FastifyReply;
  /** The secret of the visitor's session. */
  session?: string;
  /** What came of the form that led to this page. */
  receipt?: Receipt;
}

/** A form's fields, as the browser sent them. */
export type Typed = Record<string, string | string[] | undefined>;

/** What a form's handler has to say to the page that it leads to. */
export interface Receipt {
  /** What was typed into the form that posts to `action`, and is not saved yet. */
  unsaved?: { action: string; typed: Typed };
  /** Why nothing was changed. */
  refusal?: string;
  question?: Question & { action: string; typed: Typed };
  news?: { text: string; failed?: boolean }[];
  /** A new token or invitation link. */
  secret?: { caption: string; text: string };
  /** The id of the issue whose quarantined text is to show. */
  revealed?: number;
}

/** What is asked before a step that cannot be undone. */
export interface Question {
  title: string;
  consequences: string[];
  /** The words of each button that goes ahead, by the value that it sends. */
  answers: Record<string, string>;
}

/** Parameters to set. An undefined one is taken out. */
export type Query = Record<string, string | number | undefined>;

/** What the signed-in visitor may see. */
export function viewFor({ services, request }: Visit, reveal = false): View {
  return viewOf(services, request.grant, reveal);
}

/** Runs an operation as the visitor, so that a page is held to the same scopes and checks as the API. */
export async function operate<Name extends OperationName>(
  { services, request }: Visit,
  name: Name,
  input: object = {},
): Promise<Screened<Answer<Name>>> {
  return JSON.parse((await createCall(services, request.grant)(name, input)) || 'null');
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
  const page = url.origin === 'http://relay' ? url.pathname + url.search + url.hash : '/';
  return `${new URL(publicUrl()).pathname}/${page}`.replace(/^([^?]*)/, (start) =>
    start.replace(/\/+/g, '/'),
  );
}

/** This page's address, without what only tells of the last form. */
export function here({ request }: Visit): string {
  const url = new URL(request.method === 'GET' ? request.url : '/', 'http://relay');
  for (const name of ['receipt', 'changed', 'conflict']) url.searchParams.delete(name);
  return url.pathname + url.search;
}

export function redirect({ services, reply }: Visit, path: string, query?: Query): FastifyReply {
  return reply.redirect(href(services, path, query), 303);
}
