// The vocabulary, compiled for look-up by a phrase's first word.
import { LANGUAGES } from './languages.ts';
import { NON_ASCII, normalize } from './normalize.ts';
import { type Concept, ENGLISH, VERBS } from './vocabulary.ts';

/** One position of a phrase. A slot with no words and no stems is a gap. */
export interface Slot {
  words: Set<string>;
  stems: string[];
  optional: boolean;
}

export interface Phrase {
  concept: Concept;
  /** The slots after the first word. */
  rest: Slot[];
  form: 'plain' | 'inflected' | 'foreign';
}

export interface Lexicon {
  phrasesFrom(word: string): Phrase[] | undefined;
  /** Cuts letters that were written without spaces into the words it knows and the stretches between them. */
  segment(letters: string): string[];
  knows(word: string): boolean;
}

const STEM_KEY = 4;
const IRREGULAR: Record<string, string[]> = {
  send: ['sent'],
  take: ['taken'],
  give: ['given'],
  write: ['written'],
  make: ['made'],
  show: ['shown'],
  forget: ['forgotten'],
  override: ['overridden'],
  supersede: ['supersedes'],
};

/** Some of these are misspelt, which does no harm: they match nothing. */
function inflections(verb: string): string[] {
  const stems = [verb.replace(/e$/, ''), verb + verb.slice(-1)];
  const past = [...stems, verb.replace(/y$/, 'i')].map((stem) => `${stem}ed`);
  return [...stems.map((stem) => `${stem}ing`), ...new Set(past), ...(IRREGULAR[verb] ?? [])];
}

function parseSlot(source: string): Slot {
  const slot: Slot = { words: new Set(), stems: [], optional: source.endsWith('?') };
  if (source === '~') return slot;
  for (const choice of source.replace('?', '').split('|')) {
    const [word = '', ending] = choice.split(/[()]/);
    if (word.endsWith('*')) slot.stems.push(word.slice(0, -1));
    else slot.words.add(word).add(word + (ending ?? ''));
  }
  return slot;
}

function add<T>(index: Map<string, T[]>, key: string, value: T): void {
  const values = index.get(key);
  if (values) values.push(value);
  else index.set(key, [value]);
}

function compile(): Lexicon {
  const byWord = new Map<string, Phrase[]>();
  const byStem = new Map<string, { stem: string; phrase: Phrase }[]>();
  const known = new Set<string>();

  for (const table of [ENGLISH, ...Object.values(LANGUAGES)]) {
    for (const [concept, phrases] of Object.entries(table) as [Concept, string][]) {
      for (const source of normalize(phrases).split(',')) {
        const slots = source.trim().split(/\s+/).map(parseSlot);
        const [first, ...rest] = slots as [Slot, ...Slot[]];
        const phrase: Phrase = { concept, rest, form: table === ENGLISH ? 'plain' : 'foreign' };
        for (const slot of slots) for (const word of slot.words) known.add(word);
        for (const stem of first.stems) add(byStem, stem.slice(0, STEM_KEY), { stem, phrase });
        for (const word of first.words) {
          add(byWord, word, phrase);
          if (table !== ENGLISH || !(concept in VERBS)) continue;
          for (const form of inflections(word)) add(byWord, form, { concept, rest, form: 'inflected' });
        }
      }
    }
  }

  // A pair of Latin letters occurs by chance too often to count as a word inside a longer run.
  const byOpening = new Map<string, string[]>();
  for (const word of known) {
    if (word.length > 2 || NON_ASCII.test(word) || word === 'to') add(byOpening, word.slice(0, 2), word);
  }

  function longestAt(letters: string, at: number): string {
    let longest = '';
    for (const word of byOpening.get(letters.slice(at, at + 2)) ?? []) {
      if (word.length > longest.length && letters.startsWith(word, at)) longest = word;
    }
    return longest || (byOpening.has(letters.charAt(at)) ? letters.charAt(at) : '');
  }

  return {
    knows: (word) => known.has(word),
    phrasesFrom: (word) =>
      byWord.get(word) ??
      byStem
        .get(word.slice(0, STEM_KEY))
        ?.flatMap(({ stem, phrase }) => (word.startsWith(stem) ? [phrase] : [])),
    segment(letters) {
      const pieces: string[] = [];
      let from = 0;
      for (let at = 0; at < letters.length; ) {
        const word = longestAt(letters, at);
        if (word && at > from) pieces.push(letters.slice(from, at));
        if (word) pieces.push(word);
        at += word.length || 1;
        if (word) from = at;
      }
      return from < letters.length ? [...pieces, letters.slice(from)] : pieces;
    },
  };
}

let compiled: Lexicon | undefined;

/** Compiled on first use, so that a command that never guards anything does not pay for it. */
export function lexicon(): Lexicon {
  compiled ??= compile();
  return compiled;
}
