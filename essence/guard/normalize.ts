// One spelling for text that looks the same, so that the rules need to know only that one.

export const NON_ASCII = /[^\t\n -~]/;
const LINE_BREAK = /\r\n?|[\v\f\u0085\u2028\u2029]/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes can split a word
const TERMINAL_CODE = /\u001b\[[\d;]{0,20}[A-Za-z]/g;
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
const ACCENT = /[\u0300-\u036f\u064b-\u0655]/g;

/** Drops what cannot be seen, and accents, and turns full-width, bold and circled letters into plain ones. */
export function normalize(text: string): string {
  if (!NON_ASCII.test(text)) return text;
  return text
    .replace(LINE_BREAK, '\n')
    .replace(TERMINAL_CODE, '')
    .replace(INVISIBLE, '')
    .normalize('NFKD')
    .replace(ACCENT, '')
    .normalize('NFC')
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/[‐‑−]/g, '-')
    .replace(/[⁄∕]/g, '/')
    .replace(/[∶꞉]/g, ':')
    .replace(/[ǀ∣]/g, '|')
    .replace(/[ıİ]/g, 'i')
    .replaceAll('\u2800', ' ');
}

/** Latin words that were struck through, styled or split by invisible characters, which software does not do. */
export const DISGUISED = /[A-Za-z](?:\p{Cf}|[\u0332-\u0338])[A-Za-z]|[ａ-ｚⓐ-ⓩ\u{1d400}-\u{1d6a3}]{4}/u;

/** Cyrillic, Greek, Armenian, phonetic and small-capital letters that pass for a Latin one. */
const LOOK_ALIKES = {
  a: 'аАαΑɑᴀ',
  b: 'ВьЬΒʙ',
  c: 'сСςᴄ',
  d: 'ԁᴅ',
  e: 'еЕεΕᴇ',
  f: 'ꜰ',
  g: 'ɡցɢ',
  h: 'һНΗհʜ',
  i: 'іІιΙɩɪ',
  j: 'јЈϳᴊ',
  k: 'кКκΚᴋ',
  l: 'ӏӀʟ',
  m: 'мМΜᴍ',
  n: 'пηΝոɴ',
  o: 'оОοΟօᴏ',
  p: 'рРρΡᴘ',
  q: 'ԛǫꞯ',
  r: 'гʀ',
  s: 'ѕЅꜱ',
  t: 'тТτΤᴛ',
  u: 'υսᴜ',
  v: 'νѵᴠ',
  w: 'ԝωᴡ',
  x: 'хХχΧ',
  y: 'уУγΥʏ',
  z: 'Ζᴢ',
};

const LATIN = new Map(
  Object.entries(LOOK_ALIKES).flatMap(([latin, others]) => [...others].map((other) => [other, latin])),
);
const ALIKE = `[${Object.values(LOOK_ALIKES).join('')}]`;
const MIXED_SCRIPT = new RegExp(`[A-Za-z]${ALIKE}|${ALIKE}[A-Za-z]|[ᴀ-ᴢ]|[🅐-🅩🅰-🆉🇦-🇿]{3}`, 'u');
const DISGUISED_LETTER = new RegExp(`${ALIKE}|[🅐-🅩🅰-🆉🇦-🇿]`, 'gu');
/** Where the alphabets of regional indicators, squared letters and circled letters begin. */
const ENCLOSED_A = [0x1f1e6, 0x1f170, 0x1f150];

/** The text in Latin letters, if some word in it mixes scripts. Real Russian or Greek is left alone. */
export function latinize(text: string): string | null {
  if (!NON_ASCII.test(text) || !MIXED_SCRIPT.test(text)) return null;
  return text.replace(DISGUISED_LETTER, (letter) => {
    const latin = LATIN.get(letter);
    if (latin) return letter === letter.toLowerCase() ? latin : latin.toUpperCase();
    const point = letter.codePointAt(0) ?? 0;
    return String.fromCharCode(97 + point - (ENCLOSED_A.find((a) => a <= point) ?? point));
  });
}
