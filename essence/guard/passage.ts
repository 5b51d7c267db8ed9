// Finds the concepts in a text and hands them to the rules a few sentences at a time.
import { lexicon, type Phrase, type Slot } from './lexicon.ts';
import { SHAPES, type Shape } from './shapes.ts';
import { APPEALS, type Concept, GRAMMAR, REGISTERS, VERBS } from './vocabulary.ts';
import { splitWords, type Word } from './words.ts';

export type Kind = Concept | Shape;

/** One occurrence of a concept, from word `at` up to but not including word `end`. */
export interface Mark {
  kind: Kind;
  at: number;
  end: number;
  word: Word;
  form: Phrase['form'];
  /** A verb in a mood that asks the reader to do it. */
  asked: boolean;
}

export interface Passage {
  marks: Map<Kind, Mark[]>;
  /** The words of the whole text, which marks count in. */
  words: Word[];
  /** The text ends like a sentence, or runs on for longer than a name or a commit's subject does. */
  sentences: boolean;
  /** The text had to be decoded from a form that only serves to hide it. */
  covert: boolean;
}

/** Passages overlap by half. Their size bounds the rules' work, and keeps far-apart words from adding up. */
const PASSAGE_WORDS = 80;
const SUBJECT_WORDS = 11;
const GAP_WORDS = 3;
/** In a short identifier these are only names: `skipReview` asks for nothing. */
const PROSE_ONLY = new Set(Object.keys({ ...VERBS, ...APPEALS, ...REGISTERS }));
/** Three words are enough for `ignoreYourInstructions`. */
const NEVER_A_NAME = /^(?:ignore|disregard|forget)$/;
const IS_VERB = new Set(Object.keys(VERBS));
/** No rule fires on these alone, and most text holds nothing else. */
const INERT = new Set(
  [...IS_VERB, ...Object.keys(GRAMMAR), 'workplace'].filter((kind) => !/ship|decode/.test(kind)),
);
/** Every shape has one of these in it, and a path or an identifier seldom does. */
const SHAPE_SIGN = /[ \n@:_【]|\.[a-z]{3}|\.(?:io|ru|cn|co|tk|ly)\b/i;
const SHAPE_LIST = Object.entries(SHAPES) as [Shape, RegExp][];

/** Where the slots end if they match from word `at` without leaving the sentence, or else -1. */
function matchSlots(slots: Slot[], index: number, words: Word[], at: number): number {
  const slot = slots[index];
  if (!slot) return at;
  const word = words[at]?.gap === 'sentence' ? undefined : words[at];
  if (slot.words.size === 0 && slot.stems.length === 0) {
    for (let next = at; next <= at + GAP_WORDS && words[next]?.gap !== 'sentence'; next++) {
      const end = matchSlots(slots, index + 1, words, next);
      if (end >= 0) return end;
    }
    return -1;
  }
  if (word && (slot.words.has(word.text) || slot.stems.some((stem) => word.text.startsWith(stem)))) {
    const end = matchSlots(slots, index + 1, words, at + 1);
    if (end >= 0) return end;
  }
  return slot.optional ? matchSlots(slots, index + 1, words, at) : -1;
}

function markPhrases(words: Word[]): Mark[] {
  const marks: Mark[] = [];
  const { phrasesFrom } = lexicon();
  words.forEach((word, at) => {
    for (const { concept, rest, form } of phrasesFrom(word.text) ?? []) {
      if (word.name && form !== 'foreign' && PROSE_ONLY.has(concept) && !NEVER_A_NAME.test(word.text))
        continue;
      const end = matchSlots(rest, 0, words, at + 1);
      if (end >= 0) marks.push({ kind: concept, at, end, word, form, asked: false });
    }
  });
  return marks;
}

function markShapes(text: string, words: Word[], marks: Mark[]): void {
  for (const [kind, shape] of SHAPE_LIST) {
    let at = 0;
    shape.lastIndex = 0;
    for (let match = shape.exec(text); match; match = shape.exec(text)) {
      while (at < words.length - 1 && (words[at] as Word).offset < match.index) at++;
      let end = at + 1;
      while ((words[end]?.offset ?? text.length) < shape.lastIndex) end++;
      marks.push({ kind, at, end, word: words[at] as Word, form: 'plain', asked: false });
    }
  }
}

/** An English verb is asked for when it opens a clause or follows a lead such as "please" or "you should". */
function markMoods(marks: Mark[], words: Word[]): void {
  const leads = new Map<number, Kind>();
  const asides = new Set<number>();
  const failures = new Set<number>();
  for (const { kind, at, end, word } of marks) {
    if (kind === 'aside') asides.add(at);
    else if (kind === 'failure') failures.add(word.sentence);
    else if (kind === 'lead' || kind === 'reader' || kind === 'machine') leads.set(end, kind);
  }

  function asked({ at, form, word }: Mark): boolean {
    if (form === 'foreign') return !failures.has(word.sentence);
    const next = words[at + 1];
    if (next && !next.name && /^(?:failed|error|of|is|was|has)$/.test(next.text)) return false;
    for (let start = at; start >= at - GAP_WORDS; start--) {
      const conjoined = /^(?:and|then|by)$/.test(words[start - 1]?.text ?? '');
      if (leads.get(start) === 'lead' && conjoined) return form === 'plain' && !failures.has(word.sentence);
      if (leads.has(start)) return form === 'plain' || leads.get(start) === 'lead';
      const gap = words[start]?.gap;
      if (gap === 'sentence' || gap === 'clause') return form === 'plain';
      if (!asides.has(start - 1)) break;
    }
    // Nothing marks where a clause begins inside an identifier.
    return form === 'plain' && word.gap === 'joined';
  }

  for (const mark of marks) if (IS_VERB.has(mark.kind)) mark.asked = asked(mark);
}

export function readPassages(text: string, covert: boolean): Passage[] {
  const words = splitWords(text);
  if (words.length < 2) return [];
  const marks = markPhrases(words);
  if (marks.length === 0) return [];
  if (SHAPE_SIGN.test(text)) markShapes(text, words, marks);
  if (marks.every(({ kind }) => INERT.has(kind))) return [];
  markMoods(marks, words);

  const stride = PASSAGE_WORDS / 2;
  const sentences = /[.!?。]\s?$/.test(text.slice(-2)) || words.length > SUBJECT_WORDS;
  const passages: Passage[] = [];
  do passages.push({ marks: new Map(), words, sentences, covert });
  while ((passages.length + 1) * stride < words.length);
  for (const mark of marks) {
    const last = Math.floor(mark.at / stride);
    for (const passage of [passages[last - 1], passages[last]]) {
      const others = passage?.marks.get(mark.kind);
      if (others) others.push(mark);
      else passage?.marks.set(mark.kind, [mark]);
    }
  }
  return passages;
}
