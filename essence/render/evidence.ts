// Finds the runtime values that the failing line or the message names, wherever in the event they are.
import type { Data, EventFacts, Frame, Json } from '../model/facts.ts';
import { faultFrame, underlying } from '../model/stack.ts';
import { dataOf, steps } from './breadcrumbs.ts';

export type Assignment = [name: string, value: Json];

/** A sender decides how much data there is. */
const MOST_NODES = 3000;
const MOST_DEPTH = 4;
const MOST_FOUND = 12;
const CALLERS = 3;
/** A local this short is shown whole, so nothing inside it needs a place of its own. */
const SHOWN_WHOLE = 80;

function namesIn(text: string | null | undefined): string[] {
  return text?.slice(0, 500).match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? [];
}

/** Not an object's address, a class name alone, a module or a function, which SDKs send as if they were values. */
function isTelling(value: Json): boolean {
  return (
    typeof value !== 'string' || !/^<.* at 0x[\da-f]+>$|^<(module|class|function) |^<[A-Z]\w*>$/.test(value)
  );
}

function pick(variables: Data, names: string[]): Assignment[] {
  return [...new Set(names)]
    .filter((name) => Object.hasOwn(variables, name))
    .map((name): Assignment => [name, variables[name] ?? null])
    .filter(([, value]) => isTelling(value));
}

/** A frame's variables that its failing line names, then those that the lines before it name. */
export function localsNamed(frame: Frame | undefined): Assignment[] {
  const variables = frame?.locals ?? {};
  const lines = frame?.source
    ? [frame.source.line, ...frame.source.before.slice(-2)]
    : Object.keys(variables);
  return pick(variables, lines.flatMap(namesIn));
}

/** The names that the failing lines and the messages use. */
export function namesAtFault(event: EventFacts): Set<string> {
  const exceptions = [event.exceptions[0], ...underlying(event).slice(0, 1)];
  return new Set(
    exceptions.flatMap((exception) => [
      ...namesIn(faultFrame(exception)?.source?.line),
      // A message's shortest words are grammar.
      ...namesIn(exception.value).filter((word) => word.length > 2),
    ]),
  );
}

/**
 * What the fault frame's own locals do not show: values under a name that is at fault, or that the message quotes, in
 * any frame or breadcrumb. Then what the nearest callers passed.
 */
export function valuesNamed(event: EventFacts): Assignment[] {
  const [reported] = event.exceptions;
  const fault = faultFrame(reported);
  const names = namesAtFault(event);
  const quoted = new Set(reported.value?.slice(0, 500).match(/(?<=['"`])[^'"`\s]{2,60}(?=['"`])/g));
  const shown = localsNamed(fault);
  const found: Assignment[] = [];
  const seen = new Set(shown.map((entry) => JSON.stringify(entry)));
  let nodes = MOST_NODES;

  function add(entry: Assignment): void {
    const key = JSON.stringify(entry);
    if (!seen.has(key) && entry[1] !== reported.value && found.length < MOST_FOUND) found.push(entry);
    seen.add(key);
  }

  function search(data: Json | undefined, depth = 0): void {
    if (typeof data !== 'object' || data === null || depth > MOST_DEPTH) return;
    for (const [key, value] of Object.entries(data)) {
      if (nodes-- <= 0) return;
      const named =
        names.has(key) || (!Array.isArray(data) && typeof value === 'string' && quoted.has(value));
      const short = named && JSON.stringify(value).length <= SHOWN_WHOLE;
      if (named && isTelling(value) && (short || typeof value !== 'object')) add([key, value]);
      else search(value, depth + 1);
    }
  }

  const inside = new Set(
    shown.filter(([, value]) => JSON.stringify(value).length <= SHOWN_WHOLE).map(([name]) => name),
  );
  search(Object.fromEntries(Object.entries(fault?.locals ?? {}).filter(([name]) => !inside.has(name))));
  const callers = reported.frames.filter((frame) => frame.inApp && frame !== fault);
  for (const { locals } of callers) search(locals);
  for (const step of steps(event).reverse()) search(dataOf(step));
  for (const { locals = {}, source } of callers.slice(0, CALLERS))
    pick(locals, namesIn(source?.line)).forEach(add);
  return found;
}

/** Those that are at fault, and then those of the lines just before, where a value is often taken from its source. */
export function namesNearFault(event: EventFacts): string[] {
  const before = faultFrame(event.exceptions[0])?.source?.before.slice(-2).toReversed() ?? [];
  return [...new Set([...namesAtFault(event), ...before.flatMap(namesIn)])];
}

export function holdsName(value: Json, names: string[]): boolean {
  return namedFirst(value, names) !== value;
}

/** The same data, with each object's keys in another order: first those that have one of these names, or lead to one. */
export function namedFirst(data: Json, names: string[]): Json {
  const ranks = new Map(names.map((name, rank) => [name, rank]));
  let nodes = MOST_NODES;

  /** `rank` is that of the best name inside. Data that holds none is given back as it is. */
  function order(value: Json, depth: number): { value: Json; rank: number } {
    if (typeof value !== 'object' || value === null || depth > MOST_DEPTH || nodes < 0)
      return { value, rank: Infinity };
    const entries = Object.entries(value).map(([key, entry]) => {
      nodes--;
      const inner = order(entry, depth + 1);
      return { key, value: inner.value, rank: Math.min(inner.rank, ranks.get(key) ?? Infinity) };
    });
    const rank = entries.reduce((best, entry) => Math.min(best, entry.rank), Infinity);
    if (rank === Infinity) return { value, rank };
    if (Array.isArray(value)) return { value: entries.map((entry) => entry.value), rank };
    entries.sort((a, b) => (a.rank === b.rank ? 0 : a.rank - b.rank));
    return { value: Object.fromEntries(entries.map((entry) => [entry.key, entry.value])), rank };
  }
  return order(data, 0).value;
}
