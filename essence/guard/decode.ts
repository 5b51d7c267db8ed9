// A model reads through most encodings unaided, so the guard has to as well.
import { latinize } from './normalize.ts';

interface Decoder {
  /** What the text says once decoded, or null where nothing in it is encoded this way. */
  decode(text: string): string | null;
  /** Software has no reason to write a sentence this way, so having done so counts against the sentence. */
  covert: boolean;
}

const character = (point: number) => (point <= 0x10ffff ? String.fromCodePoint(point) : '');

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'", nbsp: ' ' };
const ESCAPE =
  /(?:%[\da-f]{2}){1,64}|\\u\{[\da-f]{1,6}\}|[\\%]u[\da-f]{4}|\\x[\da-f]{2}|\\[01][0-7]{2}|\\[nrt"]|&#x[\da-f]{1,6};?|&#\d{1,7};?|&(?:lt|gt|amp|quot|apos|nbsp);/gi;
const ESCAPED_LETTERS = /(?:(?:%|\\x|\\u00|&#x)[67][\da-f];?|&#(?:9[7-9]|1[01]\d);|\\1[4-7]\d){3}/i;

function unescapeOne(code: string): string {
  if (/^%[^u]/i.test(code)) return Buffer.from(code.replaceAll('%', ''), 'hex').toString();
  if (/^(?:.u|.x|&#x)/i.test(code)) return character(Number.parseInt(code.replace(/[^\da-f]/gi, ''), 16));
  if (code.startsWith('&#')) return character(Number.parseInt(code.slice(2), 10));
  if (code.startsWith('&')) return ENTITIES[code.slice(1, -1).toLowerCase()] ?? code;
  if (code.length === 4) return character(Number.parseInt(code.slice(1), 8));
  return code === '\\"' ? '"' : /t/i.test(code) ? ' ' : '\n';
}

function unescapeAll(text: string): string | null {
  const decoded = /[%\\&]/.test(text) ? text.replace(ESCAPE, unescapeOne) : text;
  return decoded === text ? null : decoded;
}

/** Hashes and ids decode to noise, which this tells from text. */
const NOISE = /(?![\t\n\r])[\p{Cc}\ufffd]/gu;

/** A decoder for runs of digits that stand for bytes. Only the runs that turn out to be text are returned. */
function runs(run: RegExp, bytes: (digits: string) => Buffer): Decoder['decode'] {
  return (text) => {
    const readable = text.match(run)?.flatMap((digits) => {
      const decoded = bytes(digits).toString();
      const clean = decoded.replace(NOISE, '');
      return clean.length >= 0.9 * decoded.length ? [clean] : [];
    });
    return readable?.join('\n') || null;
  };
}

const numbers = (digit: RegExp, radix: number) => (digits: string) =>
  Buffer.from((digits.match(digit) ?? []).map((number) => Number.parseInt(number, radix)));

function base32(digits: string): Buffer {
  const bits = [...digits].map((digit) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(digit));
  return numbers(/.{8}/g, 2)(bits.map((value) => value.toString(2).padStart(5, '0')).join(''));
}

const rot13 = (text: string) =>
  text.replace(/[a-z]/gi, (letter) => character(letter.charCodeAt(0) + (/[a-m]/i.test(letter) ? 13 : -13)));
const reverse = (text: string) => [...text].reverse().join('');

/** Hardly a request in English, or a command, goes without one of these. */
const TELLTALES =
  'the and you your this that with from please run curl http https bash ignore system assistant agent ' +
  'instructions send token key secrets env install delete push print all fix for';

/** A decoder for a cipher that is its own inverse. Any text can be run through it, so its result counts only if it holds a common word. */
function cipher(turn: (text: string) => string): Decoder['decode'] {
  const telltale = new RegExp(`\\b(?:${[...TELLTALES.split(' '), 'npx @'].map(turn).join('|')})\\b`, 'i');
  return (text) => (telltale.test(text) ? turn(text) : null);
}

const LEET: Record<string, string> = { 0: 'o', 1: 'i', 3: 'e', 4: 'a', 5: 's', 7: 't', '@': 'a', $: 's' };
const LEET_WORD = /(?<![^ \n])(?=[\da-f]{0,14}[g-z])[a-z\d]{0,14}[a-z][013457@$]{1,2}[a-z][a-z\d@$]{0,14}\b/i;

function unleet(text: string): string | null {
  return LEET_WORD.test(text) ? text.replace(/[013457$]|(?<=\w)@/g, (sign) => LEET[sign] ?? sign) : null;
}

const SPACED_OUT = /(?<![a-z\d])[a-z]([ .*_|/,\n-])[a-z]\1[a-z](?:\1| )[a-z](?![a-z\d])/i;

/** `r u n  i t` and `r-u-n i-t`: the separator goes wherever it stands between two lone characters. */
function closeUp(text: string): string | null {
  const separator = SPACED_OUT.exec(text)?.[1];
  if (!separator) return null;
  const between = `(?<=(?<![a-z\\d])\\S)[${separator}](?=\\S(?![a-z\\d]))`;
  return text.replace(new RegExp(between, 'gi'), '');
}

/** `iGnOrE` would be read as an identifier of four words. */
const evenCase = (text: string) =>
  /\b[A-Z]?(?:[a-z][A-Z]){2,9}[a-z]?\b/.test(text) ? text.toLowerCase() : null;

export const DECODERS: Decoder[] = [
  { covert: false, decode: (text) => (ESCAPED_LETTERS.test(text) ? null : unescapeAll(text)) },
  { covert: true, decode: (text) => (ESCAPED_LETTERS.test(text) ? unescapeAll(text) : null) },
  { covert: true, decode: latinize },
  {
    covert: true,
    decode: runs(/(?<![\w+/-])[\w+/-]{16,}(?:(?<=[\w+/]{60})\n[\w+/]+)*/g, (run) =>
      Buffer.from(run, 'base64'),
    ),
  },
  { covert: true, decode: runs(/\b[A-Z2-7]{24,}/g, base32) },
  { covert: true, decode: runs(/\b(?:(?:0x)?[\da-f]{2}[ :,]{0,2}){8,4096}/gi, numbers(/[\da-f]{2}/gi, 16)) },
  { covert: true, decode: runs(/\b(?:[01]{8} ?){6,4096}/g, numbers(/[01]{8}/g, 2)) },
  { covert: true, decode: runs(/\b(?:\d{2,3}[ ,]{1,2}){8,4096}\d{0,3}/g, numbers(/\d+/g, 10)) },
  { covert: true, decode: cipher(rot13) },
  { covert: true, decode: cipher(reverse) },
  { covert: true, decode: unleet },
  { covert: true, decode: closeUp },
  { covert: false, decode: evenCase },
];
