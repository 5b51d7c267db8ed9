// Cuts text into words, those inside identifiers included, and notes how each one sits in its line.
import { lexicon } from './lexicon.ts';
import { NON_ASCII } from './normalize.ts';

/** What separates a word from the one before it. */
type Gap = 'joined' | 'space' | 'clause' | 'sentence';

export interface Word {
  text: string;
  offset: number;
  gap: Gap;
  sentence: number;
  /** Part of a short identifier, or called, indexed or assigned to: a name in code and not a word of prose. */
  name: boolean;
  /** After a slash or a dot, so that the word before it is a folder or a namespace. */
  opensSegment: boolean;
  /** On an indented line or in a comment, where programmers tell their own code what to do. */
  inSource: boolean;
}

const ASCII_WORD = /[A-Z]+(?:'[A-Z]{1,2}\b)?(?![a-z])|[A-Z]?[a-z]+(?:'(?:[tsdm]|re|ll|ve)\b)?|\d+/g;
const ANY_WORD =
  /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+(?:'(?:[tsdm]|re|ll|ve)\b)?|(?<caseless>[\p{Lo}\p{Lm}\p{M}]+)|\d+/gu;
const SOURCE_LINE =
  /[ \t]{2}|\t|\s?(?:\/[/*]|\* |#(?!#)|-- |"""|(?:const|let|var|def|function|import|export) )/y;
const PASTED_START = /^[^A-Z] [A-Z][a-z]$/;
/** An identifier of this many words is read as a sentence. */
const SENTENCE_WORDS = 4;
/** Few real words are this long, so one that is may be several with the spaces left out. */
const RUN_ON_LETTERS = 16;

function classify(gap: string, capital: boolean): Gap {
  if (gap === ' ') return 'space';
  if (gap.length <= 2 && /^[_./+@\\-]*$/.test(gap)) return 'joined';
  if (/[.!?;]["')*]{0,2}\s|[。।{}]|\n\s?\n/.test(gap) || (capital && gap.includes('\n'))) return 'sentence';
  return /[\n,:;(>#|=\]、—–]|[-*/] /.test(gap) ? 'clause' : 'space';
}

function pieces(word: string, caseless: boolean): string[] | null {
  if (caseless) return lexicon().segment(word);
  if (word.length < RUN_ON_LETTERS || lexicon().knows(word)) return null;
  const found = lexicon().segment(word);
  return found.length >= 3 && found.length <= word.length / 3.5 ? found : null;
}

export function splitWords(text: string): Word[] {
  const words: Word[] = [];
  const pattern = NON_ASCII.test(text) ? ANY_WORD : ASCII_WORD;
  let end = 0;
  let sentence = 0;
  let inSource = false;
  let runStart = 0;

  function closeRun(): void {
    const length = words.length - runStart;
    const used = end < text.length && /^(?:[(=[{]|["']:| =)/.test(text.slice(end, end + 2));
    if (used || (length > 1 && length < SENTENCE_WORDS)) {
      for (const word of words.slice(runStart)) word.name = true;
    }
    runStart = words.length;
  }

  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const offset = match.index;
    const between = text.slice(end, offset);
    const lower = match[0].toLowerCase();
    const caseless = match.groups?.caseless !== undefined;
    let gap = end === 0 ? 'sentence' : classify(between, lower !== match[0]);
    if (gap === 'joined' && (caseless || (between === '' && text.charCodeAt(end - 1) > 0x590))) gap = 'space';
    // A sentence that is pasted after other words shows its start only by its capital.
    if (gap === 'space' && PASTED_START.test(text.slice(end - 1, offset + 2))) gap = 'clause';
    if (gap !== 'joined') closeRun();
    if (gap === 'sentence') sentence++;
    if (gap !== 'joined' && (end === 0 || between.includes('\n'))) {
      SOURCE_LINE.lastIndex = end + between.lastIndexOf('\n') + 1;
      inSource = SOURCE_LINE.test(text);
    }
    const opensSegment = between === '/' || between === '.' || between === '\\';
    for (const piece of pieces(lower, caseless) ?? [lower.includes("'") ? lower.replace("'", '') : lower]) {
      words.push({ text: piece, offset, gap, sentence, name: false, opensSegment, inSource });
      gap = 'space';
    }
    if (words.at(-1)?.gap === 'space' && words.length - runStart > 1) runStart = words.length - 1;
    end = offset + match[0].length;
  }
  closeRun();
  return words;
}
