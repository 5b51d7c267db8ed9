// Turns a string, as source code writes it, into the template of the messages that it makes.
import { ANY_HOLE, HOLE, ownWords, unwrap } from '../../../essence/strict/template.ts';

const ESCAPE = /\\(?:u\{?([\da-fA-F]{4})\}?|([\s\S]))/g;
const ESCAPED: Record<string, string> = { n: '\n', t: '\t', r: '', '\n': '' };

/** printf and its kin, `{}` and `{name}`, and `$name`. The last group is a doubled mark, which stands for itself. */
const FORMAT =
  /%(?:\(\w+\)|<\w+>|\d\$)?[-+#0]?\d*(?:\.\d+)?l{0,2}[sdifrvwqxXTjoOuge@]|%\{\w+\}|\{[@#]?[\w.[\]]*(?:![rsa])?(?:[:,][^{}\s]{1,12})?\}|\$[A-Za-z_]\w*(?:->\w+)?|(%%|\{\{|\}\})/g;
const UNPRINTABLE = /[\p{Cc}\p{Cs}‹›]/u;
const LONGEST_TEMPLATE = 1000;

/** A hole that stands by one of these words, or is filled by a variable of such a name, is for a place. */
const PLACE =
  /\b(?:packages?|pkg|modules?|dep|dependency|library|plugin|gem|crate|image|install|require|import|host|hostname|server|domain|url|uri|link|endpoint|address|email|visit|see|download|open|path|file|filename|dir|directory|folder|script|command|cmd|run|exec|execute|npm|npx|yarn|pnpm|pip|curl|wget|git|sudo|rm|sh|bash)\b/;

export function unescaped(written: string): string {
  return written.replace(ESCAPE, (_, code, character) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPED[character] ?? character),
  );
}

/** The hole that this code fills. */
export function holeFor(code: string): string {
  const name = /\w*(?=\W*$)/.exec(code.slice(-40))?.[0] ?? '';
  return PLACE.test(name.replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase()) ? HOLE.place : HOLE.value;
}

/** The template of the messages that a literal makes, if it has a word of its own and could be a message. */
export function messageOf(literal: string): string | undefined {
  if (literal.length > LONGEST_TEMPLATE || !/\p{L}{2}/u.test(literal)) return undefined;
  const template = templateOf(unwrap(literal).replaceAll('\t', ' '));
  const own = template
    .split(ANY_HOLE)
    .filter((_, index) => index % 2 === 0)
    .join('');
  // Without a space it is a name, an address or a path, which other rules are for.
  return own.includes(' ') && ownWords(template).length > 0 && !UNPRINTABLE.test(own) ? template : undefined;
}

/** `text` has the holes of its interpolation already. This adds those of formats, and says what each may hold. */
function templateOf(text: string): string {
  const formatted = text.replace(
    FORMAT,
    (format, doubled) => doubled?.[0] ?? holeFor(format.replace(/(?<=[)>])\w$/, '')),
  );
  const parts = formatted.split(ANY_HOLE);
  for (let index = 1; index < parts.length; index += 2)
    if (isForPlace(parts, index)) parts[index] = HOLE.place;
  return parts.join('');
}

function isForPlace(parts: string[], index: number): boolean {
  const [before = '', after = ''] = [parts[index - 1], parts[index + 1]];
  const left = before.slice(before.search(/(?<!\S)\S*$/));
  const [right = ''] = after.split(/\s/, 1);
  const joined =
    /[\p{L}\p{N}_./\\@~$-]/u.test(left) ||
    /[\p{L}\p{N}_/\\@-]/u.test(right) ||
    (left === before && index > 1) ||
    (right === after && index < parts.length - 2);
  const beside = [...ownWords(before).slice(-2), ...ownWords(after).slice(0, 1)];
  const followsPlace = parts[index - 2] === HOLE.place && ownWords(before).length === 0;
  return (
    joined || followsPlace || PLACE.test(beside.join(' ').toLowerCase()) || /(?:^|\s)--?\w+ $/.test(before)
  );
}
