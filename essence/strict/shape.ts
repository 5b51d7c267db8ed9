// A shape keeps what debugging needs of unknown text: length, case, digits, separators and white space.
// `QX-101;KZV` reads `‹AA›-101;‹AAA›`. Nothing here looks a word up.

/** Text with more than this to mask gives only its size. */
export const LONGEST_SHAPE = 60;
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
const LETTERS = '[aAéÉ*]';
/** Each bracket costs as much as a word, so shapes that only one separator parts share a pair. */
const NEIGHBOURS = new RegExp(`(?<=‹${LETTERS}+)›([ ./_-]?)‹(?=${LETTERS}+›)`, 'g');
const COUNTED = new RegExp(String.raw`‹\d+ (?:chars|marks)›|‹U\+\w+›|(${DATE})|(‹[^›]*›|\w+)`, 'g');

export function size(text: string): string {
  return `‹${text.length} chars›`;
}

/** The text with its typed values kept, and all else masked. An id such as `cafe4db` can also name a package or host. */
export function shape(text: string, keepIds = true): string {
  return text.replace(TOKEN, (token, date, address, word, marks) => {
    if (date) return date;
    if (address) return maskAddress(address);
    if (word) return keepIds || !isHex(word) ? shapeWord(word) : size(word);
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

export function joinShapes(text: string): string {
  return text.replace(NEIGHBOURS, '$1');
}

/** The rules that hold for a whole string, however its parts were shown. */
export function limitNumbers(shown: string): string {
  const text = limitCurrencies(shown.replace(ADDRESS, maskAddress));
  let numbers = 0;
  for (const { 1: date, 2: word, index } of text.matchAll(COUNTED)) {
    const digits = word?.match(/\d+/g)?.length ?? 0;
    numbers += date ? 1 : word?.startsWith('‹') ? digits : Math.min(digits, 1);
    if (numbers > MOST_NUMBERS) return text.slice(0, index) + size(text.slice(index));
  }
  return text;
}

function limitCurrencies(text: string): string {
  const seen = new Set<string>();
  return text.replace(CURRENCY_SIGNS, (row) => {
    const signs = [...row];
    const isAlone = signs.length === 1 && seen.add(row).size <= MOST_CURRENCIES;
    return isAlone ? row : `‹${'*'.repeat(signs.length)}›`;
  });
}

function isHex(word: string): boolean {
  return word.startsWith('0x') || ID.test(word);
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
  return word.replace(/\D(?:.*\D)?/u, (letters) => `‹${letters.replace(/\D/gu, shapeLetter)}›`);
}

function shapeLetter(letter: string): string {
  if (letter <= 'z') return letter <= 'Z' ? 'A' : 'a';
  return /\p{Lu}/u.test(letter) ? 'É' : /\p{L}/u.test(letter) ? 'é' : '*';
}
