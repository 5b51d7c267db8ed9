import type { IssueFacts } from '../model/facts.ts';
import type { Essence } from '../model/schema.ts';
import type { Format, HydrationPart } from '../model/terms.ts';
import { HYDRATION_PARTS } from '../model/terms.ts';
import { priced } from '../render/tokens.ts';
import type { ViewPolicy } from '../strict/policy.ts';
import { identifier, type Screened } from '../trust/safe.ts';
import { changes } from './changes.ts';
import { event } from './event.ts';
import { frames } from './frames.ts';
import { logs } from './logs.ts';
import { type Hydration, type PageFacts, type PageOptions, renderPage } from './page.ts';
import { trace } from './trace.ts';

export type Handle = Screened<Essence['hydration'][number]>;

const HYDRATIONS: Record<HydrationPart, Hydration> = { frames, event, changes, trace, logs };

/** One page of what lies behind a handle, or the reason why nothing does. */
export function hydrate(part: HydrationPart, facts: IssueFacts, options: PageOptions = {}): string {
  const { missing, sections } = HYDRATIONS[part];
  const reason = missing(facts);
  if (!reason) return renderPage(facts, sections(facts), options).text;
  if (options.format === 'text') return `Not available: ${reason}.`;
  const answer = { issueId: identifier(facts.issueId), available: false, reason };
  return priced((estimatedTokens) => JSON.stringify({ ...answer, estimatedTokens })).text;
}

/** A page's estimate errs high on the whole, but a short one that is mostly hashes and names can miss by a few tokens. */
const withMargin = (estimate: number): number => estimate + 8;

/** The handles of each form of the essence. Each price comes from the very page that the tool answers with. */
export function handles(facts: PageFacts, { strict }: ViewPolicy): Record<Format, Handle[]> {
  const offered: Record<Format, Handle[]> = { json: [], text: [] };
  for (const part of HYDRATION_PARTS) {
    const { missing, reason, sections } = HYDRATIONS[part];
    const why = missing(facts);
    const costOf = (format: Format): number =>
      why ? 0 : withMargin(renderPage(facts, sections(facts), { strict, format }).tokens);
    const handle = {
      tool: `hydrate_${part}` as const,
      available: !why,
      estimatedTokens: costOf('json'),
      reason: why ?? reason(facts),
    };
    offered.json.push(handle);
    // A reader of the text essence may fetch a page in either form, so it is told the dearer one's price.
    offered.text.push({ ...handle, estimatedTokens: Math.max(handle.estimatedTokens, costOf('text')) });
  }
  return offered;
}
