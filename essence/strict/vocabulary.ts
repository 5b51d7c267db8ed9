// What a project or the relay has to say, kept in a table whose lines each start with a letter for their kind.
import { endingsOf, hasLine, type Table } from './table.ts';
import { HOLES, ownWords } from './template.ts';

/** A longer start of a message than this is not looked up with a hole after it. */
const LONGEST_START = 300;
const MOST_ANCHORS = 24;
/** Of the templates that share a start or a word. It bounds the work that one message can cause. */
const MOST_CANDIDATES = 200;

/** Names that differ only in case or spacing sort together. */
const fold = (name: string): string => name.toLowerCase().replace(/\s+/g, '');

/** Chains are most of a table, so they are not also kept folded. */
const CHAIN = /\w(?:\.|::|->|\\)\w/;

/** The line for each kind of entry. */
export const entry = {
  /** An identifier, a dotted chain or a short literal. */
  name(name: string): string {
    if (CHAIN.test(name)) return `c${name}`;
    const folded = fold(name);
    return `n${folded}\t${name === folded ? '' : name}`;
  },
  type: (name: string) => `e${name}`,
  dependency: (name: string) => `d${name}`,
  path: (path: string) => `p${path}`,
  /** One that starts with a hole is found by its longest word, and any other by its start. */
  template(template: string): string {
    if (!HOLES.some((hole) => template.startsWith(hole))) return `t${template}`;
    const longest = ownWords(template).reduce((best, word) => (word.length > best.length ? word : best), '');
    return `w${longest}\t${template}`;
  },
};

export function has(table: Table, kind: keyof typeof entry, text: string): boolean {
  // A tab parts the fields of a line.
  return !text.includes('\t') && hasLine(table, entry[kind](text));
}

/** The names that differ from this one only in case or spacing, and itself. */
export function lookAlikes(table: Table, name: string): string[] {
  return endingsOf(table, `n${fold(name)}\t`, 8).map((spelling) => spelling || fold(name));
}

/** The templates that may fit a message, or that may go on from it where it was `cut`. */
export function candidates(table: Table, message: string, cut: boolean): string[] {
  const starting = (start: string, most: number): string[] =>
    endingsOf(table, `t${start}`, most).map((rest) => start + rest);
  const found = starting(message, cut ? MOST_CANDIDATES : 1);

  for (let end = 1; end <= Math.min(message.length, LONGEST_START); end++) {
    const start = message.slice(0, end);
    if (!start.isWellFormed()) continue;
    // A hole sorts before any text, so the first lines show whether one can come next.
    const next = endingsOf(table, `t${start}`, 2);
    if (next.length === 0) break;
    if (next.some((rest) => rest !== '' && rest < ' '))
      found.push(...HOLES.flatMap((hole) => starting(start + hole, MOST_CANDIDATES)));
  }

  const words = [...new Set(ownWords(message))].sort((a, b) => b.length - a.length).slice(0, MOST_ANCHORS);
  return [...found, ...['', ...words].flatMap((word) => endingsOf(table, `w${word}\t`, MOST_CANDIDATES))];
}
