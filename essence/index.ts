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
export { BUILDER_VERSION, buildEssence, reviewEvent } from './render/build.ts';
export type { Rendered } from './render/document.ts';
export { CLAMP, LADDER } from './render/ladder.ts';
export { TEXT_LADDER } from './render/text.ts';
export { estimateTokens } from './render/tokens.ts';
export { GRAMMARS, SHORTENED_NAME } from './trust/names.ts';
export { applyTrustPolicy, SECURITY_NOTICE, TRUST_RULE, type TrustPolicy } from './trust/policy.ts';
export { cut, REDACTED, type Safe, type Screened } from './trust/safe.ts';
export { createScreen, type Screen } from './trust/screen.ts';
