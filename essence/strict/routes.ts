// A request's path is looked up among the project's routes, and printed as the project spells it.
import { endingsOf, type Table } from './table.ts';

/** Stands for a parameter in a route's key. */
const ANY = '*';
/** `:id`, `{id}`, `<int:id>`, `[id]`, `*rest`, or a segment with one of those in it. */
const PARAMETER = /^[:*]|[{<[(]/;
const MOST_SEGMENTS = 12;
/** Routers that are mounted in one another, or a prefix that a proxy adds. */
const MOST_PREFIXES = 2;

const segmentsOf = (path: string): string[] => path.split('/').filter(Boolean);

/** What routes that match the same paths have in common. */
export function routeKey(route: string): string {
  return segmentsOf(route)
    .map((segment) => `/${PARAMETER.test(segment) ? ANY : segment}`)
    .join('');
}

/** `path` has no origin and no query. */
export function findRoute(path: string, index: Table): string | undefined {
  const segments = segmentsOf(path);
  if (segments.length === 0) return '/';
  if (segments.length > MOST_SEGMENTS || path.includes('\t')) return undefined;
  const known = mounted(segments, index, MOST_PREFIXES).sort((a, b) => ownSegments(b) - ownSegments(a));
  if (ownSegments(known[0]) > 0) return known[0];
  for (let skipped = 1; skipped <= MOST_PREFIXES; skipped++) {
    const rest = mounted(segments.slice(skipped), index, 0).find((route) => ownSegments(route) > 0);
    if (rest) return `/…${rest}`;
  }
  return undefined;
}

function ownSegments(route = ''): number {
  return segmentsOf(routeKey(route)).filter((segment) => segment !== ANY).length;
}

/** Every way to spell these segments as one route under at most that many prefixes. */
function mounted(segments: string[], index: Table, prefixes: number): string[] {
  const found = spelled('r', segments, index);
  for (let end = 1; prefixes > 0 && end <= segments.length; end++)
    for (const prefix of spelled('m', segments.slice(0, end), index).slice(0, 1)) {
      const rests = end === segments.length ? [''] : mounted(segments.slice(end), index, prefixes - 1);
      found.push(...rests.map((rest) => prefix + rest));
    }
  return found;
}

function spelled(start: string, [first, ...rest]: string[], index: Table): string[] {
  if (first === undefined) return endingsOf(index, `${start}\t`, 1);
  return [...new Set([first, ANY])]
    .map((segment) => `${start}/${segment}`)
    .filter((longer) => endingsOf(index, longer, 1).length > 0)
    .flatMap((longer) => spelled(longer, rest, index));
}
