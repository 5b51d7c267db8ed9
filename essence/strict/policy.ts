import type { TrustPolicy } from '../trust/policy.ts';
import type { Screen } from '../trust/screen.ts';
import { labelledScreen } from '../trust/screen.ts';
import { type Known, MOST_WORDS } from './reading.ts';
import { strictScreen } from './screen.ts';

export interface ViewPolicy extends TrustPolicy {
  /** Show only this text and the relay's own, and mask the rest. */
  strict?: Known;
}

/** In the strict view it shows no word that a sender chose, so one answer may use any number of these. */
export function createScreen(policy: ViewPolicy = {}): Screen {
  return policy.strict ? strictScreen(labelledScreen(policy), policy.strict, 0) : labelledScreen(policy);
}

/** The one screen of an answer that may show a few of the project's words, counting those that are `spent`. What the caller `asked` for is free. */
export function createAnswerScreen(policy: ViewPolicy, spent?: string[], asked?: string): Screen {
  const labelled = labelledScreen(policy);
  return policy.strict ? strictScreen(labelled, policy.strict, MOST_WORDS, spent, asked) : labelled;
}
