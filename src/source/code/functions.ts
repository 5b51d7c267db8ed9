// Finds the function that holds a line by walking up the indentation. The lines have no comments.

export interface Enclosing {
  /** Null at the top level, and in a function that has no name. */
  name: string | null;
  /** Its first and last line, from 0. Without a name, those of the file. */
  first: number;
  last: number;
}

const NAME = String.raw`[\p{L}_$][\p{L}\p{N}_$]*`;
const BY_KEYWORD = new RegExp(
  String.raw`(?<![.\w])(?:function[ *&]+|(?:defp?|fn|fun|func|sub|proc) +)(?:\([^)]*\) *|<[^>]*> *)?(?:[\w<>]+[.:])*(${NAME}[?!]?)(?<!\bfunc)`,
  'u',
);
/** `total = (cart) => {`, `total: async function () {`, `Page = memo(({`. */
const BY_ASSIGNMENT = new RegExp(
  String.raw`^\s*(?:[a-z]+ )*(?:[\w$]+\.)*#?(${NAME})(?:: [^=]+ =| :?=|=|:) *(?:(?:React\.)?(?:memo|forwardRef|useCallback)\()?(?:async *)?(?:func(?:tion)?\b|lambda\b|(?:<[^>]*>)?\((?:.*\)(?::.*)? *=>|\{?$)|${NAME} *=>)`,
  'u',
);
/** Where no keyword says so: `async total(cart) {`, `public int total(Cart cart)`, `int Cart::total()`. */
const METHOD = new RegExp(
  String.raw`^\s*(?:[\w$<>[\],.?*&@]+ +)*[*&#~]*(?:\w+::)*(${NAME}) *(?:<[^()]*>)?\(`,
  'u',
);
const OBJECTIVE_C = /^[-+] *\([^)]*\) *(\w+)/;
const STATEMENT =
  /^\s*(?:\} *)?(?:if|else|for|foreach|while|do|switch|case|try|catch(?= \()|using|lock|synchronized(?= *\()|return|throw|await|yield|new|with|function|class|record|async(?= *\())\b/;
const HAS_KEYWORD = /\.(?:pyx?|rb|rake|cr|php|go|rs|kt|scala|swift|exs?|lua|pl|pm|gd|zig|nim|jl)$/;
/** The end of a signature that runs over several lines, or a brace on a line of its own. */
const CONTINUES = /^\s*(?:[){]|\}[:,)]|>|where\b|rescue\b|ensure\b)/;
const LONGEST_LINE = 300;

const indentOf = (line: string): number => line.search(/\S/);

/** `at` counts from 0. */
export function functionAt(lines: string[], at: number, path: string): Enclosing {
  let limit = Number.POSITIVE_INFINITY;
  let opensBlock = false;
  for (let first = at; first >= 0 && limit > 0; first--) {
    const line = lines[first] ?? '';
    const indent = indentOf(line);
    if (indent < 0 || indent >= limit || /^\s*#\s*(?:if|else|endif|region)/.test(line)) continue;
    if (CONTINUES.test(line)) {
      [limit, opensBlock] = [indent + 1, opensBlock || /^\s*\{$|\)[^=]*\{$/.test(line)];
      continue;
    }
    // A signature's last line may be indented as the body is.
    const name = declaredName(
      line,
      path,
      opensBlock || (first < at && /[,(]$/.test(line) && hasModifier(line)),
    );
    if (name) return { name, first, last: endOf(lines, Math.max(first, at), indent) };
    [limit, opensBlock] = [indent, false];
  }
  return { name: null, first: 0, last: lines.length - 1 };
}

/** Whether some line declares a function of this name. */
export function declares(lines: string[], name: string, path: string): boolean {
  return lines.some((line) => line.includes(name) && declaredName(line, path, false) === name);
}

const hasModifier = (line: string): boolean => /^\s*(?:public|private|protected|internal|static) /.test(line);

function declaredName(whole: string, path: string, opensBlock: boolean): string | undefined {
  const line = whole.slice(0, LONGEST_LINE).replace(/(["'`]).*?\1/g, '""');
  // Where functions have a keyword, `total = (` opens a long expression and no list of parameters.
  const isExpression = HAS_KEYWORD.test(path) && /[=:] *\(\{?$/.test(line);
  const named =
    BY_KEYWORD.exec(line) ?? (isExpression ? null : BY_ASSIGNMENT.exec(line)) ?? OBJECTIVE_C.exec(line);
  if (named || HAS_KEYWORD.test(path) || STATEMENT.test(line)) return named?.[1];
  const isSignature = opensBlock || /\)(?:[^=()]*\{| *=>.*;| *\{.*\})$/.test(line);
  return isSignature && !/\bfunction *\(/.test(line) ? METHOD.exec(line)?.[1] : undefined;
}

function endOf(lines: string[], from: number, indent: number): number {
  for (let at = from + 1; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (indentOf(line) >= 0 && indentOf(line) <= indent && !CONTINUES.test(line)) return at - 1;
  }
  return lines.length - 1;
}
