// Tells comments and strings from code. It parses no language: it knows only how each writes those two.

interface Syntax {
  kinds: string;
  /** Patterns of whole comments. */
  comments: string[];
  /** The opening quotes of strings that hold code, and how that code opens. */
  interpolation?: [quotes: RegExp, opening: string];
  /** Patterns of code in which a quote opens no string. */
  opaque?: string[];
}

export type Token = { start: number; end: number } & (
  | { is: 'comment' }
  /** Its text as written, with the code that is interpolated at each odd place. */
  | { is: 'string'; parts: string[]; raw: boolean }
);

const SLASHES = ['//.*', String.raw`/\*[\s\S]*?(?:\*/|(?![\s\S]))`];
const MARKUP = String.raw`<!--[\s\S]*?(?:-->|(?![\s\S]))`;
const HASH = '#.*';
const DASHES = '--.*';
const TRIPLE = String.raw`(?:"""[\s\S]*?"""|'''[\s\S]*?''')`;
/** A string that stands as a statement. After a bracket, comma or operator it is a value. */
const DOCSTRING = String.raw`(?=[rRuU]?["'])(?<=^[ \t]*)(?<![(\[,=+%\\]\s*)[rRuU]?(?:${TRIPLE}|(?<=:\s*)(?:"[^"\n]*"|'[^'\n]*')(?=[ \t]*$))`;
const REGEX = String.raw`/(?<=(?:[(,=:[!&|?;>~]|\breturn|^) {0,40}/)(?![/*>])(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\[\n]){1,400}/`;
/** Also keeps a lifetime, a type variable or a prime from opening a string. */
const CHARACTER = String.raw`'(?:(?:\\.[^'\n]{0,8}|[^'\\\n])')?`;

const SYNTAXES: Syntax[] = [
  { kinds: 'js mjs cjs jsx ts mts cts tsx', comments: SLASHES, interpolation: [/`/, '${'], opaque: [REGEX] },
  { kinds: 'vue svelte astro', comments: [...SLASHES, MARKUP], interpolation: [/`/, '${'], opaque: [REGEX] },
  { kinds: 'py pyx gd', comments: [HASH, DOCSTRING], interpolation: [/f/i, '{'] },
  {
    kinds: 'rb rake cr coffee erb haml slim',
    comments: [HASH, MARKUP, String.raw`^=begin[\s\S]*?^=end`, String.raw`^__END__[\s\S]*`],
    interpolation: [/"|<</, '#{'],
    opaque: [REGEX],
  },
  {
    kinds: 'ex exs',
    comments: [HASH, String.raw`@\w*doc\s+(?:~[sS])?(?:${TRIPLE}|".*")`],
    interpolation: [/"/, '#{'],
  },
  { kinds: 'php', comments: [...SLASHES, MARKUP, String.raw`#(?!\[).*`], interpolation: [/"|<</, '{$'] },
  { kinds: 'kt kts scala groovy dart', comments: SLASHES, interpolation: [/["']/, '${'] },
  {
    kinds: 'cs cshtml razor',
    comments: [...SLASHES, MARKUP, String.raw`@\*[\s\S]*?\*@`],
    interpolation: [/\$/, '{'],
    opaque: [CHARACTER],
  },
  { kinds: 'swift', comments: SLASHES, interpolation: [/"/, '\\('] },
  {
    kinds: 'pl pm r jl nim',
    comments: [String.raw`#=[\s\S]*?=#`, HASH, String.raw`^=[a-z][\s\S]*?^=cut`, DOCSTRING],
  },
  { kinds: 'sql', comments: [DASHES, HASH, ...SLASHES] },
  { kinds: 'lua', comments: [String.raw`--\[=*\[[\s\S]*?\]=*\]`, DASHES] },
  { kinds: 'hs elm', comments: [String.raw`\{-[\s\S]*?-\}`, DASHES], opaque: [CHARACTER] },
  { kinds: 'ml fs', comments: [String.raw`\(\*(?!\))[\s\S]*?\*\)`, '//.*'], opaque: [CHARACTER] },
  { kinds: 'clj cljs cljc', comments: [';.*'], opaque: ["'"] },
  { kinds: 'erl', comments: ['%.*'] },
  { kinds: 'vb', comments: ["'.*"] },
];

/** Java, Go, Rust, C and their kin, and any language that is not listed. */
const LIKE_C: Syntax = { kinds: '', comments: SLASHES, opaque: [CHARACTER] };

const QUOTE = String.raw`(?:\b[rRfFbBuU]{1,2}|[$@]{1,2})?(?:"""|'''|["'\`])|<<[<~-]['"]?[A-Z_]+['"]?`;
const MOST_NESTING = 8;

const lexers = new Map(
  [...SYNTAXES, LIKE_C].flatMap((syntax) => {
    const { comments, opaque = ['(?!)'] } = syntax;
    const opener = new RegExp(`(${comments.join('|')})|(${opaque.join('|')})|${QUOTE}`, 'gm');
    return syntax.kinds.split(' ').map((kind) => [kind, { ...syntax, opener }] as const);
  }),
);

type Lexer = Syntax & { opener: RegExp };

/** The comments and strings of a file, in order. What lies between them is code. */
export function* tokens(text: string, path: string): Generator<Token> {
  const lexer = (lexers.get(path.slice(path.lastIndexOf('.') + 1).toLowerCase()) ?? lexers.get('')) as Lexer;
  // A quote that was never closed is not searched for again, which keeps the work linear.
  const unclosed = new Set<string>();
  for (let at = 0; ; ) {
    lexer.opener.lastIndex = at;
    const found = lexer.opener.exec(text);
    if (!found) return;
    const { 0: opening, 1: comment, 2: opaque, index: start } = found;
    at = start + opening.length;
    if (comment) yield { is: 'comment', start, end: at };
    if (comment || opaque || unclosed.has(opening)) continue;

    const string = readString(text, at, opening, lexer);
    if (string === 'unclosed') unclosed.add(opening);
    if (typeof string === 'string') continue;
    yield { is: 'string', start, ...string };
    at = string.end;
  }
}

/** The text with its comments blanked, and every line where it was. */
export function withoutComments(text: string, path: string): string {
  let [kept, at] = ['', 0];
  for (const token of tokens(text, path)) {
    let written = text.slice(token.start, token.end);
    if (token.is === 'comment') written = written.replace(/[^\n]+/g, '');
    else
      for (const code of token.parts.filter((_, index) => index % 2 === 1))
        written = written.replace(code, () => withoutComments(code, path));
    kept += text.slice(at, token.start) + written;
    at = token.end;
  }
  return (kept + text.slice(at)).replace(/(?<![ \t])[ \t]+$/gm, '');
}

/** Also without what its strings say, and without numbers of four digits or more. */
export function withoutLiterals(text: string, path: string): string {
  const code = (part: string): string => part.replace(/(?<![\w$])(?:0x[\da-f_]{2,}|\d[\d_]{3,})\w*/gi, '…');
  let [kept, at] = ['', 0];
  for (const { is, start, end } of tokens(text, path)) {
    kept +=
      code(text.slice(at, start)) +
      (is === 'string' ? "'…'" : '') +
      text.slice(start, end).replace(/[^\n]+/g, '');
    at = end;
  }
  return kept + code(text.slice(at));
}

function readString(text: string, from: number, opening: string, { interpolation }: Lexer) {
  const closing = opening.startsWith('<<') ? opening.replace(/\W/g, '') : opening.replace(/^[\w$@]+/, '');
  const oneLine = closing.length === 1 && closing !== '`' && !opening.includes('@');
  const raw = /^(?:[fb]?r|\$?@)/i.test(opening);
  const hole = interpolation?.[0].test(opening) ? interpolation[1] : undefined;
  const parts: string[] = [];

  for (let [start, at] = [from, from]; at < text.length; at++) {
    const character = text[at];
    if (character === closing[0] && text.startsWith(closing, at))
      return { parts: [...parts, text.slice(start, at)], raw, end: at + closing.length };
    if (character === '\n' && oneLine) return 'no string';
    if (hole === '{' && text.startsWith('{{', at)) at++;
    else if (character === hole?.[0] && hole && text.startsWith(hole, at)) {
      const end = endOfHole(text, at + hole.length, hole.endsWith('(') ? '()' : '{}');
      if (end === undefined) continue;
      parts.push(text.slice(start, at), text.slice(at + hole.length, end));
      [start, at] = [end + 1, end];
    } else if (character === '\\' && !opening.includes('@')) at++;
  }
  return 'unclosed';
}

const LONGEST_HOLE = 2000;

function endOfHole(text: string, from: number, [open, close]: string): number | undefined {
  for (let [at, depth] = [from, 1]; at < from + LONGEST_HOLE && depth <= MOST_NESTING; at++) {
    if (text[at] === open) depth++;
    else if (text[at] === close && --depth === 0) return at;
  }
  return undefined;
}
