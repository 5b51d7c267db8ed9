// The strict view's screen. It does not look for bad text: it shows only text that the project or the relay has.

import type { Json } from '../model/facts.ts';
import { own, REDACTED, type Safe } from '../trust/safe.ts';
import type { Screen } from '../trust/screen.ts';
import { admitFrame } from './frames.ts';
import { legend } from './legend.ts';
import { maskText } from './mask.ts';
import { heldFunction, type Known, maskName } from './names.ts';

/** In one list. Its items are read together, as the words of one string are. */
const MOST_NAMES_IN_LIST = 2;
/** Each string costs some look-ups, and a sender can send any number of short ones. */
const DATA_LENGTH = 8 * 1024;

/** Masks what a sender chose. The guard of the `labelled` screen then reads both the original and what is left. */
export function strictScreen(labelled: Screen, known: Known): Screen {
  const originals = new Map<string, Map<string, number>>();
  const admittedLines = new Set<string>();

  /** Different values with one mask are told apart by a number, in the order that they come. */
  function numbered(masked: string, original: string): string {
    if (masked === original) return masked;
    const alike = originals.get(masked) ?? new Map<string, number>();
    const place = alike.get(original) ?? alike.size + 1;
    originals.set(masked, alike.set(original, place));
    return place === 1 ? masked : `${masked}#${place}`;
  }

  function show(value: string, parts: (string | null)[], mostNames?: number) {
    const { text, names } = maskText(value, known.vocabulary, mostNames);
    const masked = /[‹…]/.test(text) ? numbered(text, value) : text;
    return { label: labelled.text(masked, 'untrusted', [...parts, masked]), names };
  }

  /** Stops once `length` is used up, as the notation does, so that nothing is masked which nobody will see. */
  function maskData(data: Json, length: number): Json {
    let room = length;
    const masked = (value: string, mostNames?: number) => {
      const { label, names } = show(value, [value], mostNames);
      room -= label.value.length;
      return { text: label.value, names };
    };
    function walk(value: Json, list = { names: 0, afterName: false }): Json {
      room--;
      if (typeof value === 'string') {
        const { text, names } = masked(
          value,
          list.afterName ? 0 : Math.max(0, MOST_NAMES_IN_LIST - list.names),
        );
        list.names += names;
        if (names > 0 || /\p{L}{2}/u.test(value)) list.afterName = names > 0;
        return text;
      }
      if (typeof value !== 'object' || value === null) return value;
      if (Array.isArray(value)) return value.flatMap((item) => (room < 0 ? [] : [walk(item, list)]));
      return Object.fromEntries(
        Object.entries(value).flatMap(([key, item]) => (room < 0 ? [] : [[masked(key).text, walk(item)]])),
      );
    }
    return walk(data);
  }

  const screen: Screen = {
    text: (value, trust = 'untrusted', parts = [value]) =>
      trust === 'code' ? labelled.text(value, trust, parts) : show(value, parts).label,

    name(kind, value, foundIn) {
      if (foundIn === 'upload' || (foundIn && kind !== 'function')) return labelled.name(kind, value);
      if (labelled.text(value).value === REDACTED) return REDACTED;
      const masked = (foundIn && heldFunction(value, known)) || maskName(kind, value, known);
      return labelled.name(
        kind,
        kind === 'release' || kind === 'environment' ? numbered(masked, value) : masked,
      );
    },

    data: (value, length = DATA_LENGTH) => labelled.data(maskData(value, length), length),

    frame(sent) {
      const frame = admitFrame(sent);
      const { source } = frame;
      for (const line of source ? [...source.before, source.line, ...source.after] : [])
        admittedLines.add(line);
      return frame;
    },

    code: (line): Safe => (admittedLines.has(line) ? labelled.code(line) : own``),

    legend: (event) => legend(event, known),

    forEvent: ({ vouched }) => (vouched ? labelled : screen),

    get quarantines() {
      return labelled.quarantines;
    },
    get guarded() {
      return labelled.guarded;
    },
  };
  return screen;
}
