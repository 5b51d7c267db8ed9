// Readers for Sentry's loose JSON. Each takes any value, and gives a bounded one of its type or nothing.
import type { Data, Json } from '../../essence/model/facts.ts';
import type { Level } from '../../essence/model/terms.ts';

export type Loose = Record<string, unknown>;

/** Deeper data is cut. Real data is far shallower, and every reader of it recurses. */
const MAX_DEPTH = 64;
const TOO_DEEP = '[too deep]';

export const NAME_LENGTH = 256;
/** What Sentry keeps of a message, and here of any string that is not one. */
const TEXT_LENGTH = 8192;
/** Generous, because the guard has to read a message whole before anything cuts it. */
export const MESSAGE_LENGTH = 64 * 1024;

export function object(value: unknown): Loose | undefined {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Loose) : undefined;
}

export function array(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The objects of a list that may be `{values: [...]}`, a bare array, or one bare object. */
export function values(value: unknown): Loose[] {
  const list = object(value) && 'values' in (value as Loose) ? (value as Loose).values : value;
  return (Array.isArray(list) ? list : [list]).map(object).filter((entry) => entry !== undefined);
}

/** A terminal's colours, cursor moves and links. They would also part a secret from its name. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these codes start with the escape character
const TERMINAL_CODE = /\x1b(?:\[[\d;:?]{0,40}[A-Za-z]|\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\)|\(B)/g;

/** A string without a terminal's codes, and with what a database cannot hold (NUL, half a surrogate pair) replaced. */
export function storable(sent: string, length = TEXT_LENGTH): string {
  const value = sent.includes('\x1b') ? sent.replace(TERMINAL_CODE, '') : sent;
  const kept = value.length > length ? `${value.slice(0, length - 3)}...` : value;
  return (kept.includes('\0') ? kept.replaceAll('\0', '\ufffd') : kept).toWellFormed();
}

/** A string, number or boolean as text. */
export function text(value: unknown, length = TEXT_LENGTH): string | null {
  if (typeof value === 'string') return value === '' ? null : storable(value, length);
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : null;
}

/** Short text without space around it. */
export function name(value: unknown, length = NAME_LENGTH): string | null {
  return text(value, length)?.trim() || null;
}

/** Any value as text: JSON, where it is not a scalar. */
export function anyText(value: unknown, length = TEXT_LENGTH): string | null {
  return text(typeof value === 'object' && value !== null ? JSON.stringify(json(value)) : value, length);
}

/** A line, column or count. */
export function whole(value: unknown): number | null {
  const number = typeof value === 'string' && value !== '' ? Number(value) : value;
  return typeof number === 'number' && number >= 0 && number < 2 ** 31 ? Math.trunc(number) : null;
}

export function hexId(value: unknown, digits: number): string | null {
  const id = typeof value === 'string' ? value.replaceAll('-', '').toLowerCase() : '';
  return id.length === digits && /^[\da-f]+$/.test(id) ? id : null;
}

/** Epoch milliseconds, from epoch seconds or RFC 3339. No zone means UTC. */
export function time(value: unknown): number | null {
  let ms = Number.NaN;
  if (typeof value === 'number' || (typeof value === 'string' && /^\d+(\.\d+)?$/.test(value))) {
    // No date in seconds is this large, so the sender meant milliseconds.
    ms = Number(value) > 1e11 ? Number(value) : Number(value) * 1000;
  } else if (typeof value === 'string' && /^\d{4}-\d\d-\d\d[T ]\d/i.test(value)) {
    ms = Date.parse(/(z|[+-]\d\d(:?\d\d)?)$/i.test(value) ? value : `${value}Z`);
  }
  return ms > 0 && ms < 1e14 ? Math.round(ms) : null;
}

const LEVELS = new Map<string, Level>(
  Object.entries({
    fatal: 'fatal critical 50',
    error: 'error 40',
    warning: 'warning warn 30',
    info: 'info log 20',
    debug: 'debug trace 10',
  }).flatMap(([level, spellings]) => spellings.split(' ').map((spelling) => [spelling, level as Level])),
);

export function level(value: unknown): Level | undefined {
  return LEVELS.get(name(value)?.toLowerCase() ?? '');
}

/** Free data, as it is. `onCut` hears of a part that was too deep. */
export function json(value: unknown, onCut?: () => void, depth = 0): Json {
  if (typeof value === 'string') return storable(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  if (typeof value !== 'object' || value === null) return typeof value === 'boolean' ? value : null;
  if (depth === MAX_DEPTH) {
    onCut?.();
    return TOO_DEEP;
  }
  if (Array.isArray(value)) return value.map((entry) => json(entry, onCut, depth + 1));
  const copy: Data = {};
  for (const key in value) copy[field(key)] = json((value as Loose)[key], onCut, depth + 1);
  return copy;
}

/** Free data that has to be an object. */
export function data(value: unknown, onCut?: () => void): Data {
  return json(object(value) ?? {}, onCut) as Data;
}

/** Keys and text values, from an object, a list of pairs, or a list of `{key, value}`. The first of a key stays. */
export function pairs(value: unknown): Data {
  const entries = Array.isArray(value)
    ? value.map((entry) => (Array.isArray(entry) ? entry : [object(entry)?.key, object(entry)?.value]))
    : Object.entries(object(value) ?? {});
  const found: Data = {};
  for (const [rawKey, rawValue] of entries) {
    const key = field(text(rawKey) ?? '');
    const entry = Array.isArray(rawValue)
      ? text(rawValue.map((part) => anyText(part)).join(', '))
      : anyText(rawValue);
    if (key && entry !== null && !Object.hasOwn(found, key)) found[key] = entry;
  }
  return found;
}

/** A sender's key, made safe to assign. */
function field(key: string): string {
  return key === '__proto__' ? '__proto__ ' : storable(key);
}
