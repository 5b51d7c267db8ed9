import type { Data, Json } from '../../../essence/model/facts.ts';
import { BINDING_HINT, literalInCode, maskBound, valueUnlessComplaint } from './bindings.ts';
import { commandPatterns, maskArguments, PASSWORD_ARGUMENTS } from './commands.ts';
import { LINK_TOKEN } from './links.ts';
import {
  isOpaque,
  namesClientAddress,
  namesGrant,
  namesQuery,
  namesRoute,
  namesSecret,
  namesVersion,
  words,
} from './names.ts';
import {
  ADDRESSES,
  CARD,
  CREDENTIALS,
  EMAIL,
  FILTERED,
  HOME_FOLDER,
  type IsSecret,
  NATIONAL_ID,
  type Pattern,
  WEBHOOK,
  WHOLE,
} from './patterns.ts';
import { rejectionPatterns, secretLabel } from './rejections.ts';
import { bindsSibling, maskValues, namesBoundValues, sqlPatterns } from './sql.ts';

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
  /** A URL or a route, in which `/home/feed` is no one's folder. */
  route(route: string): string;
  /** A type, function or file. Its home folder stays for now, since uploads are found by a file's path. */
  name(name: string): string;
  /** Loses only credentials, since a version can look like an address of either kind. */
  version(version: string): string;
  /** Gentler, since code names secrets far more often than it holds one. */
  sourceLine(line: string): string;
  json(value: Json): Json;
  data(data: Data): Data;
}

type Treatment =
  'secret' | 'grant' | 'bound' | 'query' | 'address' | 'exempt' | 'version' | 'route' | 'plain';

const SECRETS = [...CREDENTIALS, WEBHOOK];
/** In a name, a colon is syntax: `login(password:user:)`. */
const ASSIGNMENT = /=|: /;
/** In characters: all that is remembered, the longest text, and what an entry costs besides its text. */
const REMEMBERED = { most: 128 * 1024, longest: 2048, entry: 32 };

export function createScrubber(rules: ScrubRules): Scrubber {
  const emails = rules.keepEmails ? [] : [EMAIL];
  const addresses = rules.keepIps ? [] : ADDRESSES;
  const personal = [...SECRETS, LINK_TOKEN, CARD, NATIONAL_ID, ...emails];
  const added = rules.fields.map((field) => ` ${words(field)} `);
  const exempt = new Set(rules.exempt.map(words));
  const isAdded = (key: string): boolean => added.some((field) => ` ${words(key)} `.includes(field));

  const treatmentOfEnd = remembered((key): Treatment => {
    if (exempt.has(words(key))) return 'exempt';
    if (namesSecret(key) || isAdded(key)) return 'secret';
    if (namesGrant(key)) return 'grant';
    if (namesQuery(key)) return 'query';
    if (namesBoundValues(key)) return 'bound';
    if (!rules.keepIps && namesClientAddress(key)) return 'address';
    return namesVersion(key) ? 'version' : namesRoute(key) ? 'route' : 'plain';
  });
  const treatmentOf = (key: string): Treatment => treatmentOfEnd(key.slice(-100));
  const isSecret = (key: string): boolean => treatmentOf(key) === 'secret';

  const inCode = [...SECRETS, inTurn(PASSWORD_ARGUMENTS)];
  const echoes = inTurn([
    ...sqlPatterns(isSecret),
    ...rejectionPatterns(isSecret),
    ...commandPatterns(isSecret),
  ]);
  const text = masking([echoes, ...personal, HOME_FOLDER, ...addresses], isSecret);
  const route = masking([...personal, ...addresses], isSecret);
  const withoutAddresses = masking([...personal, HOME_FOLDER], isSecret);

  function field(key: string, value: Json): Json {
    const treatment = treatmentOf(key);
    if (treatment === 'exempt' || value === null || typeof value === 'boolean' || value === '') return value;
    if (treatment === 'secret') return FILTERED;
    if (treatment === 'address') return '[ip]';
    if (treatment === 'bound') return json(maskValues(value));
    if (treatment === 'plain' || typeof value !== 'string') return json(value);
    if (treatment === 'query') return route(`?${value}`).slice(1);
    if (treatment === 'grant') return isOpaque(value) ? FILTERED : text(value);
    return treatment === 'route' ? route(value) : withoutAddresses(value);
  }

  function data(fields: Data): Data {
    const scrubbed: Data = {};
    for (const key in fields) {
      const name = nameBySiblings(key, fields);
      scrubbed[text(key)] = field(
        name === key || treatmentOf(key) === 'exempt' ? key : name,
        fields[key] ?? null,
      );
    }
    return scrubbed;
  }

  /** The name to judge a field by, where the fields beside it say what it holds. */
  function nameBySiblings(key: string, fields: Data): string {
    if (key === 'code' && ('grant_type' in fields || 'redirect_uri' in fields)) return 'authorization_code';
    return bindsSibling(key, fields) ? 'bindings' : (secretLabel(key, fields, isSecret) ?? key);
  }

  function json(value: Json): Json {
    if (typeof value === 'string') return text(value);
    if (typeof value === 'number')
      return value > 1e12 && mask(String(value), [CARD]) === FILTERED ? FILTERED : value;
    if (typeof value !== 'object' || value === null) return value;
    if (!Array.isArray(value)) return data(value);
    // A pair's first half, a flag or a console label names what follows it.
    return maskArguments(value).map((entry, index) => {
      const previous = value[index - 1];
      const names =
        typeof previous === 'string' && (value.length === 2 ? /^\S+$/ : /^--\S+$|^\S+:$/).test(previous);
      return names ? field(previous, entry) : json(entry);
    });
  }

  return {
    text,
    route,
    json,
    data,
    name: remembered((name) => (ASSIGNMENT.test(name) ? route(name) : mask(name, personal))),
    version: masking(SECRETS, isSecret),
    sourceLine: remembered((line) => maskBound(mask(line, inCode), isSecret, literalInCode)),
  };
}

/** Several patterns behind one test of all their hints, which most texts fail. */
function inTurn(patterns: Pattern[]): Pattern {
  return {
    hint: anyOf(patterns.map(({ hint }) => hint)),
    shape: WHOLE,
    mask: (text) => mask(text, patterns),
  };
}

function anyOf(hints: RegExp[]): RegExp {
  return new RegExp([...new Set(hints.map(({ source }) => source))].join('|'));
}

/** Masks secrets by their shapes, and then by the names before them. */
function masking(patterns: Pattern[], isSecret: IsSecret): (text: string) => string {
  const anyHint = anyOf([BINDING_HINT, ...patterns.map(({ hint }) => hint)]);
  return remembered((text) =>
    anyHint.test(text) ? maskBound(mask(text, patterns), isSecret, valueUnlessComplaint) : text,
  );
}

function mask(text: string, patterns: Pattern[]): string {
  return patterns.reduce(
    (masked, pattern) => (pattern.hint.test(masked) ? apply(masked, pattern) : masked),
    text,
  );
}

function apply(text: string, { shape, mask, unless }: Pattern): string {
  if (!unless) return text.replace(shape, mask);
  return text.replace(shape, (match, ...rest) => {
    unless.lastIndex = rest.at(-2);
    return unless.test(text) ? match : mask(match, ...rest);
  });
}

/**
 * Every event of an issue brings the same hundred keys, names and lines. When it is full it starts again, since keeping
 * an order of use would cost as much as most of what it saves.
 */
function remembered<T extends string>(find: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  let size = 0;
  return (text) => {
    if (text.length > REMEMBERED.longest) return find(text);
    const known = results.get(text);
    if (known !== undefined) return known;
    size += text.length + REMEMBERED.entry;
    if (size > REMEMBERED.most) {
      results.clear();
      size = 0;
    }
    const result = find(text);
    results.set(text, result);
    return result;
  };
}
