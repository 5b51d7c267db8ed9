import type { EventFacts, IssueFacts } from '../model/facts.ts';
import type { Format } from '../model/terms.ts';
import type { Headline } from '../render/headline.ts';
import { screenEvent } from '../render/subject.ts';
import { screenValues } from '../render/values.ts';
import type { ViewPolicy } from '../strict/policy.ts';
import { createScreen } from '../strict/policy.ts';
import { type Rendered, renderDocument } from './document.ts';
import type { IssueState } from './screened.ts';
import { screenIssue } from './screened.ts';
import { renderText } from './text.ts';

/** Raise it with any change to what the builder or the guard makes of the same facts. Stored essences follow. */
export const BUILDER_VERSION = 3;

/** Builds both forms of an issue's essence. It drops content to fit, and never fails. */
export function buildEssence(
  facts: IssueFacts,
  now: number,
  policy: ViewPolicy = {},
): Record<Format, Rendered> {
  const screened = screenIssue(facts, policy);
  const state: IssueState = {
    ...facts,
    crashFreeRate: facts.release?.crashFreeRate ?? null,
    unhandledRate: facts.release?.unhandledRate,
    newInLatest: facts.firstRelease?.latest ?? false,
    shares: facts.setApartBy ?? [],
  };
  return {
    json: renderDocument(screened, state, now),
    text: renderText(screened, state, createScreen(policy)),
  };
}

/** How an event would headline its issue, and whether an essence of it would have nothing to quarantine. */
export function reviewEvent(event: EventFacts): { headline: Headline; clean: boolean } {
  const screen = createScreen();
  const { title, culprit, exceptionType, exceptionValue } = screenEvent(event, screen);
  screenValues(event, screen);
  return { headline: { title, culprit, exceptionType, exceptionValue }, clean: screen.quarantines === 0 };
}
