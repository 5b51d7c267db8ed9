// Artifacts are named by URL, where `~` stands for any origin. These are only ever compared, never fetched.
import { posix } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { storable } from '../event/loose.ts';

/** Keeps a URL within what PostgreSQL can index. */
export const URL_LENGTH = 800;
const PARTS = /^(~|[a-z][\w+.-]+:\/\/[^/?#]*)?([^?#]*)(\?[^#]*)?/i;

function split(url: string): { origin: string; path: string; query: string } {
  const [, origin = '', path = '', query = ''] = PARTS.exec(url.replaceAll('\\', '/')) ?? [];
  return { origin, path, query };
}

/** One spelling for a URL: a browser reports `%5Bid%5D` for the file that was uploaded as `[id]`. */
export function canonicalUrl(url: string): string {
  const { origin, path, query } = split(url);
  return storable(origin + percentDecoded(path).replace(/\/{2,}/g, '/') + query, URL_LENGTH);
}

/** The names that a script may have been uploaded under, the most exact first. */
export function uploadNames(url: string): string[] {
  const { origin, path, query } = split(url);
  const origins = origin === 'file://' ? [origin, '', '~'] : [origin, '~'];
  const names = origins.flatMap((start) => {
    const name = start + (start && !path.startsWith('/') ? `/${path}` : path);
    return [name + query, name];
  });
  return [...new Set(names.map(canonicalUrl))];
}

export function resolveUrl(reference: string, base: string): string {
  const target = split(reference);
  if (target.origin) return canonicalUrl(reference);
  const { origin, path } = split(base);
  const folder = target.path.startsWith('/') ? '' : posix.dirname(path);
  return canonicalUrl(origin + posix.join(folder, target.path) + target.query);
}

export function withoutQuery(url: string): string {
  return url.replace(/[?#].*/s, '');
}

/** Stands for the uploads of one release and dist, as a debug id stands for one file. */
export function releaseKey(version: string, dist: string): string {
  return `${version}\n${dist}`;
}
