import type { HttpRequest, Json } from '../../../essence/model/facts.ts';
import { json, type Loose, name, object, pairs, text } from '../loose.ts';
import type { Pass } from '../model.ts';

const FORM = /^[^\s=&]+=[^\s&]*(?:&[^\s=&]+=[^\s&]*)*$/;

const HEADER_ATTRIBUTE = 'http.request.header.';

/** The request. Its cookies and server environment are left behind: they hold secrets and explain no bug. */
export const request: Pass = (raw, event) => {
  const attributes = object(object(object(raw.contexts)?.trace)?.data);
  const stated = { ...(attributes && requestOfSpan(attributes)), ...object(raw.request) };
  event.request = readRequest(stated, () => event.notes.push('request.data: nested too deeply'));
};

/** A request as Sentry's events have it, from the attributes of the span that served it. */
export function requestOfSpan(attributes: Loose): Loose {
  if (String(attributes['sentry.op']).endsWith('.client')) return {};
  const headers = Object.entries(attributes).filter(([key]) => key.startsWith(HEADER_ATTRIBUTE));
  return {
    method: attributes['http.request.method'] ?? attributes['http.method'],
    url: attributes['url.full'] ?? attributes['http.url'] ?? attributes['url.path'],
    query_string: attributes['url.query'],
    headers: headers.map(([key, value]) => [key.slice(HEADER_ATTRIBUTE.length), value]),
    data: attributes['http.request.body.data'],
  };
}

export function readRequest(request: Loose, onCut?: () => void): HttpRequest | null {
  // A fragment that starts with a slash is the route of a page.
  const [, address, urlQuery, route = '', routeQuery] =
    /^([^?#]+)(?:\?([^#]*))?(?:(#!?\/[^?]*)(?:\?(.*))?)?/.exec(text(request.url) ?? '') ?? [];
  const stated = request.query_string || urlQuery || routeQuery;
  const query = pairs(typeof stated === 'string' ? [...new URLSearchParams(stated)] : stated);
  const headers = pairs(request.headers);
  const body = readBody(request.data, onCut);
  if (!address && body === undefined && Object.keys({ ...headers, ...query }).length === 0) return null;

  const read = { method: name(request.method), url: address ? address + route : null, headers, body };
  return Object.keys(query).length > 0 ? { ...read, query } : read;
}

/** A body that is JSON or a form is kept as data, so that its fields can be scrubbed by name. */
function readBody(body: unknown, onCut?: () => void): Json | undefined {
  if (body === undefined || body === null || body === '') return undefined;
  if (typeof body !== 'string') return json(body, onCut);
  if (FORM.test(body) && !/^[{[]/.test(body)) return pairs([...new URLSearchParams(body)]);
  try {
    return json(JSON.parse(body), onCut);
  } catch {
    return text(body);
  }
}
