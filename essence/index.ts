export type { Rendered } from './build/document.ts';
export { BUILDER_VERSION, buildEssence, reviewEvent } from './build/index.ts';
export { TEXT_LADDER } from './build/text.ts';
export { CHECKLIST } from './conformance/checklist.ts';
export { checkEssence, type Violation } from './conformance/index.ts';
export { inspect } from './guard/index.ts';
export { hydrate } from './hydration/index.ts';
export {
  DEFAULT_PAGE_TOKENS,
  MAX_PAGE_TOKENS,
  MIN_PAGE_TOKENS,
  type PageOptions,
  StaleCursorError,
} from './hydration/page.ts';
export { ACTIONABILITY_SIGNALS, actionability } from './model/actionability.ts';
export type * from './model/facts.ts';
export { jsonSchema } from './model/json-schema.ts';
export * from './model/schema.ts';
export { faultFrame, isMinified } from './model/stack.ts';
export * from './model/terms.ts';
export { CLAMP, LADDER } from './render/ladder.ts';
export { estimateTokens } from './render/tokens.ts';
export { createScreen } from './strict/policy.ts';
export { GRAMMARS, SHORTENED_NAME } from './trust/names.ts';
export { applyTrustPolicy, SECURITY_NOTICE, TRUST_RULE, type TrustPolicy } from './trust/policy.ts';
export { cut, REDACTED, type Safe, type Screened } from './trust/safe.ts';
export type { Screen } from './trust/screen.ts';
