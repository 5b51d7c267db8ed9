import { LRUCache } from 'lru-cache';
import type { Data, Json } from '../../../essence/index.ts';
import { BINDING_HINT, literalInCode, maskBound, valueInText } from './bindings.ts';
import { namesClientAddress, namesSecret, words } from './names.ts';
import { ADDRESSES, CARD, CREDENTIALS, EMAIL, FILTERED, type Pattern } from './patterns.ts';

/** A project's own additions to the rules. */
export interface ScrubRules {
  /** Further field names to filter. */
  fields: string[];
  /** Field names to keep as they are. */
  exempt: string[];
  keepEmails: boolean;
  keepIps: boolean;
}

export interface Scrubber {
  text(text: string): string;
  /** Gentler, since code names secrets far more often than it holds one. */
  sourceLine(line: string): string;
  json(value: Json): Json;
  data(data: Data): Data;
}

type Treatment = 'secret' | 'address' | 'exempt' | 'plain';

export function createScrubber(rules: ScrubRules): Scrubber {
  const patterns = [
    ...CREDENTIALS,
    CARD,
    ...(rules.keepEmails ? [] : [EMAIL]),
    ...(rules.keepIps ? [] : ADDRESSES),
  ];
  const anyHint = new RegExp(
    [BINDING_HINT, ...patterns.map(({ hint }) => hint)].map(({ source }) => source).join('|'),
  );
  const added = rules.fields.map((field) => ` ${words(field)} `);
  const exempt = new Set(rules.exempt.map(words));

  const treatments = new LRUCache<string, Treatment>({
    max: 5000,
    memoMethod(key) {
      const name = words(key);
      if (exempt.has(name)) return 'exempt';
      if (namesSecret(key) || added.some((field) => ` ${name} `.includes(field))) return 'secret';
      return !rules.keepIps && namesClientAddress(key) ? 'address' : 'plain';
    },
  });
  const treatmentOf = (key: string): Treatment => treatments.memo(key.slice(-100));

  const isSecret = (key: string): boolean => treatmentOf(key) === 'secret';

  function text(input: string): string {
    return anyHint.test(input) ? maskBound(mask(input, patterns), isSecret, valueInText) : input;
  }

  function field(key: string, value: Json): Json {
    const treatment = treatmentOf(key);
    if (treatment === 'exempt' || value === null || typeof value === 'boolean' || value === '') return value;
    if (treatment === 'secret') return FILTERED;
    if (treatment === 'address') return '[ip]';
    return json(value);
  }

  function data(fields: Data): Data {
    const scrubbed: Data = {};
    for (const key in fields) {
      // `{name: 'password', value: ...}` names its secret in a sibling.
      const label = key === 'value' ? (fields.name ?? fields.key) : undefined;
      scrubbed[text(key)] = field(typeof label === 'string' ? label : key, fields[key] ?? null);
    }
    return scrubbed;
  }

  function json(value: Json): Json {
    if (typeof value === 'string') return text(value);
    if (typeof value === 'number')
      return value > 1e12 && mask(String(value), [CARD]) === FILTERED ? FILTERED : value;
    if (typeof value !== 'object' || value === null) return value;
    if (!Array.isArray(value)) return data(value);
    // A pair's first half, a flag or a console label names what follows it.
    return value.map((entry, index) => {
      const previous = value[index - 1];
      const names =
        typeof previous === 'string' && (value.length === 2 ? /^\S+$/ : /^--\S+$|^\S+:$/).test(previous);
      return names ? field(previous, entry) : json(entry);
    });
  }

  // Every event of an issue brings the same hundred lines.
  const sourceLines = new LRUCache<string, string>({
    maxSize: 256 * 1024,
    sizeCalculation: (line) => line.length + 32,
    memoMethod: (line) => maskBound(mask(line, CREDENTIALS), isSecret, literalInCode),
  });

  return { text, sourceLine: (line) => sourceLines.memo(line), json, data };
}

function mask(text: string, patterns: Pattern[]): string {
  return patterns.reduce(
    (masked, { hint, shape, mask }) => (hint.test(masked) ? masked.replace(shape, mask) : masked),
    text,
  );
}
