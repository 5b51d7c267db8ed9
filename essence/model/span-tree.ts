import type { Span } from './facts.ts';

/** A span, or a run of siblings with the same name, folded into one. */
export interface SpanRow {
  span: Span;
  depth: number;
  repeat: number;
  /** The time that they took together. */
  ms: number;
  /** The error happened in it, or in one of its descendants. */
  onPath: boolean;
  failing: boolean;
}

/**
 * A trace as the rows of a tree, depth first. The path to the failing span comes before all else, and siblings of
 * one name fold into one row, their children with them.
 */
export function spanTree(spans: Span[], failingId: string | null | undefined): SpanRow[] {
  const byId = new Map(spans.map((span) => [span.id, span]));
  const ordered = [...byId.values()].sort((a, b) => a.start - b.start || a.id.localeCompare(b.id));
  const parentOf = (span: Span): Span | undefined => byId.get(span.parentId ?? '');
  const failing = byId.get(failingId ?? '') ?? ordered.findLast(({ failure }) => failure !== null);

  const path = new Set<Span>();
  for (let span = failing; span && !path.has(span); span = parentOf(span)) path.add(span);

  const children = new Map<Span | undefined, Span[]>();
  for (const span of ordered)
    children.get(parentOf(span))?.push(span) ?? children.set(parentOf(span), [span]);

  const rows: SpanRow[] = [];
  const unplaced = new Set(ordered);

  // A loop and not recursion, because a sender chooses how deep the tree is.
  function walk(roots: Span[]): void {
    const pending = fold(roots, 0);
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { group, depth } = next;
      const [span] = group;
      const ms = group.reduce((sum, { start, end }) => sum + end - start, 0);
      rows.push({ span, depth, repeat: group.length, ms, onPath: path.has(span), failing: span === failing });
      const below = group.flatMap((member) => children.get(member) ?? []);
      for (const child of fold(below, depth + 1)) pending.push(child);
    }
  }

  /** Groups of siblings with the same name, in reverse, so that a stack pops them in order. */
  function fold(siblings: Span[], depth: number): { group: [Span, ...Span[]]; depth: number }[] {
    const groups = new Map<string, [Span, ...Span[]]>();
    for (const span of siblings.toSorted((a, b) => Number(path.has(b)) - Number(path.has(a)))) {
      if (!unplaced.delete(span)) continue;
      const key = path.has(span) ? span.id : JSON.stringify([span.op, span.name, span.failure, span.project]);
      groups.get(key)?.push(span) ?? groups.set(key, [span]);
    }
    return [...groups.values()].reverse().map((group) => ({ group, depth }));
  }

  walk(children.get(undefined) ?? []);
  // Spans that are each other's parents hang from no root.
  for (const span of unplaced) walk([span]);
  return rows;
}
