// The routes that a project serves or calls, and the prefixes that its routers are mounted under.
import { ANY_HOLE } from '../../../essence/strict/template.ts';
import { entry } from '../../../essence/strict/vocabulary.ts';

/** A page or handler that a framework finds by its path: `app/(shop)/cart/[id]/page.tsx`. */
const ROUTE_FILE =
  /(?:^|\/)(?:app|pages|routes|server(?=\/api\/))((?:\/[^/]+)*?)(?:\/(?:\+?page|route|\+server|index))?(?:\.(?:get|post|put|patch|delete))?\.(?:[jt]sx?|vue|svelte|astro)$/;
const ROUTE = /^(?:\/[\w.~@:*?+<>[\]{}$-]+)+$/;
/** After these, a route need not begin with a slash: Django, Rails, Laravel, Nest, Spring and ASP.NET. */
const DECLARES =
  /(?:\b(?:re_)?path\(\s*|^\s*(?:get|post|put|patch|delete) +|Route::\w+\(|[@[](?:Http)?(?:Get|Post|Put|Patch|Delete|Route|Path)\w*\()$/m;
const MOUNTS =
  /(?:(?:\b(?:use|mount|[rR]oute|Group|group|nest|scope|namespace|register|basePath|Mount|MapGroup|Controller|RequestMapping|Path|PathPrefix|prefix)|\b(?:re_)?path)[( ]\s*(?:(?:value|path) *= *)?|(?:prefix|basePath|baseURL|baseUrl) *[:=] *)$/;
const LONGEST_ROUTE = 200;

export function routesOfFile(path: string): string[] {
  const route = ROUTE_FILE.exec(path)?.[1]?.replace(/\/\([^/]*\)/g, '');
  return route && ROUTE.test(route) ? [entry.route(route)] : [];
}

/** `before` is the code that leads up to the literal. */
export function routeEntries(literal: string, before: string, path: string): string[] {
  if (literal.length > LONGEST_ROUTE) return [];
  const call = before.slice(before.lastIndexOf('\n', before.length - 2) + 1).slice(-60);
  const isMount = MOUNTS.test(before.slice(-60));
  const written = literal
    .split(ANY_HOLE)
    .map((part, index) => (index % 2 === 0 ? part : ':param'))
    .join('')
    // Without the host, which may come from a setting, the query, and the marks of a pattern.
    .replace(/^(?:https?:\/\/[^/]*|:param(?=\/)|\^)|\?[\w:].*|\/?\$?$/g, '')
    .replace(/\(\?P<(\w+)>[^)]*\)/g, '<$1>')
    .replace(/(?<=\w):param/g, '');
  const isRelative = !written.startsWith('/') && (isMount || DECLARES.test(call) || /urls\.py$/.test(path));
  const route = isRelative ? `/${written}` : written;
  if (!ROUTE.test(route)) return [];
  return isMount ? [entry.route(route), entry.mount(route)] : [entry.route(route)];
}
