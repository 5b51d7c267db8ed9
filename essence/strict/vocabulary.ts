// What a project or the relay has to say, kept in a table whose lines each start with a letter for their kind.
import { routeKey } from './routes.ts';
import { endingsOf, hasLine, type Table } from './table.ts';
import { HOLES, ownWords } from './template.ts';

/** A longer start of a message than this is not looked up with a hole after it. */
const LONGEST_START = 300;
const MOST_ANCHORS = 24;
/** Of the templates that share a start or a word. It bounds the work that one message can cause. */
const MOST_CANDIDATES = 200;

/** Names that differ only in case or spacing sort together. */
export const fold = (name: string): string => name.toLowerCase().replace(/\s+/g, '');

/** The line for each kind of entry. */
export const entry = {
  /** A one-word literal of the project, or a built-in name of a runtime. */
  name: (name: string) => `n${fold(name)}\t${name === fold(name) ? '' : name}`,
  type: (name: string) => `e${name}`,
  dependency: (name: string) => `d${name}`,
  path: (path: string) => `p${path}`,
  schema: (name: string) => `q${name}`,
  route: (route: string) => `r${routeKey(route)}\t${route}`,
  /** What a router is mounted under. */
  mount: (prefix: string) => `m${routeKey(prefix)}\t${prefix}`,
  /** Where the project logs a template. */
  logged: (template: string, place: string) => `l${template}\t${place}`,
  /** An uploaded map's own source. No repository need have it. */
  upload: (path: string, text: string) => [`u${path}`, `s${path}\t${JSON.stringify(text)}`],
  /** One that starts with a hole is found by its longest word, and any other by its start. */
  template(template: string): string {
    if (!HOLES.some((hole) => template.startsWith(hole))) return `t${template}`;
    const longest = ownWords(template).reduce((best, word) => (word.length > best.length ? word : best), '');
    return `w${longest}\t${template}`;
  },
};

export function has(
  table: Table,
  kind: 'name' | 'type' | 'dependency' | 'path' | 'schema',
  text: string,
): boolean {
  // A tab parts the fields of a line.
  return !text.includes('\t') && hasLine(table, entry[kind](text));
}

/** The names that differ from this one only in case or spacing, and itself. */
export function lookAlikes(table: Table, name: string): string[] {
  return endingsOf(table, `n${fold(name)}\t`, 8).map((spelling) => spelling || fold(name));
}

/** Commits may disagree on the line, and several files may log the same. */
export function loggedAt(table: Table, template: string): string | undefined {
  const places = endingsOf(table, entry.logged(template, ''), 8);
  const files = new Set(places.map((place) => place.replace(/:\d+$/, '')));
  return places.length === 1 ? places[0] : files.size === 1 ? [...files][0] : undefined;
}

export function uploadedPaths(table: Table): string[] {
  return endingsOf(table, 'u', Number.POSITIVE_INFINITY);
}

/** Each version of a file that the uploads have, without its comments. */
export function uploadedTexts(table: Table, path: string): string[] {
  return path.includes('\t')
    ? []
    : endingsOf(table, `s${path}\t`, 40).map((text) => JSON.parse(text) as string);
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
