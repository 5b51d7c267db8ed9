// Where a frame is, in words that stay the same across builds, machines and browsers.
import { isMinified } from '../../../essence/model/stack.ts';
import type { EventFrame } from '../../event/model.ts';

/** No real name is longer. */
const NAME_LENGTH = 200;

const SCRIPT = /\.(?:[cm]?[jt]sx?|html?|vue|svelte|(?:js)?bundle)$/;
const PAGE = /\.html?$/;
/** Each engine's name for code that has none. Firefox's `outer/<` is a function inside `outer`. */
const UNNAMED = /^(?:|\?|<anonymous>|anonymous|Anonymous function|eval|(?:eval|global|module) code)$|<$/;

/** What compilers put in the names of lambdas, closures and templates, and renumber with each edit. */
const COUNTER =
  /(?<=\$|__|\.func|^func|lambda[_-]|-fun-|[#|]|_invoke_|DisplayClass)\d[\d_.]*|(?<=\{closure):[^}]{0,200}/g;
const HASH = /(?<![\da-f])(?=[a-f]{0,16}\d)[\da-f]{8,}/g;

/** `index-Cgk-VwYd.js`, `main.3f9a1c07.chunk.js` */
const HASH_SUFFIX = /[.-](?=[a-z_-]{0,20}\d)[\w-]{6,64}(?=(?:\.\w{1,8}){1,2}$)|-[\w-]{8}(?=\.m?js$)/i;
/** A compiled template, or a chunk that has only a number or a hexadecimal hash for a name. */
const HEX_NAME = /^(?:\d+|(?=[a-f]*\d)[\da-f]{8,})(?=\.)/;
/** Rollup's and Vite's hashes. Only a bundle's folder tells them from a name such as `UserCard.js`. */
const CHUNK_NAME = /^(?![a-z]{8})[\w-]{8}(?=\.m?js$)/;
const BUNDLE_FOLDER = /^(?:_nuxt|assets|chunks|entry|nodes)$/;

/** The low bits of an address, which stay the same wherever its image is loaded. */
const PAGE_OFFSET_DIGITS = 3;

export interface Place {
  file: string;
  /** Empty where the function has no name, or a minified one. */
  name: string;
}

/** A browser sends no source, so whether a frame counts as minified must not depend on it. */
export function isGenerated(frame: EventFrame): boolean {
  // The start of a bundle's only line is too far left to look minified.
  const startsBundle =
    frame.line === 1 && !frame.symbolicated && isScript(frame) && (frame.function ?? '').length <= 2;
  return startsBundle || isMinified(frame.source ? { ...frame, source: undefined } : frame);
}

export function placeOf(frame: EventFrame): Place {
  return { file: fileOf(frame), name: addressOf(frame) ?? (isGenerated(frame) ? '' : functionOf(frame)) };
}

/**
 * The app's functions on the way to the fault, or the libraries' where none is the app's. Recursion counts once.
 * Browsers disagree about unnamed functions, so those count only in a file that has no named one.
 */
export function pathOf(frames: EventFrame[]): string[] {
  const path = paths.get(frames) ?? findPath(frames);
  paths.set(frames, path);
  return path;
}

/** The events of one bug share their list of frames. */
const paths = new WeakMap<EventFrame[], string[]>();
const cycles = new WeakMap<EventFrame[], string[]>();

/** The app's functions that a recursion runs through, in no order. A middleware that is on the stack twice is not one. */
export function cycleOf(frames: EventFrame[]): string[] {
  const cycle = cycles.get(frames) ?? findCycle(frames);
  cycles.set(frames, cycle);
  return cycle;
}

function findCycle(frames: EventFrame[]): string[] {
  const counts = new Map<string, number>();
  for (const { file, name } of frames.filter(({ inApp }) => inApp).map(placeOf))
    counts.set(`${file}:${name}`, (counts.get(`${file}:${name}`) ?? 0) + 1);
  const least = Math.max(2, Math.max(...counts.values()) / 4);
  return [...counts].flatMap(([place, count]) => (count >= least ? place : [])).sort();
}

function findPath(frames: EventFrame[]): string[] {
  const app = frames.filter(({ inApp }) => inApp);
  const places = (app.length > 0 ? app : frames.filter(({ runtime }) => !runtime)).map(placeOf);
  const named = new Set(places.filter(({ name }) => name).map(({ file }) => file));
  const telling = places.filter(({ file, name }) => name || !named.has(file));
  return [...new Set(telling.map(({ file, name }) => `${file}:${name}`))];
}

/** The numbers that tell a method's lambdas apart in one build. */
export function countersOf(frame: EventFrame): string {
  return frame.function?.slice(-NAME_LENGTH).match(COUNTER)?.join() ?? '';
}

/** Whether the file's name is only a hash, so that its place says nothing of which file it is. */
export function hasHashName(frame: EventFrame): boolean {
  return /(?:^|\/)#\./.test(fileOf(frame));
}

/** The file's name and folder, which survive a move of the deploy root, without the hash that a build adds. */
function fileOf(frame: EventFrame): string {
  // In PHP, `app` may be the deploy root or the project's own folder.
  const file = (frame.file ?? '').slice(-NAME_LENGTH).replace(/^app\/(?=[^/]+\.php$)/, '');
  const [name = '', folder = ''] = file.split('/').reverse();
  const bundled = !frame.symbolicated && (BUNDLE_FOLDER.test(folder) || isGenerated(frame));
  const plain = (bundled ? name.replace(CHUNK_NAME, '#') : name)
    .replace(HASH_SUFFIX, '')
    .replace(HEX_NAME, '#');
  // An inline script's file is its page's address, which may end in an id.
  const stable = /^[^.]*\d[^.]*$/.test(plain) && isScript(frame) ? '#' : plain;
  return (
    /\d/.test(folder) || PAGE.test(name) || HEX_NAME.test(name) ? stable : `${folder}/${stable}`
  ).toLowerCase();
}

function functionOf(frame: EventFrame): string {
  const name = (frame.function ?? '').slice(-NAME_LENGTH);
  if (!isScript(frame)) return name.replace(HASH, '').replace(COUNTER, '');
  // Engines differ in what they put before a name: a receiver, an enclosing function, `new` or `async*`.
  const own = UNNAMED.test(name) ? '' : (name.split(/[./* ]/).at(-1) ?? '');
  return UNNAMED.test(own) ? '' : own.replace(COUNTER, '');
}

/** Stands for the function in a frame that has only an address. */
function addressOf({ function: name, line, address }: EventFrame): string | null {
  if (!address || name !== null || line !== null) return null;
  return address.image ? `${address.image}+${address.offset}` : address.offset.slice(-PAGE_OFFSET_DIGITS);
}

function isScript({ file, path }: EventFrame): boolean {
  return SCRIPT.test(file ?? '') || /^https?:/.test(path ?? '');
}
