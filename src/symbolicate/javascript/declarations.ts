// Reads functions' names from original source with patterns. That may be TypeScript, JSX or a Vue file, which no one
// parser takes.

const NAME = String.raw`[\p{ID_Start}_$#][\p{ID_Continue}$]*`;
const MODIFIERS = String.raw`(?:(?:export|default|public|private|protected|static|override|readonly|async|get|set|const|let|var)\s+)*`;
/** React's wrappers, which give back the function that they are given. */
const WRAPPER = String.raw`(?:(?:React\.)?(?:useCallback|memo|forwardRef)(?:<.*>)?\(\s*)*`;
const BINDING = String.raw`${MODIFIERS}(?:[\w$]+\.)*(${NAME})\s*(?::[^=]+)?=\s*${WRAPPER}`;
const RESERVED = String.raw`(?!(?:if|for|while|switch|catch|with|return|await|function|async)\b)`;

const pattern = (source: string): RegExp => new RegExp(source, 'u');

const IDENTIFIER = pattern(`^${RESERVED}${NAME}`);
const DECLARED = pattern(String.raw`^\s*${MODIFIERS}function\b\s*\*?\s*(${NAME})`);
const BOUND = pattern(String.raw`^\s*${BINDING}(?:async\s*)?$`);

/** Lines that open a named function. */
const HEADERS = [
  DECLARED,
  pattern(
    String.raw`^\s*${BINDING}(?:async\s*)?(?:function\b|(?:${NAME}|(?:<.*>)?\([^()]*\)(?::[^=]+)?)\s*=>)`,
  ),
  pattern(String.raw`^\s*${MODIFIERS}\*?${RESERVED}(${NAME})(?:<.*>)?\([^()]*\)(?::[^=]+)?\s*\{\s*$`),
];

/** Longer lines are generated code, where these patterns mislead. */
const LINE_LENGTH = 300;

export function identifierAt(line: string, column: number): string | undefined {
  return IDENTIFIER.exec(line.slice(column, column + LINE_LENGTH))?.[0];
}

/** The name of the function that starts here: `function name`, or `const name =` just before. */
export function declaredAt(line: string, column: number): string | undefined {
  const declared = DECLARED.exec(line.slice(column, column + LINE_LENGTH));
  return (declared ?? (column < LINE_LENGTH ? BOUND.exec(line.slice(0, column)) : null))?.[1];
}

/** The nearest named function that a position is indented under, or that opens earlier on its line. */
export function headerAbove(
  lines: string[],
  line: number,
  column: number,
): { name: string; line: number } | undefined {
  let depth = Infinity;
  let ending = '';
  for (let index = line; index >= 0 && depth > 0; index--) {
    const text = lines[index] ?? '';
    const indent = text.search(/\S/);
    if (indent < 0 || indent >= depth || /^\s*(?:\/[/*]|\*\s)/.test(text)) continue;
    if (text.length > LINE_LENGTH) return undefined;

    const before =
      index === line ? text.slice(0, column) : text.trimEnd() + (indent === depth - 1 ? ending : '');
    const name = HEADERS.map((header) => header.exec(before)?.[1]).find(Boolean);
    if (name) return { name, line: index };
    // `): Total {` ends a header that began further up, at the same depth.
    ending = index < line && /^\s*[)}].*(?:\{|=>)\s*$/.test(text) ? text.trim() : '';
    depth = ending ? indent + 1 : indent;
  }
  return undefined;
}
