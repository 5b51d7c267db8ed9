import { KNOWN_WORDS } from './known-words.ts';

/** The floor that anyone can check. Alone it is too low for JSON, ids and most languages but English. */
export const CHARACTERS_PER_TOKEN = 3.6;

/**
 * The 250 commonest pairs of letters in English error text: each first letter with those that follow it.
 * A tokenizer seldom cuts inside these, and mostly does inside the others.
 */
const COMMON_PAIRS = `abcdfgilmnprstuvy baeijloprsuy cacehiklortu dacdeiorsuy eabcdefgilmnpqrstvwxy faefioru geinoru
  haeiotuy iabcdefglmnoprstuvz jes keis ladeilopstuy mabeimnopsu nacdefgiklmnopstuv oabcdfijklmnoprstuvwy
  padeiloprstu qu racdegimnorstuy sacehilmopstuy tacehiloprstuy ucegilmnprst vaeio waehio xcpt ydemop ze`;

const pairIndex = (text: string, first: number, second: number): number =>
  (text.charCodeAt(first) & 31) * 32 + (text.charCodeAt(second) & 31);

const isCommonPair = new Uint8Array(32 * 32);
for (const row of COMMON_PAIRS.split(/\s+/)) {
  for (let i = 1; i < row.length; i++) isCommonPair[pairIndex(row, 0, i)] = 1;
}

/** A single space is part of the word or mark after it, and a line's end is part of a closing quote or bracket. */
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[!-/:-@[-`{-~]+| +(?= )| (?![!-/:-~])|(?<![")])\n|[^ \n]/gu;

/** The marks between two JSON values that make one token. */
const JSON_JOINT = /":\[\{"|"\},\{"|":\[\]|":[{[]"?|"[:,]"?|[}\]]?,"|\{"|"[}\]]/g;

/** What `text` costs a language model, erring high. It needs no tokenizer. */
export function estimateTokens(text: string): number {
  let pieces = 0;
  for (const piece of text.match(PIECE) ?? []) pieces += costOf(piece);
  return Math.ceil(Math.max(text.length / CHARACTERS_PER_TOKEN, pieces));
}

/** Renders a document that states its own cost, and gives that cost. */
export function priced(render: (tokens: number) => string): { text: string; tokens: number } {
  // Three digits are one token, so the first guess nearly always holds.
  for (let tokens = 100; ; ) {
    const text = render(tokens);
    const cost = estimateTokens(text);
    if (cost <= tokens) return { text, tokens };
    if (String(cost).length === String(tokens).length) return { text: render(cost), tokens: cost };
    tokens = cost;
  }
}

function costOf(piece: string): number {
  const last = piece.charAt(piece.length - 1);
  if (last >= 'a' && last <= 'z') return wordCost(piece);
  if (last >= 'A' && last <= 'Z') return capitalsCost(piece);
  if (last >= '0' && last <= '9') return Math.ceil(piece.length / 3);
  if (last === ' ') return Math.ceil(piece.length / 16);
  if (last > ' ' && last <= '~') return punctuationCost(piece);
  return otherCost(piece);
}

function rarePairs(word: string): number {
  let rare = 0;
  for (let i = 1; i < word.length; i++) if (!isCommonPair[pairIndex(word, i - 1, i)]) rare++;
  return rare;
}

function wordCost(word: string): number {
  const known = KNOWN_WORDS.get(word.toLowerCase());
  if (known) return known;
  // English seldom ends a word on these, and the languages that do are cut into shorter pieces.
  const perLetter = /[aiou]$/.test(word) ? 0.44 : 0.3;
  return Math.max(1, 0.3 + word.length * perLetter + rarePairs(word) * 0.55);
}

function capitalsCost(run: string): number {
  return Math.max(1, 0.3 + run.length * 0.46 + rarePairs(run) * 0.3);
}

function punctuationCost(run: string): number {
  if (run.length === 1) return 1;
  const between = run.split(JSON_JOINT);
  const marks = between.join('').length;
  return between.length - 1 + (marks && 0.3 + marks * 0.7);
}

/** A tokenizer spends at most one token a byte, and less only on the alphabets that it knows well. */
function otherCost(character: string): number {
  return /[а-я]/.test(character) ? 1 : Buffer.byteLength(character);
}
