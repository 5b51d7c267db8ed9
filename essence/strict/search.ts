import { catalogue } from './catalogue/index.ts';
import { isConventional, isLexiconWord } from './lexicon.ts';
import { isTyped } from './shape.ts';
import { endingsOf, type Table } from './table.ts';
import { entry, lookAlikes } from './vocabulary.ts';

/** Places where it stands inside a longer word, after which a word is taken to be unknown. */
const MOST_MISSES = 1000;

/** Whether each word of `text`, which is in lower case, is in some name or message of the project or the relay. */
export function isKnownWord(text: string, project: Table): boolean {
  return (text.match(/[\p{L}\p{N}_]+/gu) ?? []).every(
    (word) =>
      isTyped(word) ||
      isLexiconWord(word) ||
      isConventional(word) ||
      isInTypeName(word) ||
      [catalogue(), project].some((table) => lookAlikes(table, word).length > 0 || hasWord(table, word)),
  );
}

let typeWords: Set<string> | undefined;

/** Of an error type that the catalogue has, which `hasWord` would miss for the capitals inside it. */
function isInTypeName(word: string): boolean {
  typeWords ??= new Set(
    endingsOf(catalogue(), entry.type(''), Number.POSITIVE_INFINITY).flatMap((type) =>
      type.toLowerCase().split(/\W/),
    ),
  );
  return typeWords.has(word);
}

function hasWord(table: Table, word: string): boolean {
  const bytes = Buffer.from(table.buffer, table.byteOffset, table.length);
  const isLetter = (at: number): boolean => /\w/.test(String.fromCharCode(bytes[at] ?? 0));
  // The first character of a line is its kind.
  const startsWord = (at: number): boolean => !isLetter(at - 1) || bytes[at - 2] === 10;
  return [word, word.charAt(0).toUpperCase() + word.slice(1), word.toUpperCase()].some((spelling) => {
    for (let [at, misses] = [0, 0]; misses < MOST_MISSES; misses++) {
      at = bytes.indexOf(spelling, at + 1);
      if (at < 0) return false;
      if (startsWord(at) && !isLetter(at + Buffer.byteLength(spelling))) return true;
    }
    return false;
  });
}
