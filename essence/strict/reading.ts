// One answer on its way through the strict view, and the few words that a sender may choose in it.
import type { Scene } from '../model/scene.ts';
import { catalogue } from './catalogue/index.ts';
import { namesTool } from './conventions.ts';
import type { Table } from './table.ts';
import { fold, has, lookAlikes } from './vocabulary.ts';

/** What the strict view knows of one project. It is plain data. */
export interface Known {
  /** The index of its source. Empty without a repository or source maps, and until they are indexed. */
  vocabulary: Table;
  /** Whether more of its source is about to be indexed. */
  indexing?: boolean;
  /** What tokens named: the project, its releases, and the environments of deploys. */
  registered: string[];
}

/** Too few for a sentence, and enough for most bugs. */
export const MOST_WORDS = 4;

export interface Reading extends Known {
  scene?: Scene;
  /** The project's words that the sender chose, and how many it may. */
  words: Set<string>;
  mostWords: number;
  /** The names of the failing line or the schema that holes have shown. A long line or a wide table has many. */
  nearby: Set<string>;
  /** A key that the caller passed in. */
  asked?: string;
  /** What was masked in the string at hand, for the guard. */
  hidden: string[];
}

export const ONE_WORD = /^[\p{L}_$][\p{L}\p{N}_$-]{0,59}$/u;

/** Whether `word`, which the source has, fits in what is left of the answer's words. */
export function spend(word: string, { words, mostWords }: Reading): boolean {
  return !namesTool(word) && take(word, words, mostWords);
}

export function spendNearby(name: string, { nearby }: Reading): boolean {
  return take(name, nearby, MOST_WORDS);
}

function take(word: string, taken: Set<string>, most: number): boolean {
  if (taken.size < most) taken.add(word);
  return taken.has(word);
}

/** Whether the source or a runtime has it as one word. */
export function isSourceWord(text: string, reading: Reading): boolean {
  return ONE_WORD.test(text) && (spellings(text, reading).includes(text) || has(catalogue(), 'name', text));
}

const foldedNames = new WeakMap<Scene, Map<string, string[]>>();

/** The source's words that differ from this text in nothing but case or spacing. */
export function spellings(text: string, { scene, vocabulary }: Reading): string[] {
  if (scene && !foldedNames.has(scene)) {
    const names = new Map<string, string[]>();
    for (const name of scene.names) names.set(fold(name), [...(names.get(fold(name)) ?? []), name]);
    foldedNames.set(scene, names);
  }
  return [...((scene && foldedNames.get(scene)?.get(fold(text))) ?? []), ...lookAlikes(vocabulary, text)];
}
