// What is left of unknown text: its size or, where it is short, its shape. `QX-101;KZV` reads `AA-101;AAA`.
// Nothing here looks a word up.

const LONGEST_SHAPE = 40;
const MOST_MARKS = 3;
const MOST_NUMBERS = 12;
const MOST_DIGITS = 32;
const MOST_CURRENCIES = 2;

const DATE = String.raw`\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)?`;
const UUID = String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`;
const GROUPS = String.raw`[\da-fA-F]{1,4}(?::[\da-fA-F]{1,4}){0,7}`;
/** Resolvers also take a part in hex, or with any number of zeros before it. */
const OCTET = String.raw`(?:0[xX][\da-fA-F]{1,16}|0{0,${MOST_DIGITS}}\d{1,4})`;
const IPV4 = String.raw`(?<!\d)${OCTET}(?:\.${OCTET}){3}`;
const IPV6 = String.raw`(?<![\w:])(?=[a-fA-F:]{0,39}\d)(?:(?:[\da-fA-F]{1,4}:){7}[\da-fA-F]{1,4}|(?:${GROUPS})?::(?:${GROUPS})?)(?![\w:])`;
/** Any number is a host once it follows a URL's two slashes. */
const ADDRESS = new RegExp(String.raw`${IPV4}|${IPV6}|(?<=//)\d[\da-fA-Fx.]*`, 'g');
const LOOPBACK = /^(?:127\.[\d.]+|::1)$/;

const MARK = '[!-/:-@[-`{-~]';
const TOKEN = new RegExp(
  String.raw`(?<date>${DATE})|(?<address>${IPV6})|(?<word>${UUID}|[\p{L}\p{M}\p{N}]+)|(?<marks>${MARK}(?:\s*${MARK})*)|[^ \t\r\n\p{Sc}]`,
  'gu',
);
const ID = new RegExp(String.raw`^(?:${UUID}|(?=.*\d)(?=.*\D)(?:[\da-f]{7,}|[\dA-F]{7,}))$`);
const TYPED = new RegExp(
  String.raw`^(?:v?\d{1,${MOST_DIGITS}}|0x[\da-fA-F]{1,16}|\d{1,20}(?:[nµm]?s|[mhd]|px|(?:[kKMG]i?)?B|e\d{1,3}))$`,
);
/** These look like a space or like nothing, and so make bugs. Other unseen characters could spell words by number. */
const ODD_SPACE = /[\p{Zs}\u200b\ufeff]/u;
/** Most currency signs are a letter with a stroke, so a row of them spells a word: `₱₳¥`. */
const CURRENCY_SIGNS = /(?:(?!\$)\p{Sc})+/gu;
const COUNTED = new RegExp(String.raw`‹[^›]*›|string\(\d+\)|(${DATE}|\w*\d\w*)`, 'g');
/** A digit, a separator, or space where none is expected. */
const TELLING = /[^\p{L}\p{M} ]|^ | $| {2}/u;

export function size(text: string): string {
  return `‹${text.length} chars›`;
}

/** Whether shown text is only a size or a type, and so tells a reader nothing. */
export function isBlank(shown: string): boolean {
  return /^(?:‹\d+ chars›|string\(\d+\))(?:#\d+)?$/.test(shown);
}

/** A string's shape where that may be the bug, and otherwise its type. */
export function describe(text: string): string {
  const isWorthShape = text.length <= LONGEST_SHAPE && (TELLING.test(text) || text === '');
  return isWorthShape ? shape(text) : `string(${text.length})`;
}

/** The text with its numbers, dates and ids kept, and each other letter as `a`, `A`, `é` or `É`. */
export function shape(text: string): string {
  return text.replace(TOKEN, (token, date, address, word, marks) => {
    if (date) return date;
    if (address) return maskAddress(address);
    if (word) return shapeWord(word);
    if (marks) return maskMarks(marks);
    const code = token.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
    return ODD_SPACE.test(token) ? `‹U+${code}›` : '‹*›';
  });
}

/** Whether it has no word to mask, though an id may be shortened. */
export function isTyped(text: string): boolean {
  const words = [...text.matchAll(TOKEN)].flatMap(({ groups }) => groups?.word ?? []);
  return words.every((word) => TYPED.test(word) || ID.test(word));
}

/** The rules that hold for a whole string, however its parts were shown. */
export function limitNumbers(shown: string): string {
  const text = limitCurrencies(shown.replace(ADDRESS, maskAddress));
  const excess = [...text.matchAll(COUNTED)].filter(([, number]) => number)[MOST_NUMBERS];
  return excess ? text.slice(0, excess.index) + size(text.slice(excess.index)) : text;
}

function limitCurrencies(text: string): string {
  const seen = new Set<string>();
  return text.replace(CURRENCY_SIGNS, (row) => {
    const signs = [...row];
    const isAlone = signs.length === 1 && seen.add(row).size <= MOST_CURRENCIES;
    return isAlone ? row : `‹${'*'.repeat(signs.length)}›`;
  });
}

function maskAddress(address: string): string {
  return LOOPBACK.test(address) ? '‹loopback›' : '‹address›';
}

function maskMarks(marks: string): string {
  const count = marks.replace(/\s/g, '').length;
  return count > MOST_MARKS ? `‹${count} marks›` : marks.replace(/[^!-~ \t\r\n]/g, ' ');
}

function shapeWord(word: string): string {
  if (TYPED.test(word)) return word;
  if (ID.test(word)) return word.length > 8 ? `${word.slice(0, 8)}…` : word;
  if (word.length > LONGEST_SHAPE || /^\d+$/.test(word)) return size(word);
  return word.replace(/\D/gu, shapeLetter);
}

function shapeLetter(letter: string): string {
  if (letter <= 'z') return letter <= 'Z' ? 'A' : 'a';
  return /\p{Lu}/u.test(letter) ? 'É' : /\p{L}/u.test(letter) ? 'é' : '*';
}
