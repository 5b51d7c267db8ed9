// Secrets inside text that are known by the name before them, as in a query, JSON, a header or a command line.
import { isOpaque, isQuerySecret, namesGrant } from './names.ts';
import { FILTERED } from './patterns.ts';

/** Finds the secret that starts at `index`, after `key`. Its first group is the quote around it, if any. */
type ValueFinder = (text: string, index: number, key: string) => RegExpExecArray | null;

/** What may stand between a name and its value. */
const JOINTS = [
  // `a=`, `"a": `, `b[a] => `, and the same in a URL's escapes. Not the line number of `a.js:12`.
  String.raw`(?:\]|%5D)?(?:\\?["'\x60]|%22)?[ \t]{0,3}(?:=>|:=|=|%3[AD]|:(?!(?<=\.[a-z]{1,5}:)\d{1,6}\b))[ \t]{0,3}(?![:=])`,
  // `--a `
  String.raw`(?<=--[\w-]+) `,
  // `<a>`, where a closing tag follows
  String.raw`(?<=<[\w:.-]{2,80})>(?=[^<]{1,4096}</)`,
  // `name="a" value=`, and the blank line of a multipart form
  String.raw`(?<=name=["'][\w.-]+)["'](?: value=|\r?\n\r?\n)`,
];
/** No joint is tried inside a name, which would take time by the square of its length. */
const BINDING = new RegExp(String.raw`(?<![\w.-])([\w.-]{2,64})(?=[^\w./-])(?:${JOINTS.join('|')})`, 'g');
/** Cheap to test, and true of any text with a binding. A URL's scheme is none. */
export const BINDING_HINT = /=|:(?<!^https?:)|%3[AD]|--|<\//;

const QUOTED = /[bu]?(\\?["'])(?:(?!\1)(?:\\.|.))*\1?/y;
const BARE =
  /(?!(?:undefined|null|None|nil|true|false)\b|(?:\$\d{1,3}|\?|%s)(?![^\s,;)]))(?:(?:Bearer|Basic|Token|Digest|Api-?Key|Bot|JWT|OAuth|Negotiate|NTLM) )?[^\s&,;)}"']+/iy;
const REST_OF_LINE = /[^\r\n"']+/y;
const ELEMENT_TEXT = /[^<]+/y;
const LITERAL = /(["'])[^\s"'+{]{4,}\1/y;

/** These also stand before plain words: "unexpected token: EOF", `credentials: 'include'`. */
const EVERYDAY_NAME = /^(?:token|auth|authentication|authorization|session|signature|pass|credentials?)$/i;
const PLAIN_WORD = /^\D{1,15}$/;
/** Only a secret that a person chose can be the first word of a sentence: "getToken: request failed" has none. */
const CHOSEN_NAME = /(?:passw(?:or)?d|pwd|passphrase|secret)$/i;
const SENTENCE = /(?<=: )[A-Za-z][a-z]{0,14} [a-z]+\b(?![=:])/y;
/** How a complaint about a field starts: "Invalid password: must be at least 12 characters". */
const COMPLAINT =
  /(?<=: )(?:(?:must|should|shall|may|can|cannot|can't|could|is|isn't|was|are|has|have|does|doesn't|do|did|needs?|requires?|contains?|too|not|no|at|an?|the|this|that|your|please|only|expected|minimum|maximum|length|field|value|string|ensure|failed|unable|rejected|try|retry|check|enter|use|see|contact|access|account|user|login|authentication|permission|passwords?) [a-z\d]+\b(?![=:])|(?:required|missing|invalid|incorrect|expired|empty|mismatch)(?=[.,;]?(?: |$)))/iy;

export function maskBound(text: string, isSecret: (key: string) => boolean, findValue: ValueFinder): string {
  let output = '';
  let done = 0;
  BINDING.lastIndex = 0;
  for (let match = BINDING.exec(text); match; match = BINDING.exec(text)) {
    const [, key = ''] = match;
    const before = text.slice(Math.max(0, match.index - 10), match.index);
    const secret =
      isSecret(key === 'key' ? before + key : key) ||
      (/[?&]$/.test(before) && isQuerySecret(key, startOfValue(text, BINDING.lastIndex))) ||
      (namesGrant(key) && isOpaque(startOfValue(text, BINDING.lastIndex)));
    const value = secret && findValue(text, BINDING.lastIndex, key);
    if (!value) continue;

    const [found, quote = ''] = value;
    output += `${text.slice(done, value.index)}${quote}${FILTERED}${quote}`;
    done = BINDING.lastIndex = value.index + found.length;
  }
  return output + text.slice(done);
}

const valueInText: ValueFinder = (text, index, key) => {
  const joint = text.slice(index - 2, index);
  if (/[^=]>/.test(joint)) return matchAt(ELEMENT_TEXT, text, index);
  const quoted = matchAt(QUOTED, text, index);
  if (quoted) return quoted;
  if (!CHOSEN_NAME.test(key) && matchAt(SENTENCE, text, index)) return null;
  const bare = matchAt(/cookie$/i.test(key) || joint.endsWith('\n') ? REST_OF_LINE : BARE, text, index);
  return joint.endsWith(' ') && isEveryday(key, bare) ? null : bare;
};

export const valueUnlessComplaint: ValueFinder = (text, index, key) =>
  matchAt(COMPLAINT, text, index) ? null : valueInText(text, index, key);

/** Code names secrets far more often than it holds one, and a failing line has to stay as it was written. */
export const literalInCode: ValueFinder = (text, index, key) => {
  const literal = matchAt(LITERAL, text, index);
  return isEveryday(key, literal) ? null : literal;
};

/** Enough to judge it by. Reading each value to its end would take quadratic time where the values run into each other. */
function startOfValue(text: string, index: number): string {
  return matchAt(BARE, text.slice(index, index + 64).replace(/^\\?["']/, ''), 0)?.[0] ?? '';
}

function isEveryday(key: string, value: RegExpExecArray | null): boolean {
  return EVERYDAY_NAME.test(key) && PLAIN_WORD.test(value?.[0] ?? '');
}

function matchAt(sticky: RegExp, text: string, index: number): RegExpExecArray | null {
  sticky.lastIndex = index;
  return sticky.exec(text);
}
