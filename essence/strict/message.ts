// A message is read line by line. A line shows if the whole of it fits a template, and otherwise gives its size.
import { catalogue } from './catalogue/index.ts';
import { isElement, isPrimitiveType } from './conventions.ts';
import { isKnownType } from './names.ts';
import { isSourceWord, type Reading, spend, spendName } from './reading.ts';
import { findRoute } from './routes.ts';
import { isTyped, limitNumbers, shape, size } from './shape.ts';
import { HOLE, type Match, matchStart, matchWhole, ownWords, unwrap } from './template.ts';
import { hide, QUOTED, showValue } from './values.ts';
import { candidates, has, loggedAt } from './vocabulary.ts';

/** Go and Java wrap a message in others. */
const MOST_NESTING = 3;
const LONGEST_MESSAGE = 2000;
const MOST_LINES = 6;
/** An SDK cuts no shorter message, and a sender must not be free to quote any start of a template. */
const SHORTEST_CUT = 100;
const LONGEST_PLACE = 300;

const TYPE_FIRST = /^((?:Uncaught (?:\(in promise\) )?)?)([\w.$\\]+(?:::\w+)*): (.+)$/;
const CUT = /(?:\.\.\.|…)$/;
const ADDRESS = /^(?:https?:\/\/[^/\s]*|(?=\/))([^?#\s]*)\S*$/;
const STATEMENT = /^(SELECT|INSERT|UPDATE|DELETE)\b.*?(?:(?<=^UPDATE)|\bFROM|\bINTO) (?:\S+\.)?["`]?(\w+)/i;

interface Found extends Match {
  template: string;
  from: 'catalogue' | 'scene' | 'index';
  cut: boolean;
}

export function showMessage(text: string, reading: Reading): string {
  const whole = asTemplate(unwrap(text), reading, MOST_NESTING);
  if (whole !== undefined) return limitNumbers(whole);
  if (!text.trim().includes('\n')) return limitNumbers(asOneLine(text, reading));

  const lines = text.split('\n').filter((line) => line.trim() !== '');
  const shown: string[] = [];
  let unknown: string[] = [];
  const flush = (): void => {
    if (unknown.length > 0) shown.push(hide(unknown.join('\n'), reading, size));
    unknown = [];
  };
  for (const [index, line] of lines.entries()) {
    const known = index < MOST_LINES ? asTemplate(line.trim(), reading, MOST_NESTING) : undefined;
    if (known === undefined) unknown.push(line);
    else {
      flush();
      shown.push(known);
    }
  }
  flush();
  return limitNumbers(shown.join('\n'));
}

/** A URL or a path, as the route that it leads to. */
export function asRoute(text: string, { vocabulary }: Reading): string | undefined {
  const path = text.length <= LONGEST_MESSAGE ? ADDRESS.exec(text)?.[1] : undefined;
  return path === undefined || (path === '' && !text.startsWith('/'))
    ? undefined
    : findRoute(path, vocabulary);
}

function asOneLine(text: string, reading: Reading): string {
  const [, verb, table = ''] = STATEMENT.exec(text.slice(0, LONGEST_MESSAGE)) ?? [];
  if (verb && isSchemaName(table, reading)) return `${verb.toUpperCase()} on ${table} ${size(text)}`;
  if (/\p{L}\S* +\S*\p{L}/u.test(text.slice(0, LONGEST_PLACE))) return hide(text, reading, size);
  if (/^(?:https?:\/)?\//.test(text)) return asPlace(text, reading);
  // The whole message of a `KeyError` is a hole.
  return QUOTED.test(text) ? asValue(text, reading) : showValue(text, reading);
}

function asTemplate(message: string, reading: Reading, nesting: number): string | undefined {
  const match = bestMatch(message, reading);
  const [, lead, type = '', rest = ''] = TYPE_FIRST.exec(message) ?? [];
  if (/[A-Z]/.test(type) && isKnownType(type, reading)) {
    const after = bestMatch(rest, reading);
    if ((after?.weight ?? 0) >= (match?.weight ?? 0))
      return `${lead}${type}: ${(after && fill(after, reading, nesting)) ?? asOneLine(rest, reading)}`;
  }
  return match && fill(match, reading, nesting);
}

/** The template with the most words of its own, and of those the one with the most text. */
function bestMatch(message: string, { scene, vocabulary }: Reading): Found | undefined {
  const long = message.length > LONGEST_MESSAGE;
  // Back to the end of a word, or a cut could make another path or package out of a known one.
  const start =
    (long || (message.length >= SHORTEST_CUT && CUT.test(message))) &&
    message.slice(0, message.lastIndexOf(' ', LONGEST_MESSAGE));
  const sources: [Found['from'], (text: string, cut: boolean) => string[]][] = [
    ['catalogue', (text, cut) => candidates(catalogue(), text, cut)],
    ['scene', () => scene?.templates ?? []],
    ['index', (text, cut) => candidates(vocabulary, text, cut)],
  ];
  const matches = sources.flatMap(([from, templates]) => [
    ...(long ? [] : templates(message, false)).flatMap((template) => {
      const match = matchWhole(template, message);
      return match ? { ...match, template, from, cut: false } : [];
    }),
    ...(start ? templates(start, true) : []).flatMap((template) => {
      const match = matchStart(template, start as string);
      return match && match.weight > 1 ? { ...match, template, from, cut: true } : [];
    }),
  ]);
  const length = ({ parts, cut }: Found): number => parts.join('').length - (cut ? 0.5 : 0);
  return matches.sort((a, b) => b.weight - a.weight || length(b) - length(a))[0];
}

function fill(found: Found, reading: Reading, nesting: number): string | undefined {
  const { parts, values, template, from, cut } = found;
  // With a template of one word, a sender could pick any word at all.
  const [only] = from !== 'catalogue' && found.weight < 2 ? ownWords(template) : [];
  if (only !== undefined && !spend(only, reading)) return undefined;

  const shown = parts.map((part, index) => {
    if (index % 2 === 0) return part;
    const value = values[(index - 1) / 2] as string;
    // A project's message often ends in another: `Could not save: ${error.message}`.
    const wraps = part === HOLE.message || (/\s/.test(value) && /: $/.test(parts[index - 1] as string));
    const inner = wraps && nesting > 0 ? asTemplate(value, reading, nesting - 1) : undefined;
    // Two holes with no word between them would make a phrase. The catalogue's marks were placed with care.
    const between = parts[index - 1] as string;
    const isApart = index === 1 || (from === 'catalogue' ? between !== ' ' : ownWords(between).length > 0);
    return (
      inner ?? fillHole(part, value, from, isApart ? reading : { ...reading, words: new Set(), mostWords: 0 })
    );
  });
  const place = from === 'index' ? loggedAt(reading.vocabulary, template) : undefined;
  return shown.join('') + (cut ? '...' : '') + (place ? ` (${place})` : '');
}

function fillHole(hole: string, value: string, from: Found['from'], reading: Reading): string {
  switch (hole) {
    case HOLE.advice:
      return hide(value, reading, () => '');
    case HOLE.selector:
      return asSelector(value, reading);
    case HOLE.route:
      return asPlace(value, reading);
    case HOLE.place:
      // In a project's message, punctuation alone makes a hole a place: `timed out after ${limit}ms`.
      return from !== 'catalogue' && /^\d{1,6}$/.test(value) ? value : asPlace(value, reading);
    case HOLE.schema: {
      const name = value.replaceAll(/["`]/g, '');
      const isKnown = name.split(', ').every((one) => isSchemaName(one, reading));
      return isKnown ? name : asValue(value, reading);
    }
    default:
      return asValue(value, reading);
  }
}

function isSchemaName(name: string, reading: Reading): boolean {
  return has(reading.vocabulary, 'schema', name) && spendName(name, reading);
}

function asValue(value: string, reading: Reading): string {
  const [, quote = '', bare = value] = QUOTED.exec(value) ?? [];
  const isOnLine = (name: string): boolean =>
    !!reading.scene?.onLine.includes(name) && spendName(name, reading);
  // A built-in name in lower case, such as `open`, is also a word.
  const isBuiltIn =
    isPrimitiveType(bare) ||
    (/[^a-z]/.test(bare) && (has(catalogue(), 'name', bare) || has(catalogue(), 'type', bare)));
  if (isBuiltIn || isOnLine(bare)) return value;

  // A minifier or a compiler renames the start of a chain: `e.items.map`.
  const links = /^[\w$]+(?:\.[\w$]+){1,8}$/.test(bare) && !isTyped(bare) ? bare.split('.') : [];
  const ending = links.map((_, from) => links.slice(from).join('.')).find(isOnLine);
  if (ending) return `${quote}….${ending}${quote}`;
  return /\p{L} +\p{L}/u.test(value) ? hide(value, reading, size) : showValue(value, reading);
}

function asPlace(value: string, reading: Reading): string {
  const { vocabulary } = reading;
  if (value.length > LONGEST_PLACE) return hide(value, reading, size);
  if (has(vocabulary, 'dependency', value)) return value;
  // A tracked path, less the folder that it was deployed in.
  const folders = value.split('/');
  for (const index of folders.keys()) {
    const path = folders.slice(index).join('/');
    if (/[./]/.test(path) && has(vocabulary, 'path', path)) return (index === 0 ? '' : '…/') + path;
  }
  if (/^(?:\d+(?:\.\d+){3}|::1)(?::\d{1,5})?$/.test(value)) return shape(value);
  return asRoute(value, reading) ?? hide(value, reading, size);
}

/** An element, with the first of its ids and classes that the source has. */
function asSelector(selector: string, reading: Reading): string {
  const [element = ''] = /^\w+/.exec(selector) ?? [];
  if (!isElement(element)) return hide(selector, reading, size);
  const names: string[] = selector.slice(0, LONGEST_PLACE).match(/[#.][\w-]+/g) ?? [];
  const known = names.find((name) => isSourceWord(name.slice(1), reading) && spend(name.slice(1), reading));
  return hide(selector, reading, () => element + (known ?? ''));
}
