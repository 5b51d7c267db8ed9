// A form sends all of a project's settings, and a colleague may have changed some since its page was loaded.
// Only what the visitor changed is saved.
import { isDeepStrictEqual } from 'node:util';

type Settings = Record<string, unknown>;

const isGroup = (value: unknown): value is Settings =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A setting that is off is null, false, an empty list or absent, depending on who wrote it. */
function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(plain) : undefined;
  if (!isGroup(value)) return value || undefined;
  const entries = Object.entries(value).map(([name, each]) => [name, plain(each)]);
  const set = entries.filter(([, each]) => each !== undefined);
  return set.length > 0 ? Object.fromEntries(set) : undefined;
}

const same = (a: unknown, b: unknown): boolean => isDeepStrictEqual(plain(a), plain(b));
const without = (list: unknown[], others: unknown[]): unknown[] =>
  list.filter((entry) => !others.some((other) => same(entry, other)));

/**
 * The `changes` that apply the visitor's edits to the settings as they are `now`. `clashes` has the present value of
 * each setting that both changed, in which the visitor's edit wins.
 */
export function mergeSettings(loaded: Settings, edited: Settings, now: Settings) {
  const changes: Settings = {};
  const clashes: Settings = {};
  for (const [name, mine] of Object.entries(edited)) {
    const [base, theirs] = [loaded[name], now[name]];
    if (mine === undefined || same(mine, base)) continue;
    if (isGroup(mine)) {
      const inner = mergeSettings(isGroup(base) ? base : {}, mine, isGroup(theirs) ? theirs : {});
      if (Object.keys(inner.changes).length > 0) changes[name] = inner.changes;
      for (const [key, value] of Object.entries(inner.clashes)) clashes[`${name}.${key}`] = value;
      continue;
    }
    changes[name] = mine;
    if (same(theirs, base) || same(theirs, mine)) continue;
    if (Array.isArray(mine) && Array.isArray(base) && Array.isArray(theirs)) {
      const removed = without(base, mine);
      changes[name] = [...without(theirs, removed), ...without(without(mine, base), theirs)];
      // An entry that is edited is removed and added, so one that both removed may be one that both edited.
      if (without(removed, theirs).length === 0) continue;
      changes[name] = mine;
    }
    clashes[name] = theirs;
  }
  return { changes, clashes };
}
