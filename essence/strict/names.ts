// A masked name must still fit the grammar of its kind, so its shapes stand in round brackets: `(Aaaaaaa)Error`.
import { fitsGrammar, type NameKind } from '../trust/names.ts';
import { catalogue } from './catalogue/index.ts';
import { ENVIRONMENT_WORDS } from './lexicon.ts';
import { isKnownType } from './mask.ts';
import { isTyped, joinShapes, limitNumbers, shape } from './shape.ts';
import type { Table } from './table.ts';
import { has } from './vocabulary.ts';

/** What the strict view knows of one project. It is plain data. */
export interface Known {
  /** What its source has. Empty without a repository or source maps, and until they are indexed. */
  vocabulary: Table;
  /** Whether more of its source is about to be indexed. */
  indexing?: boolean;
  /** What tokens named: the project, its releases, and the environments of deploys. */
  registered: string[];
}

/** A name's shape tells less than a value's, and is not worth more tokens than this. */
const LONGEST_SHAPE = 24;
const EXTENSION =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|erb|php|java|kt|scala|cs|go|rs|cc?|cpp|h|mm?|swift|dart|exs?|so|dll|dylib|html)$/;
/** After a number or an id, these would make an address: `1337.cc`. */
const ALSO_DOMAIN = /^\.(?:cc|java|mm|py|rs|so)$/;
const LIBRARY = /^(node_modules\/)?((?:@[^/]+\/)?[^/@]+)/;

const MASKS: Record<NameKind, (name: string, known: Known) => string> = {
  type(name, { vocabulary }) {
    const parts = name.split(' / ');
    const isKnown = (part: string): boolean =>
      has(catalogue(), 'type', part) || /^0x[\da-f]{1,8}$/.test(part);
    if (isKnownType(name, vocabulary) || (parts.length === 2 && parts.every(isKnown))) return name;
    const [suffix = ''] = /(?<=.)(?:Error|Exception|Warning)$/.exec(name) ?? [];
    return shapeName(name.slice(0, name.length - suffix.length)) + suffix;
  },

  function: (name) =>
    has(catalogue(), 'name', name) || /^\+0x[\da-f]{1,16}$/.test(name) ? name : shapeName(name),

  file(path, { vocabulary }) {
    if (has(vocabulary, 'path', path) || has(catalogue(), 'name', path)) return path;
    const [folder = '', , library = ''] = LIBRARY.exec(path) ?? [];
    const isKnown = has(vocabulary, 'dependency', library) || has(catalogue(), 'dependency', library);
    const start = isKnown && folder !== path ? `${folder}/` : '';
    const name = path.slice(path.lastIndexOf('/') + 1);
    const [extension = ''] = EXTENSION.exec(name) ?? [];
    const between = start.length + name.length < path.length ? '.../' : '';
    const stem = name.slice(0, name.length - extension.length);
    const readsAsHost = ALSO_DOMAIN.test(extension) && isTyped(stem);
    return start + between + (readsAsHost ? `(${stem.length}-chars)` : shapeName(stem)) + extension;
  },

  release(version, { registered }) {
    if (registered.includes(version)) return version;
    const start = version.slice(0, version.lastIndexOf('@') + 1);
    const isOwn = start !== '' && registered.some((name) => `${name}@`.startsWith(start));
    return isOwn ? start + shapeName(version.slice(start.length)) : shapeName(version);
  },

  environment(name, { registered }) {
    const parts = name.toLowerCase().split(/[-_ ]/);
    const isKnown = (part: string): boolean =>
      ENVIRONMENT_WORDS.has(part.replace(/\d\d?$/, '')) || /^\d\d?$/.test(part);
    return registered.includes(name) || (parts.length <= 4 && parts.every(isKnown)) ? name : shapeName(name);
  },

  // A Python logger is named for its module. The grammar has no brackets.
  logger(name, { vocabulary }) {
    const module = name.replaceAll('.', '/');
    const isModule = [`${module}.py`, `src/${module}.py`].some((path) => has(vocabulary, 'path', path));
    const isKnown = isModule || has(vocabulary, 'name', name) || has(catalogue(), 'name', name);
    return isKnown ? name : shapeName(name).replace(/[^\w.-]/g, '_');
  },
};

export function maskName(kind: NameKind, name: string, known: Known): string {
  const masked = MASKS[kind](name, known);
  if (fitsGrammar(kind, masked) && !/[^\S ]/.test(masked)) return masked;
  return kind === 'logger' ? `_${name.length}-chars_` : `(${name.length}-chars)`;
}

/** A sender can join any of a file's words into a name, so of one that its file holds only the function's own is kept. */
export function heldFunction(name: string, { vocabulary }: Known): string | undefined {
  const isIdentifier = (text: string): boolean => has(vocabulary, 'name', text);
  if (has(catalogue(), 'name', name) || isIdentifier(name)) return name;
  return name.match(/[\p{L}_][\p{L}\p{N}_]*/gu)?.findLast(isIdentifier);
}

function shapeName(name: string): string {
  if (name.length > (isTyped(name) ? 64 : LONGEST_SHAPE)) return `(${name.length}-chars)`;
  return limitNumbers(joinShapes(shape(name)))
    .replaceAll('‹', '(')
    .replaceAll('›', ')')
    .replaceAll('…', '...')
    .replace(/\s/g, '-');
}
