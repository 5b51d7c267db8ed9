// The request in one line. The line is cut at its end, so what the failing line reads goes first.

import type { Data, EventFacts } from '../model/facts.ts';
import { faultFrame } from '../model/stack.ts';
import { join, oneLine, own, type Safe } from '../trust/safe.ts';
import type { Screen } from '../trust/screen.ts';
import { pathOf } from './breadcrumbs.ts';
import { holdsName, namedFirst, namesNearFault } from './evidence.ts';

/** A query that the failure does not read may not push a body or a header off the line. */
const UNREAD_QUERY_LENGTH = 24;
const MOST_HEADERS = 2;

/** Line breaks and runs of spaces in its data are kept, since they may be the bug. */
export function showRequest(event: EventFacts, screen: Screen, length: number): Safe | null {
  const { request, transaction } = event;
  if (!request?.url) return transaction === null ? null : oneLine(screen.text(transaction).value);
  const { method, url, query, headers = {}, body } = request;
  const names = namesNearFault(event);
  const line = screen.text(`${method ?? ''} ${pathOf(url)}`.trimStart(), 'untrusted', [method, url]).value;
  const read = headersRead(event, headers);
  const givesWay = query !== undefined && (body !== undefined || read.length > 0) && !holdsName(query, names);
  const shownQuery =
    query === undefined
      ? ''
      : own`?${screen.data(namedFirst(query, names), givesWay ? UNREAD_QUERY_LENGTH : length)}`;
  return join(
    [
      own`${oneLine(line)}${shownQuery}`,
      ...read.map(([name, value]) => own`header ${screen.data({ [name]: value }, length / 2)}`),
      body === undefined ? null : screen.data(namedFirst(body, names), length),
    ],
    ' ',
  );
}

/** Each under the name that the code gives it: `x-tenant`, `HTTP_X_TENANT` or `headers.referer`. */
function headersRead({ exceptions: [reported] }: EventFacts, headers: Data) {
  const { line = '', before = [] } = faultFrame(reported)?.source ?? {};
  const code = [line, ...before.toReversed()]
    .map((text) => text.slice(0, 500))
    .filter((text, index) => index === 0 || /header|HTTP_/i.test(text));
  const spellings = code.flatMap((text) => {
    // A plain word such as `host` names a header only where the line speaks of headers.
    const words = text.match(/[A-Za-z][\w-]*/g) ?? [];
    return /header|\breq(?:uest)?\.get\(/i.test(text)
      ? words
      : words.filter((word) => /-|^HTTP_|^user_?agent$/i.test(word));
  });
  const plain = (name: string): string => name.toLowerCase().replace(/^http_|[-_]/g, '');
  const sent = new Map(Object.entries(headers).map(([name, value]) => [plain(name), value]));
  const read = new Map(spellings.filter((name) => sent.has(plain(name))).map((name) => [plain(name), name]));
  return [...read].slice(0, MOST_HEADERS).map(([key, name]) => [name, sent.get(key) ?? null] as const);
}
