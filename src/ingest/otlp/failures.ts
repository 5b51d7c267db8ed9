// An exception is recorded on each span that it passes. This finds the failures behind one request's records. Copies that
// arrive in other requests are found when they are recorded, in src/issues/recording/copies.ts.
import { parseStack, shortType } from '../../event/printed/index.ts';
import { digest } from '../../store/blob.ts';
import { type OtelSpan, secondsOf, type Thrown } from './request.ts';

export interface Failure {
  /** The innermost span that it was recorded on, and those above it as far as the request has them. */
  path: [OtelSpan, ...OtelSpan[]];
  /** The first record of it. */
  first: Thrown;
  /** The record that says most. */
  fullest: Thrown;
}

/** What tells one exception from another, for itself and then for each of its causes. */
type Keys = string[];

const MOST_ANCESTORS = 64;
/** What passed through a span was recorded as it ended, so only its last records are compared with those below. */
const LAST_RECORDS = 8;
/** In seconds. Two layers that record one exception on one span do so within this. */
const SAME_MOMENT = 0.02;
/** How much of one request's stacks is parsed to compare them. Past it, the type and the message decide. */
const PARSED = { characters: 4_000_000, forEachLine: 40 };

/** Gives a function from a span to its `path`. */
export function pathsIn(spans: OtelSpan[]): (span: OtelSpan) => Failure['path'] {
  const byId = new Map(spans.map((span) => [`${span.traceId}${span.spanId}`, span]));
  return (span) => {
    const path: Failure['path'] = [span];
    for (let above = span; !above.isRoot && path.length < MOST_ANCESTORS; path.push(above)) {
      const parent = byId.get(`${above.traceId}${above.parentId}`);
      if (!parent || parent === span) break;
      above = parent;
    }
    return path;
  };
}

export function failuresIn(spans: OtelSpan[]): Failure[] {
  const pathOf = pathsIn(spans);
  const carries = createComparison();
  const copies = new Set<Thrown>();
  const failures = spans.flatMap((span) => {
    const path = span.exceptions.length > 0 ? pathOf(span) : null;
    return span.exceptions.flatMap((first, index): Failure[] => {
      if (!path) return [];
      const next = span.exceptions[index + 1];
      const later = [
        ...(next && (next.stack !== first.stack || apart(first, next) < SAME_MOMENT) ? [next] : []),
        ...path.slice(1).flatMap(({ exceptions }) => exceptions.slice(-LAST_RECORDS)),
      ].filter((outer) => carries(outer, first, span.origin.platform));
      for (const copy of later) copies.add(copy);
      // Python's stack grows as the exception rises, and a wrapper's holds its cause.
      const fullest = span.origin.platform === 'go' ? first : (later.findLast(({ stack }) => stack) ?? first);
      return [{ path, first, fullest }];
    });
  });
  return failures.filter(({ first }) => !copies.has(first));
}

/** Gives a function that says whether `outer` is `inner` again, or was thrown around it. */
function createComparison(): (outer: Thrown, inner: Thrown, platform: string) => boolean {
  const known = new Map<Thrown, Keys>();
  let room = PARSED.characters;

  function keysOf(thrown: Thrown, platform: string): Keys | undefined {
    if (!known.has(thrown) && room > 0) {
      const stack = thrown.stack ?? '';
      room -= stack.length + PARSED.forEachLine * stack.split('\n').length;
      known.set(thrown, readKeys(thrown, platform));
    }
    return known.get(thrown);
  }

  return (outer, inner, platform) => {
    // Go's stack shows where an error was recorded, and Go wraps one by putting words before its message.
    if (platform === 'go') return endOf(outer).endsWith(endOf(inner));
    const [outerKeys, innerKeys] =
      outer.stack && inner.stack ? [keysOf(outer, platform), keysOf(inner, platform)] : [];
    if (outerKeys && innerKeys) return outerKeys.includes(innerKeys[0] ?? '');
    return outer.type === inner.type && endOf(outer) === endOf(inner);
  };
}

const endOf = ({ message, type }: Thrown): string => (message ?? type ?? '').slice(-200);

const apart = (a: Thrown, b: Thrown): number => Math.abs((secondsOf(a.time) ?? 0) - (secondsOf(b.time) ?? 0));

function readKeys({ type, message, stack }: Thrown, platform: string): Keys {
  const exceptions = (stack && parseStack(stack, { platform, message })?.exceptions) || [
    { type, value: message, frames: [] },
  ];
  return exceptions.map(({ type: printed, value, frames: [innermost] }, index) => {
    const own = index === 0 ? [printed ?? type, value || message] : [printed, value];
    return digest(
      JSON.stringify([shortType(own[0]), own[1]?.trim() ?? '', innermost?.filename, innermost?.lineno]),
    );
  });
}
