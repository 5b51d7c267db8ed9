export { ACTIONABILITY_SIGNALS, actionability } from './actionability.ts';
export { BUILDER_VERSION, buildEssence, FORMATS, type Format, reviewEvent } from './build.ts';
export { CHECKLIST } from './conformance/checklist.ts';
export { checkEssence, type Violation } from './conformance/index.ts';
export type { Rendered } from './document.ts';
export type * from './facts.ts';
export { inspect } from './guard/index.ts';
export { hydrate } from './hydration/index.ts';
export {
  DEFAULT_PAGE_TOKENS,
  MAX_PAGE_TOKENS,
  MIN_PAGE_TOKENS,
  type PageOptions,
  StaleCursorError,
} from './hydration/page.ts';
export { jsonSchema } from './json-schema.ts';
export { CLAMP, LADDER } from './ladder.ts';
export { GRAMMARS, SHORTENED_NAME } from './names.ts';
export { cut, REDACTED, type Safe } from './safe.ts';
export * from './schema.ts';
export { createScreen, type Screen } from './screen.ts';
export { faultFrame, isMinified } from './stack.ts';
export { TEXT_LADDER } from './text.ts';
export { estimateTokens } from './tokens.ts';
export { applyTrustPolicy, SECURITY_NOTICE, TRUST_RULE, type TrustPolicy } from './trust.ts';
