import type { IssueFacts } from '../model/facts.ts';
import { type Essence, HYDRATION_PARTS, type HydrationPart } from '../model/schema.ts';
import { priced } from '../render/tokens.ts';
import type { TrustPolicy } from '../trust/policy.ts';
import { identifier, type Screened } from '../trust/safe.ts';
import { changes } from './changes.ts';
import { event } from './event.ts';
import { frames } from './frames.ts';
import { logs } from './logs.ts';
import { type Hydration, type PageOptions, renderPage } from './page.ts';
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

/** Each price comes from the very page that the tool answers with. */
export function handles(facts: IssueFacts, { strict }: TrustPolicy): Handle[] {
  return HYDRATION_PARTS.map((part) => {
    const { missing, reason, sections } = HYDRATIONS[part];
    const tool = `hydrate_${part}` as const;
    const why = missing(facts);
    if (why) return { tool, available: false, estimatedTokens: 0, reason: why };
    return {
      tool,
      available: true,
      estimatedTokens: withMargin(renderPage(facts, sections(facts), { strict }).tokens),
      reason: reason(facts),
    };
  });
}

/** A reader of the text essence may fetch a page in either form, so its prices are those of the dearer one. */
export function pricedForText(facts: IssueFacts, offered: Handle[], { strict }: TrustPolicy): Handle[] {
  return offered.map((handle) => {
    if (!handle.available) return handle;
    const { sections } = HYDRATIONS[handle.tool.replace('hydrate_', '') as HydrationPart];
    const { tokens } = renderPage(facts, sections(facts), { strict, format: 'text' });
    return { ...handle, estimatedTokens: Math.max(handle.estimatedTokens, withMargin(tokens)) };
  });
}
