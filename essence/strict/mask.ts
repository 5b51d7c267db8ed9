// How one string is shown: as a template where the whole of it fits one, else piece by piece, and the rest as shapes.
import { catalogue } from './catalogue/index.ts';
import { isConventional, isConventionalAlone, isLexiconWord } from './lexicon.ts';
import { isTyped, joinShapes, LONGEST_SHAPE, limitNumbers, shape, size } from './shape.ts';
import type { Table } from './table.ts';
import { HOLE, type Match, matchStart, matchWhole, ownWords, unwrap } from './template.ts';
import { candidates, has, lookAlikes } from './vocabulary.ts';

export interface Masked {
  text: string;
  /** How many identifiers, chains, literals and paths it shows. */
  names: number;
  /** Whether it reads as a template. */
  templated: boolean;
}

/** One string on its way through. */
interface Reading {
  project: Table;
  names: number;
  /** Whether the last word that was shown is a name, so that the next must not be one. */
  afterName: boolean;
  /** The first value that nearly is one of the project's. */
  nearMiss?: string;
}

/** A repository holds nearly every English word, so with more than this a sender could write sentences. */
const MOST_NAMES = 2;
/** Go and Java wrap a message in others. */
const MOST_NESTING = 2;
const LONGEST_MESSAGE = 2000;
/** Of text that is shown piece by piece. */
const LONGEST_PIECES = 200;
const MOST_WORDS_IN_RUN = 12;

/** Words with the marks that make addresses, packages, paths and options of them. It is known whole or not at all. */
const RUN = /(\d{4}-\d\d-\d\d \d[\d:.]*\d|[\p{L}\p{M}\p{N}_$./\\@:~+%-]*[\p{L}\p{M}\p{N}_/])/u;
const WORD = /[\p{L}\p{M}\p{N}_$]+/gu;
const URL_PARTS = /^(https?:\/\/)([^/]+)(\/.*)?$/;
const TYPE_FIRST = /^((?:Uncaught (?:\(in promise\) )?)?)([\w.$\\]+(?:::\w+)*): (.+)$/;
/** Between two holes of the catalogue's, which were placed with care, this is as good as a word. */
const APART = /^(?:", |', '|'=|::\$?|\)=\()$/;
const CUT = /(?:\.\.\.|…)$/;

/** `mostNames` is for a string that stands among others, as in a list. */
export function maskText(text: string, project: Table, mostNames = MOST_NAMES): Masked {
  const reading: Reading = { project, names: 0, afterName: mostNames === 0 };
  const alone = mostNames > 0 && (isConventionalAlone(text) || isName(text, reading));
  if (alone && !isLexiconWord(text)) return { text: limitNumbers(text), names: 1, templated: false };

  const templated = mostNames > 0 ? asTemplate(unwrap(text), reading, MOST_NESTING) : undefined;
  // A template is matched without the space around it, which may be the very bug.
  const isPadded = templated !== text && templated === text.trim();
  const missed = mostNames > 0 && (templated === undefined || isPadded) && notesNearMiss(text, reading);
  const shown = missed ? asShape(text) : (templated ?? inPieces(text, reading, mostNames));
  const note = reading.nearMiss ? ` (${reading.nearMiss})` : '';
  return { text: limitNumbers(shown) + note, names: reading.names, templated: templated !== undefined };
}

export function isKnownType(name: string, project: Table): boolean {
  return has(catalogue(), 'type', name) || (!/\s/.test(name) && has(project, 'name', name));
}

function isName(text: string, { project }: Reading): boolean {
  return (
    text.length <= LONGEST_PIECES &&
    (isConventional(text) ||
      (['name', 'path', 'dependency'] as const).some((kind) => has(project, kind, text)) ||
      (['name', 'type'] as const).some((kind) => has(catalogue(), kind, text)))
  );
}

function showName(name: string, reading: Reading): string {
  reading.names++;
  reading.afterName = true;
  return name;
}

/** "differs from WINTER10 only in case" may be the whole diagnosis. */
function notesNearMiss(value: string, reading: Reading): boolean {
  if (reading.nearMiss || value.length < 3 || value.length > LONGEST_SHAPE) return false;
  if (isLexiconWord(value) || isTyped(value) || isName(value, reading)) return false;
  const squeeze = (text: string): string => text.replace(/\s+/g, '');
  const known = lookAlikes(reading.project, value);
  const spaced = known.find((name) => squeeze(name) === squeeze(value));
  const name = spaced ?? known[0];
  if (name === undefined) return false;
  const how = spaced ? 'spacing' : name.toLowerCase() === value.toLowerCase() ? 'case' : 'case and spacing';
  reading.nearMiss = `differs from ${name} only in ${how}`;
  reading.names++;
  return true;
}

function asTemplate(message: string, reading: Reading, nesting: number): string | undefined {
  const match = bestMatch(message, [catalogue(), reading.project]);
  const [, lead, type = '', rest = ''] = TYPE_FIRST.exec(message) ?? [];
  const typed = /[A-Z]/.test(type) && isKnownType(type, reading.project);
  const after = typed ? bestMatch(rest, [catalogue(), reading.project]) : undefined;
  if (after && after.weight >= (match?.weight ?? 0)) {
    if (reading.afterName) return undefined;
    const start = has(catalogue(), 'type', type) ? type : showName(type, reading);
    return `${lead}${start}: ${fill(after, reading, nesting)}`;
  }
  return match && fill(match, reading, nesting);
}

interface Found extends Match {
  catalogued: boolean;
  cut: boolean;
}

/** The template with the most words of its own, and of those the one with the most text. */
function bestMatch(message: string, tables: Table[]): Found | undefined {
  const long = message.length > LONGEST_MESSAGE;
  // Back to the end of a word, or a cut could make another path or package out of a known one.
  const start = (long || CUT.test(message)) && message.slice(0, message.lastIndexOf(' ', LONGEST_MESSAGE));
  const matches = tables.flatMap((table) => {
    const catalogued = table === catalogue();
    const whole = long ? [] : candidates(table, message, false).map((one) => matchWhole(one, message));
    const begun = start ? candidates(table, start, true).map((one) => matchStart(one, start)) : [];
    return [
      ...whole.flatMap((match) => (match ? { ...match, catalogued, cut: false } : [])),
      ...begun.flatMap((match) => (match && match.weight > 1 ? { ...match, catalogued, cut: true } : [])),
    ];
  });
  const length = ({ parts, cut }: Found): number => parts.join('').length - (cut ? 0.5 : 0);
  return matches.sort((a, b) => b.weight - a.weight || length(b) - length(a))[0];
}

function fill({ parts, values, catalogued, cut }: Found, reading: Reading, nesting: number): string {
  const shown = parts.map((part, index) => {
    if (index % 2 === 0) {
      if (ownWords(part).length > 0 || (catalogued && APART.test(part))) reading.afterName = false;
      return part;
    }
    const value = values[(index - 1) / 2] as string;
    const before = parts[index - 1] as string;
    if (part === HOLE.place) return asPlace(value, reading, /(?:^|[\s"'`(])$/.test(before));
    if (part === HOLE.message)
      return (
        (nesting > 0 && asTemplate(value, reading, nesting - 1)) ||
        inPieces(value, reading, MOST_NAMES - reading.names)
      );
    // A project's message often ends in the runtime's: `Could not save: ${error.message}`.
    const wrapped =
      nesting > 0 && before.endsWith(': ') && /\s/.test(value) && bestMatch(value, [catalogue()]);
    return wrapped ? fill(wrapped, reading, nesting - 1) : asValue(value, reading);
  });
  return shown.join('') + (cut ? '...' : '');
}

function asValue(value: string, reading: Reading): string {
  const bare = value.replace(/^(["'`])(.*)\1$/, '$2');
  if (!reading.afterName && isConventionalAlone(bare)) return showName(value, reading);
  if (notesNearMiss(bare, reading) || /\s/.test(value)) return asShape(value);
  return inPieces(value, reading, 1);
}

function asPlace(value: string, reading: Reading, mayBeRoute: boolean): string {
  const { project } = reading;
  if (reading.afterName || value.length > LONGEST_PIECES) return asShape(value, false);
  if (has(project, 'dependency', value)) return showName(value, reading);
  // A tracked path, less the folder that it was deployed in.
  const folders = value.split('/');
  for (const index of folders.keys()) {
    const path = folders.slice(index).join('/');
    if (has(project, 'path', path)) return (index === 0 ? '' : '…/') + showName(path, reading);
  }
  const isRoute = mayBeRoute && value.startsWith('/');
  return (isRoute && asKnownRun(value, reading)) || asShape(value, isRoute);
}

function asShape(text: string, keepIds = true): string {
  return text.length > LONGEST_SHAPE ? size(text) : joinShapes(shape(text, keepIds));
}

function inPieces(text: string, reading: Reading, mostNames: number): string {
  const limit = reading.names + mostNames;
  const pieces = text.slice(0, LONGEST_PIECES + 1).split(RUN);
  // What goes unread may be the rest of the last run.
  const read = text.length > LONGEST_PIECES ? pieces.slice(0, -2) : pieces;
  let masked = text.length - read.join('').length;
  let firstMasked = read.length;
  const shown = read.map((piece, index) => {
    const known = index % 2 === 1 && showRun(piece, reading, reading.names < limit);
    if (known) return known;
    if (!isTyped(piece)) {
      masked += piece.length;
      firstMasked = Math.min(firstMasked, index);
      // One stray letter does not keep two names apart.
      if (/\p{L}{2}/u.test(piece)) reading.afterName = false;
    }
    return piece;
  });
  const end = masked > LONGEST_SHAPE || read !== pieces ? firstMasked : read.length;
  const rest = text.slice(read.slice(0, end).join('').length);
  return joinShapes(assemble(shown.slice(0, end))) + (rest && size(rest));
}

/** Neighbours that are not known are shaped together, so that marks in a row are counted across them. */
function assemble(pieces: (string | { known: string })[]): string {
  let [done, unknown] = ['', ''];
  for (const piece of pieces) {
    if (typeof piece === 'string') unknown += piece;
    else [done, unknown] = [done + shape(unknown) + piece.known, ''];
  }
  return done + shape(unknown);
}

function showRun(run: string, reading: Reading, mayName: boolean): { known: string } | undefined {
  if (isTyped(run)) return undefined;
  if (isLexiconWord(run)) {
    reading.afterName = false;
    return { known: run };
  }
  const known = mayName && !reading.afterName && (asKnownRun(run, reading) ?? asPartlyKnownRun(run, reading));
  return known ? { known } : undefined;
}

/** A name, or a route or URL that fits one of the project's. */
function asKnownRun(run: string, reading: Reading): string | undefined {
  if (isName(run, reading)) return showName(run, reading);
  if (!run.includes('/')) return undefined;
  const match = bestMatch(run, [reading.project]);
  // Of `/api${path}`, the path says more than the start, and only one of them may show.
  const isJoined = match?.values.some((value) => value.startsWith('/') && isName(value, reading));
  if (match?.parts[0]?.includes('/') && !isJoined) {
    const shown = match.parts.map((part, index) =>
      index % 2 ? asShape(match.values[index >> 1] ?? '') : part,
    );
    return showName(shown.join(''), reading);
  }
  const [, scheme, host = '', path = ''] = URL_PARTS.exec(run) ?? [];
  const route = scheme && asKnownRun(path, reading);
  return route ? scheme + asShape(host) + route : undefined;
}

/** The last known stretch of a run, such as `items.map` of a minifier's `e.items.map`. Some other word stays masked. */
function asPartlyKnownRun(run: string, reading: Reading): string | undefined {
  const all = [...run.matchAll(WORD)];
  const words = all.filter(([word]) => !isTyped(word));
  if (words.length > MOST_WORDS_IN_RUN || /[./\\@~%-]{2}|:\//.test(run)) return undefined;
  // A number or an id stays, and would make a host or a package with the name beside it: `1337.app`, `helper-2`.
  const isMasked = (word?: RegExpExecArray): boolean => !word || words.includes(word);
  const firsts = words.filter((word) => isMasked(all[all.indexOf(word) - 1]));
  for (const last of words.toReversed()) {
    const end = last.index + last[0].length;
    if (run[end] === '-' && !isMasked(all[all.indexOf(last) + 1])) continue;
    for (const first of firsts.filter(({ index }) => index <= last.index)) {
      const stretch = run.slice(first.index, end);
      if ((first !== words[0] || last !== words.at(-1)) && stretch.length > 1 && isName(stretch, reading))
        return shape(run.slice(0, first.index)) + showName(stretch, reading) + shape(run.slice(end));
    }
  }
  return undefined;
}
