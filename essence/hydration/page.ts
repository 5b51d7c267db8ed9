import { createHash } from 'node:crypto';
import type { IssueFacts } from '../model/facts.ts';
import type { Format, Trust } from '../model/terms.ts';
import { estimateTokens, priced } from '../render/tokens.ts';
import type { ViewPolicy } from '../strict/policy.ts';
import { createAnswerScreen } from '../strict/policy.ts';
import { SECURITY_NOTICE } from '../trust/policy.ts';
import { head, identifier, own, type Safe } from '../trust/safe.ts';
import type { Screen } from '../trust/screen.ts';
import { type Item, PAGE_FORMS, type Page } from './forms.ts';

export const DEFAULT_PAGE_TOKENS = 2000;
/** An empty page with a cursor and a notice costs nearly this much. */
export const MIN_PAGE_TOKENS = 150;
export const MAX_PAGE_TOKENS = 25_000;
/** The characters that the guard may read for a page beyond those that it can show. The page then ends early. */
const SPARE_GUARDED = 48 * 1024;

/** The facts that pages show. */
export type PageFacts = Pick<
  IssueFacts,
  | 'issueId'
  | 'event'
  | 'feedback'
  | 'suspects'
  | 'leads'
  | 'fromHead'
  | 'changes'
  | 'similar'
  | 'began'
  | 'spans'
  | 'logs'
>;

/** A list under one label. Its items are screened only when a page shows them. */
export interface Section {
  name: Safe;
  trust: Trust;
  /** It shows nothing but the event's own body, which a person can vouch for. */
  ofEvent?: boolean;
  items: ((screen: Screen) => Item)[];
}

/** One kind of depth behind an essence. */
export interface Hydration {
  /** Why there is nothing to show, if so. */
  missing(facts: PageFacts): Safe | null;
  /** The best of what there is, in a few of the relay's own words. */
  reason(facts: PageFacts): Safe;
  sections(facts: PageFacts): Section[];
}

export interface PageOptions extends ViewPolicy {
  maxTokens?: number;
  cursor?: string;
  format?: Format;
}

export class StaleCursorError extends Error {
  override readonly name = 'StaleCursorError';
  override readonly message =
    'This cursor does not fit the data as it is now. Pass the nextCursor of the same call, or leave cursor out to start over.';
}

interface Shown {
  section: Section;
  item: Item;
  quarantined: boolean;
}

/** An item, and how far into it when it is too long for one page. */
interface Position {
  index: number;
  offset: number;
}

/** One page of `sections` costing at most `maxTokens`. Following its cursors gives each item once. */
export function renderPage(
  facts: PageFacts,
  sections: Section[],
  options: PageOptions,
): { text: string; tokens: number } {
  const maxTokens = Math.max(options.maxTokens ?? DEFAULT_PAGE_TOKENS, MIN_PAGE_TOKENS);
  const entries = sections.flatMap((section) => section.items.map((show) => ({ section, show })));
  const form = PAGE_FORMS[options.format ?? 'json'];
  const edition = editionOf(facts, sections);
  const start = readCursor(options.cursor, edition, entries.length);

  function render(shown: Shown[], next: Position): { text: string; tokens: number } {
    const omitted = entries.length - next.index;
    const page: Page = {
      issueId: identifier(facts.issueId),
      eventId: start.index + start.offset === 0 ? identifier(facts.event.id) : undefined,
      sections: groupBySection(shown),
      continues: next.offset > 0 || undefined,
      omitted,
      nextCursor: omitted > 0 ? own`${next.index}.${next.offset}.${edition}` : null,
      securityNotice: shown.some(({ quarantined }) => quarantined) ? SECURITY_NOTICE : undefined,
    };
    return priced((tokens) => form.page(page, tokens));
  }

  /** As much as fits of an item's text, for an item that has no room even on a page of its own. */
  function renderPiece(whole: Shown): { text: string; tokens: number } {
    const rest = textOf(whole.item).slice(start.offset) as Safe;
    for (let length = Math.min(rest.length, maxTokens * 4); ; length = Math.floor(length * 0.85)) {
      const item = head(rest, length) || (String.fromCodePoint(rest.codePointAt(0) ?? 0x20) as Safe);
      const next =
        item === rest
          ? { index: start.index + 1, offset: 0 }
          : { ...start, offset: start.offset + item.length };
      const page = render([{ ...whole, item }], next);
      if (page.tokens <= maxTokens || length === 0) return page;
    }
  }

  const shown: Shown[] = [];
  const screen = createAnswerScreen(options);
  let spent = 0;
  for (const { section, show } of entries.slice(start.index)) {
    if (spent > maxTokens || screen.guarded > maxTokens * 4 + SPARE_GUARDED) break;
    const before = screen.quarantines;
    const item = show(section.ofEvent ? screen.forEvent(facts.event) : screen);
    shown.push({ section, item, quarantined: screen.quarantines > before });
    spent += estimateTokens(form.item(item, section.trust).slice(0, maxTokens * 4));
  }

  const [first] = shown;
  if (!first) return render([], start);
  while (start.offset === 0 && shown.length > 0) {
    const page = render(shown, { index: start.index + shown.length, offset: 0 });
    if (page.tokens <= maxTokens) return page;
    for (let excess = page.tokens - maxTokens; excess > 0 && shown.length > 0; ) {
      const { item, section } = shown.pop() as Shown;
      excess -= estimateTokens(form.item(item, section.trust));
    }
  }
  return renderPiece(first);
}

function textOf(item: Item): Safe {
  return typeof item === 'string' ? item : (JSON.stringify(item.fields) as Safe);
}

function groupBySection(shown: Shown[]): Page['sections'] {
  const groups = new Map<Section, Item[]>();
  for (const { section, item } of shown) groups.get(section)?.push(item) ?? groups.set(section, [item]);
  return [...groups].map(([{ name, trust }, items]) => ({ name, trust, items }));
}

/** Changes when the listing does, so that a cursor cannot silently skip or repeat. */
function editionOf({ issueId, event }: PageFacts, sections: Section[]): number {
  const outline = sections.map(({ name, items }) => [name, items.length]);
  return (
    createHash('sha256')
      .update(JSON.stringify([issueId, event.id, outline]))
      .digest()
      .readUInt32BE() % 1e6
  );
}

function readCursor(cursor: string | undefined, edition: number, count: number): Position {
  if (!cursor) return { index: 0, offset: 0 };
  const [, index, offset, stated] = /^(\d+)\.(\d+)\.(\d+)$/.exec(cursor) ?? [];
  if (stated !== String(edition) || Number(index) >= count) throw new StaleCursorError();
  return { index: Number(index), offset: Number(offset) };
}
