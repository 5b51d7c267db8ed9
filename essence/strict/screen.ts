// The strict view's screen. It does not look for bad text: it shows only text that the project or the relay has.

import type { Json } from '../model/facts.ts';
import { OTHER_KEYS } from '../model/scene.ts';
import { fitsGrammar } from '../trust/names.ts';
import { cut, labelName, own, REDACTED, type Safe } from '../trust/safe.ts';
import { type SafeLabel, type Screen, visible } from '../trust/screen.ts';
import { CONVENTIONAL_KEYS, isConventional, isLiteralValue } from './conventions.ts';
import { legend } from './legend.ts';
import { asRoute, showMessage } from './message.ts';
import { showName } from './names.ts';
import { type Known, type Reading, spend, spendTurn } from './reading.ts';
import { limitNumbers } from './shape.ts';
import { hide, isKnownKey, knownEntries, showValue } from './values.ts';

const DATA_LENGTH = 8 * 1024;
/** Deeper objects give only their size. */
const MOST_DEPTH = 3;
const BARE = /^(?:[A-Za-z_][\w.-]*|string\(\d+\))$/;

/** `words` are those that the answer has spent already, of `mostWords`. */
export function strictScreen(
  labelled: Screen,
  known: Known,
  mostWords: number,
  words: string[] = [],
  asked?: string,
): Screen {
  const answer = { ...known, mostWords, words: new Set(words), lastKey: { rank: 0 }, hidden: [], asked };
  return screenOf(labelled, answer, new Map());
}

/** `originals` has, for each mask, the different values that it has stood for. */
function screenOf(labelled: Screen, reading: Reading, originals: Map<string, string[]>): Screen {
  const { scene } = reading;
  const local = scene?.keys ?? [];

  /** Different values with one mask are told apart by a number, in the order that they come. */
  function numbered(masked: string, original: string): string {
    const alike = originals.get(masked) ?? [];
    if (!alike.includes(original)) originals.set(masked, [...alike, original]);
    const place = (originals.get(masked) ?? []).indexOf(original) + 1;
    return place === 1 ? masked : `${masked}#${place}`;
  }

  /** The guard reads only what was masked, since the rest is the project's own. */
  function label(show: (reading: Reading) => string): SafeLabel {
    const hidden: string[] = [];
    return labelled.text(show({ ...reading, hidden }), 'untrusted', hidden);
  }

  const message = (text: string): SafeLabel => label((each) => showMessage(text, each));

  function field(key: string, value: string): SafeLabel {
    // A sender can make up any number of tags that end in `country`, and many codes are words.
    if (isConventional(key, value) && (isKnownKey(key, local) || spend(value, reading)))
      return label(() => value);
    if (key === 'release' || key === 'environment' || key === 'logger')
      return { value: screen.name(key, value), trust: 'untrusted' };
    return label((each) => {
      const shown = showMessage(value, each);
      return shown === value || shown.includes(' (differs') ? shown : numbered(shown, value);
    });
  }

  /** By nesting keys or spreading them over an event, a sender could order them, so they follow the source's through the whole answer. */
  function isInTurn(key: string): boolean {
    const rank = CONVENTIONAL_KEYS.includes(key) ? -1 : local.indexOf(key);
    if (rank < 0) return true;
    if (rank < reading.lastKey.rank && !spendTurn(reading)) return false;
    reading.lastKey.rank = rank;
    return true;
  }

  function notate(value: Json, key: string, depth: number): string {
    if (typeof value === 'string') {
      const shown = label((each) =>
        isConventional(key, value) ? value : (asRoute(value, each) ?? limitNumbers(showValue(value, each))),
      ).value;
      const isBare = shown === REDACTED || (BARE.test(shown) && !isLiteralValue(shown));
      return isBare || /^'.*'(?: \(|$)/.test(shown) ? shown : shown.replace(/^.*?(?= \(differs|$)/s, "'$&'");
    }
    if (typeof value !== 'object' || value === null) return String(value);
    if (Array.isArray(value)) {
      const first = value.length > 0 && depth < MOST_DEPTH && notate(value[0] ?? null, key, depth);
      return `list(${value.length})${first ? `[${first}${value.length > 1 ? ',…' : ''}]` : ''}`;
    }
    const entries = depth < MOST_DEPTH ? knownEntries(value, local) : [];
    const parts = entries.flatMap(([name, entry]) =>
      name !== OTHER_KEYS && isInTurn(name) ? `${name}:${notate(entry, name, depth + 1)}` : [],
    );
    const others = sizeOf(value) - parts.length;
    return parts.length === 0
      ? `object(${others})`
      : `{${parts.join(',')}${others > 0 ? `,+${others}` : ''}}`;
  }

  const screen: Screen = {
    // What a token or a commit wrote is the project's own.
    text: (value, trust = 'untrusted') =>
      trust === 'code' ? labelled.text(value, trust, []) : message(value),

    field,

    key: (name, isTag) =>
      label((each) => {
        const isAsked = [name, `flag:${name}`].includes(reading.asked ?? '');
        if (isAsked || (isKnownKey(name, isTag ? [] : local) && isInTurn(name))) return name;
        return numbered(isTag ? limitNumbers(showValue(name, each)) : hide(name, each, () => 'key'), name);
      }).value,

    name(kind, value) {
      const shown = showName(kind, value, reading);
      if (shown !== value && labelled.text(value).value === REDACTED) return REDACTED;
      const differs = shown !== value && (kind === 'release' || kind === 'environment');
      const name = visible(differs ? numbered(shown, value) : shown);
      return fitsGrammar(kind, name) ? name : labelName(name);
    },

    data: (value, length = DATA_LENGTH) => cut(visible(notate(value, '', 0)), length),

    assignment: (name, value, length = DATA_LENGTH) =>
      isKnownKey(name, local) ? own`${visible(name)}=${cut(visible(notate(value, name, 0)), length)}` : own``,

    // An event has a scene once its frames have the source's lines in place of the sender's.
    frame: (frame) => (scene ? frame : { ...frame, source: undefined, verified: undefined }),
    code: (line): Safe => (scene ? labelled.code(line) : own``),

    legend: (event) => legend(event, reading),

    forEvent: (event) =>
      event.vouched ? labelled : screenOf(labelled, { ...reading, scene: event.scene }, originals),

    get words() {
      return [...reading.words];
    },
    get quarantines() {
      return labelled.quarantines;
    },
    get guarded() {
      return labelled.guarded;
    },
  };
  return screen;
}

function sizeOf(data: { [key: string]: Json }): number {
  const counted = data[OTHER_KEYS];
  return Object.keys(data).length + (typeof counted === 'number' ? counted - 1 : 0);
}
