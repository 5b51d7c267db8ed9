import type { TrustPolicy } from '../trust/policy.ts';
import type { Screen } from '../trust/screen.ts';
import { labelledScreen } from '../trust/screen.ts';
import type { Known } from './names.ts';
import { strictScreen } from './screen.ts';

export interface ViewPolicy extends TrustPolicy {
  /** Show only this text and the relay's own, and mask the rest. */
  strict?: Known;
}

export function createScreen(policy: ViewPolicy = {}): Screen {
  return policy.strict ? strictScreen(labelledScreen(policy), policy.strict) : labelledScreen(policy);
}
