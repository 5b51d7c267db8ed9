import { array, type Loose, object, whole } from '../loose.ts';
import type { Pass } from '../model.ts';

/** Fields whose content is the app's own data. Elsewhere a list or an object has a fixed form, with no room for a mark. */
const FREE_DATA = new Set(['vars', 'extra', 'data', 'contexts']);
const MESSAGES = new Set(['value', 'message', 'formatted']);
const MOST_DEPTH = 32;

/** Marks the values that the SDK cut or removed. It says which in `_meta`, a tree of the same shape as the event. */
export const cuts: Pass = (raw) => {
  const meta = object(raw._meta);
  if (meta) Object.assign(raw, marked(raw, meta, false, 0));
};

function marked(value: unknown, meta: Loose, isFree: boolean, depth: number): unknown {
  if (typeof value !== 'object' || value === null || depth > MOST_DEPTH) return value;
  const copy = (Array.isArray(value) ? [...value] : { ...value }) as Loose;
  for (const [key, below] of Object.entries(meta)) {
    if (!object(below) || !Object.hasOwn(copy, key) || key === 'length' || key === '__proto__') continue;
    const inner = marked(copy[key], below as Loose, isFree || FREE_DATA.has(key), depth + 1);
    const canMark = isFree || key === 'data' || (MESSAGES.has(key) && typeof inner === 'string');
    copy[key] = canMark ? withMark(inner, object((below as Loose)['']) ?? {}) : inner;
  }
  return copy;
}

function withMark(value: unknown, { len, rem }: Loose): unknown {
  const removed = array(rem).some((remark) => array(remark)[1] === 'x');
  if (removed && (value === '' || value === null)) return '[removed by the SDK]';

  const length = whole(len) ?? 0;
  if (typeof value === 'string')
    return removed && length > 0
      ? `${value.replace(/\.{3}$/, '')}... [cut by the SDK from ${length}]`
      : value;
  if (typeof value !== 'object' || value === null) return value;
  const more = length - Object.keys(value).length;
  if (more <= 0) return value;
  return Array.isArray(value) ? [...value, `... ${more} more`] : { ...value, '...': `${more} more` };
}
