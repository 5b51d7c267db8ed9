import type { EventFacts } from '../model/facts.ts';
import { own, type Safe } from '../trust/safe.ts';
import { matchesCode } from './frames.ts';
import type { Known } from './names.ts';

/** The line of the text form that says how to read a mask, and how far the stack can be believed. */
export function legend(event: EventFacts, { vocabulary, indexing }: Known): Safe {
  const masks = event.vouched
    ? own`a person vouched for this event`
    : own`‹Aa› or (Aa) masks unknown text by its shape`;
  const matches = matchesCode(event);
  if (matches) return own`Strict view: ${masks}. The stack matches the project's code.`;
  if (indexing) return own`Strict view: ${masks}. The source is being indexed, so ask again to see more.`;
  if (vocabulary.length === 0)
    return own`Strict view: ${masks}. Give the project a repository (--repo) or upload source maps to see more.`;
  if (matches === null) return own`Strict view: ${masks}. There is no stack to check.`;
  return own`Strict view: ${masks}. The stack does not match the project's code, and may be forged.`;
}
