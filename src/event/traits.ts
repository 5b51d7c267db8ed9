// Who an event happened to, and on what: the keys and values by which issues are broken down, searched and compared.
import Bowser from 'bowser';
import { LRUCache } from 'lru-cache';
import type { Data } from '../../essence/model/facts.ts';
import { name, object, text, values } from './loose.ts';
import type { ErrorEvent } from './model.ts';
import { FILTERED } from './scrub/patterns.ts';

/** Keys are `browser`, `os`, `locale`, a tag's name or `flag:NAME`. */
export type Traits = Map<string, string>;

/** What traits are read from. An error has it, and so have a transaction, a root span and a session. */
export interface TraitSource {
  tags: Data;
  contexts: Data;
  request: { headers?: Data } | null;
}

export const FLAG_PREFIX = 'flag:';
const MOST_TAGS = 30;
const MOST_FLAGS = 30;
const KEY_LENGTH = 64;
const VALUE_LENGTH = 200;
const USER_AGENT_LENGTH = 512;

const SERVER_PLATFORMS = ['node', 'python', 'ruby', 'php', 'go', 'elixir', 'java', 'csharp', 'perl'];
/** What scrubbing leaves of a user's name is the same for many users. */
const SCRUBBED = /\[(?:Filtered|email|ip)\]/;
const PHONE_SYSTEM = /^(?:android|ios|ipados)\b/i;
/** SDKs and user agents name one browser in several ways, which must not pass for a difference. */
const VARIANT = /^(?:Mobile|Microsoft) | Mobile$/;
const LOCALE = /^([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}|\d{3}))?(?![a-z])/i;

/** Parsing one takes longer than all else here, and a project sees the same few hundred over and over. */
const userAgents = new LRUCache<string, { browser: string | null; os: string | null }>({
  max: 2000,
  memoMethod(userAgent) {
    const { browser, os } = Bowser.parse(userAgent);
    // Desktop browsers have frozen their system's version.
    const osVersion = PHONE_SYSTEM.test(os.name ?? '') ? os.version : undefined;
    return { browser: versioned(browser.name, browser.version), os: versioned(os.name, osVersion) };
  },
});

export function traitsOf({ tags, contexts, request }: TraitSource): Traits {
  const traits: Traits = new Map();
  const add = (key: string, value: unknown): void => {
    const shown = text(value);
    if (shown && shown !== FILTERED && shown.length <= VALUE_LENGTH && key.length <= KEY_LENGTH)
      traits.set(key, shown);
  };

  for (const key in tags) if (traits.size < MOST_TAGS) add(key, tags[key]);
  // SDKs list the flag that was evaluated last at the end.
  for (const { flag, result } of values(contexts.flags).slice(-MOST_FLAGS))
    if (typeof flag === 'string') add(FLAG_PREFIX + flag, result);

  const userAgent = header(request?.headers, 'user-agent');
  const agent = userAgent ? userAgents.memo(userAgent.slice(0, USER_AGENT_LENGTH)) : undefined;
  const [browser, os] = [object(contexts.browser), object(contexts.os)];
  const ownSystem = versioned(os?.name, os?.version);
  const ownLocale = object(contexts.culture)?.locale ?? object(contexts.device)?.locale;
  // A server's SDK describes the server, which must not be compared with its visitors' devices.
  const describesServer = 'server_name' in tags;

  add('browser', agent?.browser ?? versioned(browser?.name, browser?.version));
  add('os', agent?.os ?? (describesServer ? null : ownSystem));
  if (describesServer) add('server_os', ownSystem);
  add(
    'locale',
    localeOf((describesServer ? null : ownLocale) ?? header(request?.headers, 'accept-language')),
  );
  return traits;
}

/** An error's traits, with where and to whom it happened. */
export function valuesOf(event: ErrorEvent, traits = traitsOf(event)): Traits {
  const { release, environment, transaction, request, user, userKey } = event;
  // Agents read these, so a user without an id or a kept address goes by a hash, and never by name.
  const stated = [user.id, user.email].map((id) => name(id)).find((id) => id && !SCRUBBED.test(id));
  const own = { release, environment, transaction, url: request?.url, user: stated ?? userKey };
  const all = new Map(traits);
  for (const [key, value] of Object.entries(own))
    if (value && value.length <= VALUE_LENGTH) all.set(key, value);
  return all;
}

/** The value that takes in this one and its like: `Safari` for `Safari 16.6`, and `de` for `de-AT`. */
export function broader(key: string, value: string): string {
  if (key === 'locale') return value.replace(/-.*/, '');
  return key === 'browser' || key === 'os' ? value.replace(/ [\d.]+$/, '') : value;
}

/** Whether it happened on a server, and not in a browser or an app. */
export function isOnServer({ platform, tags, contexts }: ErrorEvent): boolean {
  if (PHONE_SYSTEM.test(name(object(contexts.os)?.name) ?? '')) return false;
  return 'server_name' in tags || SERVER_PLATFORMS.includes(platform ?? '');
}

/** `Chrome 140` and `Safari 16.6`: the parts of a version that tell builds with different features apart. */
function versioned(product: unknown, version: unknown): string | null {
  const [short] = /^\d+(?:\.[1-9]\d*)?/.exec(name(version) ?? '') ?? [];
  const shown = name(product, 64)?.replace(VARIANT, '').replace('Mac OS X', 'macOS') ?? null;
  return shown && short ? `${shown} ${short}` : shown;
}

function localeOf(stated: unknown): string | undefined {
  const [, language, region] = LOCALE.exec(name(stated) ?? '') ?? [];
  return region ? `${language?.toLowerCase()}-${region.toUpperCase()}` : language?.toLowerCase();
}

function header(headers: Data | undefined, wanted: string): string | null {
  for (const key in headers)
    if (key.length === wanted.length && key.toLowerCase() === wanted) return text(headers[key]);
  return null;
}
