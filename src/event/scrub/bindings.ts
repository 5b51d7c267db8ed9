// Secrets inside text that are known by the name before them, as in a query, JSON, a header or a command line.
import { FILTERED } from './patterns.ts';

/** Finds the secret that starts at `index`, after `key`. Its first group is the quote around it, if any. */
type ValueFinder = (text: string, index: number, key: string) => RegExpExecArray | null;

const BINDING =
  /(?<![\w.-])([\w.-]{2,64})\]?(?:\\?["']? {0,3}(?:=>|:=|[:=]|%3D) {0,3}|(?<=--[\w-]+) )(?![:=])/g;
const QUOTED = /[bu]?(\\?["'])(?:(?!\1)(?:\\.|.))*\1?/y;
const BARE = /(?!(?:undefined|null|None|nil|true|false)\b)(?:(?:Bearer|Basic|Token|Digest) )?[^\s&,;)}"']+/y;
const REST_OF_LINE = /[^\n"']+/y;
const LITERAL = /(["'])[^\s"'+{]{4,}\1/y;

/** These also stand before plain words: "unexpected token: EOF", `credentials: 'include'`. */
const EVERYDAY_NAME = /^(?:token|auth|authentication|authorization|session|signature|pass|credentials?)$/i;
const PLAIN_WORD = /^\D{1,15}$/;

export function maskBound(text: string, isSecret: (key: string) => boolean, findValue: ValueFinder): string {
  let output = '';
  let done = 0;
  BINDING.lastIndex = 0;
  for (let match = BINDING.exec(text); match; match = BINDING.exec(text)) {
    const [, key = ''] = match;
    // Only in a query is a bare `key` more likely an API's than a map's.
    const secret = isSecret(key) || (key === 'key' && /[?&]/.test(text.charAt(match.index - 1)));
    const value = secret && findValue(text, BINDING.lastIndex, key);
    if (!value) continue;

    const [found, quote = ''] = value;
    output += `${text.slice(done, value.index)}${quote}${FILTERED}${quote}`;
    done = BINDING.lastIndex = value.index + found.length;
  }
  return output + text.slice(done);
}

export const valueInText: ValueFinder = (text, index, key) => {
  const quoted = matchAt(QUOTED, text, index);
  if (quoted) return quoted;
  const bare = matchAt(/cookie$/i.test(key) ? REST_OF_LINE : BARE, text, index);
  return text[index - 1] === ' ' && isEveryday(key, bare) ? null : bare;
};

/** Code names secrets far more often than it holds one, and a failing line has to stay as it was written. */
export const literalInCode: ValueFinder = (text, index, key) => {
  const literal = matchAt(LITERAL, text, index);
  return isEveryday(key, literal) ? null : literal;
};

function isEveryday(key: string, value: RegExpExecArray | null): boolean {
  return EVERYDAY_NAME.test(key) && PLAIN_WORD.test(value?.[0] ?? '');
}

function matchAt(sticky: RegExp, text: string, index: number): RegExpExecArray | null {
  sticky.lastIndex = index;
  return sticky.exec(text);
}
