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
  /** How far through the scene's keys the answer's data has come. */
  lastKey: { rank: number };
  /** A key that the caller passed in. */
  asked?: string;
  /** What was masked in the string at hand, for the guard. */
  hidden: string[];
}

export const ONE_WORD = /^[\p{L}_$][\p{L}\p{N}_$-]{0,59}$/u;

/** Whether `word`, which the source has, fits in what is left of the answer's words. */
export function spend(word: string, reading: Reading): boolean {
  return !namesTool(word) && take(word, reading);
}

/** The same for a name of the failing line or the schema, where `run_id` or `node.parent` is no command. */
export function spendName(name: string, reading: Reading): boolean {
  return (/^\p{L}\p{Ll}*$/u.test(name) ? spend : take)(name, reading);
}

/** Going back in the source's order of keys is a choice as a word is, and costs one each time. */
export function spendTurn(reading: Reading): boolean {
  return take(`#${reading.words.size}`, reading);
}

function take(word: string, { words, mostWords }: Reading): boolean {
  if (words.size < mostWords) words.add(word);
  return words.has(word);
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
