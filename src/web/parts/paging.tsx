// A cursor leads only forward, so a page's address also carries those that led to it.
import type { ComponentChildren } from 'preact';
import { z } from 'zod';
import { here, href, type Query, readInput, type Visit } from '../visit.ts';

const input = z.object({ trail: z.string().optional(), cursor: z.string().optional() });

/** The cursors that lead from the first page to this one. */
export function cursorsOf(visit: Visit): string[] {
  const { trail, cursor } = readInput(visit, input);
  return cursor === undefined ? [] : [...(trail?.split(' ') ?? []), cursor];
}

/** The parameters of the page that these cursors lead to. */
export function pageAt(cursors: string[]): Query {
  return { cursor: cursors.at(-1), trail: cursors.slice(0, -1).join(' ') || undefined };
}

export function Paging({
  visit,
  next,
  children,
}: {
  visit: Visit;
  next: string | null;
  children?: ComponentChildren;
}) {
  const cursors = cursorsOf(visit);
  const link = (name: string, rel: string, to: string[]) => (
    <a class="button" rel={rel} href={href(visit.services, here(visit), pageAt(to))}>
      {name}
    </a>
  );
  return (
    <nav id="pages" class="paging" aria-label="Pages">
      {children}
      {cursors.length > 1 && link('First page', 'first', [])}
      {cursors.length > 0 && link('Previous page', 'prev', cursors.slice(0, -1))}
      {next && link('Next page', 'next', [...cursors, next])}
    </nav>
  );
}
