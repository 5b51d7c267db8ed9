// The request that an error arose in, where its SDK described it only on the span that served it.
import type { HttpRequest, Span } from '../../essence/model/facts.ts';
import type { ErrorEvent } from './model.ts';
import { readRequest, requestOfSpan } from './passes/request.ts';

/** The event's own request, with what it lacks taken from the nearest server span above the error. */
export function servedRequest({ request, trace }: ErrorEvent, spans: Span[]): HttpRequest | null {
  const unvisited = new Map(spans.filter(({ project }) => !project).map((span) => [span.id, span]));
  let span = unvisited.get(trace?.spanId ?? '');
  while (span && span.op !== 'http.server') {
    unvisited.delete(span.id);
    span = unvisited.get(span.parentId ?? '');
  }
  const served = span && readRequest(requestOfSpan(span.attributes));
  if (!served) return request;
  return request?.url ? { ...request, body: request.body ?? served.body } : served;
}
