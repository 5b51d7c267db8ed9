// Colours for one line of source in any common language. A wrong guess only gives a wrong colour.

const KEYWORDS =
  `async await break case catch class const continue def defer do elif else end except export extends false
  False finally fn for from func function go if import in let new nil None not null of private public raise range return
  self static switch this throw true True try undefined var while with yield`.split(/\s+/);

const TOKENS = {
  comment: String.raw`(?<!\S)(?://|#\s|/\*).*`,
  string: String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\x60(?:\\.|[^\x60\\])*\x60`,
  number: String.raw`(?<![\w$./:])\d[\w.]*`,
  keyword: String.raw`(?<![.\w$])(?:${KEYWORDS.join('|')})\b`,
  call: String.raw`(?<![\w$])[\w$]+(?=\()`,
};

const KINDS = Object.keys(TOKENS);
const TOKEN = new RegExp(
  Object.values(TOKENS)
    .map((pattern) => `(${pattern})`)
    .join('|'),
);

export function highlight(line: string) {
  // Splitting gives the plain text before each token, and then one place for each kind.
  return line.split(TOKEN).map((text, index) => {
    const kind = KINDS[(index % (KINDS.length + 1)) - 1];
    return text && kind ? <span class={`t-${kind}`}>{text}</span> : text;
  });
}
