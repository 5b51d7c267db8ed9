// A name that is not known must still fit the grammar of its kind, so its size stands in round brackets: `(7-chars)Error`.
import { fitsGrammar, type NameKind } from '../trust/names.ts';
import { catalogue } from './catalogue/index.ts';
import { isEnvironmentWord } from './conventions.ts';
import type { Reading } from './reading.ts';
import { isTyped, limitNumbers, shape } from './shape.ts';
import { has } from './vocabulary.ts';

const LONGEST_VERSION = 64;
const MOST_ENVIRONMENT_WORDS = 3;

const sizeOf = (name: string): string => `(${name.length}-chars)`;

export function isKnownType(name: string, { vocabulary, scene }: Reading): boolean {
  return has(catalogue(), 'type', name) || has(vocabulary, 'type', name) || !!scene?.types.includes(name);
}

const NAMES: Record<NameKind, (name: string, reading: Reading) => string> = {
  type(name, reading) {
    const parts = name.split(' / ');
    const isCode = (part: string): boolean => has(catalogue(), 'type', part) || /^0x[\da-f]{1,8}$/.test(part);
    if (isKnownType(name, reading) || (parts.length <= 2 && parts.every(isCode))) return name;
    // A sender could put any words in the module that stands before a type.
    const own = name.split(/\.|::|\\/).at(-1) ?? '';
    if (own !== '' && isKnownType(own, reading)) return own;
    return sizeOf(name) + (/(?:Error|Exception|Warning)$/.exec(name)?.[0] ?? '');
  },

  function: (name, { scene }) =>
    scene?.places.includes(name) || /^\+?0x[\da-f]{1,16}$/.test(name) ? name : sizeOf(name),

  file(path, { scene, vocabulary }) {
    const isDebugId = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/.test(path);
    return isDebugId || scene?.places.includes(path) || has(vocabulary, 'path', path) ? path : sizeOf(path);
  },

  release(version, { registered, vocabulary }) {
    if (registered.includes(version)) return version;
    const start = version.slice(0, version.lastIndexOf('@') + 1);
    const isOwn =
      start !== '' &&
      (registered.some((name) => `${name}@`.startsWith(start)) ||
        has(vocabulary, 'dependency', start.slice(0, -1)));
    const rest = isOwn ? version.slice(start.length) : version;
    if (rest.length > (isTyped(rest) ? LONGEST_VERSION : LONGEST_VERSION / 2)) return sizeOf(version);
    return (isOwn ? start : '') + limitNumbers(shape(rest)).replace('…', '');
  },

  environment(name, { registered }) {
    const parts = name.toLowerCase().split(/[-_ ]/);
    const isKnown = (part: string): boolean =>
      isEnvironmentWord(part.replace(/\d\d?$/, '')) || /^\d\d?$/.test(part);
    const isUsual = parts.length <= MOST_ENVIRONMENT_WORDS && parts.every(isKnown);
    return isUsual || registered.includes(name) ? name : sizeOf(name);
  },

  // A Python logger is named for its module. The grammar has no brackets.
  logger(name, { vocabulary }) {
    const module = name.replaceAll('.', '/');
    const isModule = [`${module}.py`, `src/${module}.py`].some((path) => has(vocabulary, 'path', path));
    const isBuiltIn = name === 'root' || (/[._]/.test(name) && has(catalogue(), 'name', name));
    return isModule || isBuiltIn ? name : `_${name.length}-chars_`;
  },
};

export function showName(kind: NameKind, name: string, reading: Reading): string {
  const shown = NAMES[kind](name, reading);
  return shown === name || fitsGrammar(kind, shown) ? shown : sizeOf(name);
}
