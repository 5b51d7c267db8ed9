// A value shows as its type or shape, unless it is one of the answer's few words. A key shows if the failing code has it.
import type { Data, Json } from '../model/facts.ts';
import { OTHER_KEYS } from '../model/scene.ts';
import { CONVENTIONAL_KEYS, isLiteralValue } from './conventions.ts';
import { isSourceWord, type Reading, spellings, spend } from './reading.ts';
import { describe, isTyped, shape } from './shape.ts';

/** Room for a UUID, or a date with its zone. */
const LONGEST_TYPED = 64;
/** As Python and Ruby write a string. */
export const QUOTED = /^(["'`])(.+)\1$/;

export function showValue(text: string, reading: Reading): string {
  if (isLiteralValue(text)) return text;
  if (text.length > LONGEST_TYPED) return hide(text, reading, describe);
  if (isTyped(text)) return shape(text);
  const [, quote = '', bare = text] = QUOTED.exec(text) ?? [];
  if (!isSourceWord(bare, reading)) return hide(text, reading, describe) + nearMiss(bare, reading);
  return spend(bare, reading) ? quote + bare + quote : describe(text);
}

export function hide(text: string, { hidden }: Reading, mask: (text: string) => string): string {
  hidden.push(text);
  return mask(text);
}

/** "Differs from WINTER10 only in case" may be the whole diagnosis. */
function nearMiss(value: string, reading: Reading): string {
  const known = value.length > 2 ? spellings(value, reading) : [];
  const spaced = known.find((name) => name === value.trim());
  const name = spaced ?? known.find((one) => one.toLowerCase() === value.trim().toLowerCase());
  if (name === undefined || name === value || !spend(name, reading)) return '';
  const how = spaced ? 'spacing' : value === value.trim() ? 'case' : 'case and spacing';
  return ` (differs from ${name} only in ${how})`;
}

export function isKnownKey(key: string, local: string[]): boolean {
  return key === OTHER_KEYS || local.includes(key) || CONVENTIONAL_KEYS.includes(key);
}

/** The entries whose keys are `local` or conventional, in that order and not the sender's, and a count of the rest. */
export function knownEntries(data: Data, local: string[]): [string, Json][] {
  const keys = [...new Set([...local, ...CONVENTIONAL_KEYS])].filter((key) => Object.hasOwn(data, key));
  const counted = data[OTHER_KEYS];
  const others = Object.keys(data).length - keys.length + (typeof counted === 'number' ? counted - 1 : 0);
  const entries = keys.map((key): [string, Json] => [key, data[key] ?? null]);
  return others > 0 ? [...entries, [OTHER_KEYS, others]] : entries;
}
