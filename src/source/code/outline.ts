// What a file's lines say, read by their indentation and a few words that most languages share. Nothing is parsed.

/** Lines from `start` to `end`, both counted from 1. */
interface Block {
  start: number;
  end: number;
}

/** A constant or table that is declared outside any function. */
export interface Table extends Block {
  name: string;
}

const NAME = /[\p{L}\p{N}_$]+/gu;
/** A linter swaps these for each other, and the code does the same. */
const DECLARING = /^(?:var|let|const|final|val)$/;
/** What a formatter adds and takes away. */
const LAYOUT = /\b(?:var|let|const|final|val)\b|[\s"'`;,(){}\\]+/g;

const CONTAINER =
  /^\s*(?:[\w()]+ )*?(?:class|module|namespace|object|impl|enum|struct|trait|extension|defmodule)\b|^(?:var|const) \($/;
const MODIFIERS = String.raw`(?:(?:export|pub(?:\(\w+\))?|public|private|protected|internal|static|final|readonly|const|let|var|val|mut|local|lazy)\s+)*`;
/** `const RATES: Rates =`, `static final Map<String, Rate> RATES =` and `var rates []Rate =`. */
const ASSIGNMENTS = [
  String.raw`(?:var |const )\s*(\w+) [^=]+`,
  String.raw`${MODIFIERS}(?:exports\.|module\.exports\.)?([\w$]+|module\.exports)\s*(?::[^=]+)?`,
  String.raw`${MODIFIERS}(?!type )[\w.]+(?:<[^=]*>)?(?:\[\])* ([\w$]+)\s*`,
].map((left) => new RegExp(String.raw`^\s*${left}=(?![=>~])\s*(.*)`));
const NOT_DATA =
  /^(?:async\b|function\b|func\b|class\b|lambda\b|->|(?:await )?(?:require|import)\(|(?:<.*>)?\(.*\)\s*(?::[^=]+)?=>|\w+\s*=>)/;
/** A longer line is generated, and would make the patterns slow. */
const LONGEST_HEAD = 300;

/** The names, numbers and words of some code, in order. */
export function namesIn(code: string): string[] {
  return (code.match(NAME) ?? []).filter((name) => !DECLARING.test(name));
}

/** The code without what a formatter may change. */
export function withoutLayout(code: string): string {
  return code.replace(LAYOUT, '');
}

const indentOf = (text = ''): number => text.search(/\S/);

/** The end of a list of parameters, or a brace on a line of its own. */
const continuesHead = (text = ''): boolean => /^\s*(?:[)\]{]|\}\s*[):]|(?:rescue|ensure|where)\b)/.test(text);

function blockAt(lines: string[], start: number): Block {
  const indent = indentOf(lines[start - 1]);
  let end = start;
  for (let line = start + 1; line <= lines.length; line++) {
    const text = lines[line - 1] ?? '';
    const own = indentOf(text);
    if (own < 0) continue;
    if (own < indent || (own === indent && !continuesHead(text) && !/^\s*\}/.test(text))) break;
    end = line;
  }
  return { start, end };
}

const headText = (lines: string[], line: number): string => (lines[line - 1] ?? '').slice(0, LONGEST_HEAD);

/** `lines` have no comments. In a class, only a constant counts, since a field is each object's own. */
export function tablesOf(lines: string[]): Table[] {
  const tables: Table[] = [];
  for (let line = 1; line <= lines.length; line++) {
    const text = headText(lines, line);
    if (indentOf(text) < 0 || CONTAINER.test(text.split('=', 1).join('')) || /^\s*[{}]/.test(text)) continue;
    const block = blockAt(lines, line);
    const [, name, value = ''] =
      /^export (default) [[{]/.exec(text) ?? ASSIGNMENTS.map((one) => one.exec(text)).find(Boolean) ?? [];
    const isConstant = () =>
      indentOf(text) === 0 ||
      /^[A-Z][A-Z\d_]+$/.test(name ?? '') ||
      /\b(?:static|const)\b|^\t\w+ +=/.test(text);
    if (name && !NOT_DATA.test(value) && isConstant()) tables.push({ name, ...block });
    line = block.end;
  }
  return tables;
}

/** The fields and keys that a line reads: `cents` in `price.cents`, `price['cents']` or `price.get('cents')`. */
export function keysRead(line: string): string[] {
  const reads = line.matchAll(
    /(?:\.|->)([A-Za-z_$][\w$]*)(?![\w$]|\s*\()|(?:\[|\.(?:get|fetch|dig)\()\s*["':]([\w$-]+)/g,
  );
  return [...new Set([...reads].map(([, field, key]) => field ?? key ?? ''))];
}

/** The keys that a table's row sets: `cents:`, `"cents":`, `:cents =>` or `cents=`. */
export function keysSet(row: string): string[] {
  return [...row.matchAll(/(?<![\w$-])([\w$-]+)["']?\s*(?::(?!:)|=(?!=))/g)].map(([, key = '']) => key);
}
