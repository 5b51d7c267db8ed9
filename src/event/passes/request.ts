import type { Json } from '../../../essence/model/facts.ts';
import { json, name, object, pairs, text } from '../loose.ts';
import type { Pass } from '../model.ts';

const FORM = /^[^\s=&]+=[^\s&]*(?:&[^\s=&]+=[^\s&]*)*$/;

/** The request. Its cookies and server environment are left behind: they hold secrets and explain no bug. */
export const request: Pass = (raw, event) => {
  const request = object(raw.request) ?? {};
  const [, url = null, urlQuery] = /^([^?#]+)(?:\?([^#]*))?/.exec(text(request.url) ?? '') ?? [];
  const stated = request.query_string || urlQuery;
  const query = pairs(typeof stated === 'string' ? [...new URLSearchParams(stated)] : stated);
  const headers = pairs(request.headers);
  const body = readBody(request.data, () => event.notes.push('request.data: nested too deeply'));
  if (url === null && body === undefined && Object.keys({ ...headers, ...query }).length === 0) return;

  event.request = { method: name(request.method), url, headers, body };
  if (Object.keys(query).length > 0) event.request.query = query;
};

/** A body that is JSON or a form is kept as data, so that its fields can be scrubbed by name. */
function readBody(body: unknown, onCut: () => void): Json | undefined {
  if (body === undefined || body === null || body === '') return undefined;
  if (typeof body !== 'string') return json(body, onCut);
  if (FORM.test(body) && !/^[{[]/.test(body)) return pairs([...new URLSearchParams(body)]);
  try {
    return json(JSON.parse(body), onCut);
  } catch {
    return text(body);
  }
}
