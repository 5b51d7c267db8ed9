// The plain strings of an essence carry no label, so each must look like a name of its kind and not like prose.

const TYPE_WORD = String.raw`[\p{L}\p{M}\p{N}_$.:\\/<>,*&#@+=()[\]-]+`;
const TYPE_SUFFIX = String.raw`(?:error|exception|failure|failed|\d{3}|\[[A-Z\d_]+\])`;
const RELEASE_WORD = String.raw`[\p{L}\p{N}_.,@+:/~#=()-]+`;
const ENVIRONMENT_WORD = String.raw`[\p{L}\p{N}_.@+:/#()[\]-]+`;
const PATH_WORD = String.raw`[\p{L}\p{M}\p{N}_$.:/<>@+=,~%!()[\]{}-]+`;
const FUNCTION_WORD = String.raw`[\p{L}\p{M}\p{N}_$.:\\/<>,*&#@+=~!?^%|'·()[\]{}-]+`;

interface Grammar {
  length: number;
  pattern: RegExp;
}

/** No kind of name holds an address to visit, or passes for a redaction. */
const whole = (pattern: string): RegExp => new RegExp(String.raw`^(?!.*://|\[redacted:)(?:${pattern})$`, 'u');
const grammar = (length: number, pattern: string): Grammar => ({ length, pattern: whole(pattern) });

export const GRAMMARS = {
  /** `*errors.errorString`, `Fatal error`, `Error [ERR_X]`, `EXC_BAD_ACCESS / KERN_INVALID_ADDRESS`, `App Hanging` */
  type: grammar(
    160,
    String.raw`${TYPE_WORD}(?: ${TYPE_SUFFIX}|(?: / ${TYPE_WORD}){0,2})|\p{Lu}\w*(?: \p{Lu}[\w+#]*){1,4}`,
  ),
  /** `(*Planner).postcode`, `-[UIView layout:]`, `block in save` */
  function: grammar(240, `${FUNCTION_WORD}(?: ${FUNCTION_WORD}){0,2}`),
  /** `src/app/[id]/page.tsx`, `My App/Main View.swift` */
  file: grammar(240, `${PATH_WORD}(?: ${PATH_WORD}){0,3}`),
  /** `shop@2.14.0+77`, `My App 1.4 (212)` */
  release: grammar(120, String.raw`${RELEASE_WORD}|(?=.*\d)${RELEASE_WORD}(?: ${RELEASE_WORD}){1,3}`),
  /** `production`, `review/login-form`, `dev (local)` */
  environment: grammar(64, `${ENVIRONMENT_WORD}(?: ${ENVIRONMENT_WORD})?`),
  /** `ledger.jobs.reconcile`, `App\Billing` */
  logger: grammar(80, String.raw`[\w$.:\\/@-]+`),
} satisfies Record<string, Grammar>;

export type NameKind = keyof typeof GRAMMARS;

export function fitsGrammar(kind: NameKind, name: string): boolean {
  const { length, pattern } = GRAMMARS[kind];
  return name.length <= length && pattern.test(name);
}

/** What is left of a name of any kind once it is cut: words of the widest alphabet, and no more than a name has. */
export const SHORTENED_NAME = whole(String.raw`(?=\.{3}|.*\.{3}$)${FUNCTION_WORD}(?: ${FUNCTION_WORD}){0,4}`);

export function isShortenedName(kind: NameKind, name: string): boolean {
  return name.length <= GRAMMARS[kind].length && SHORTENED_NAME.test(name);
}
