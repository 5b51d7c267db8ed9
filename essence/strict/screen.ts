import type { Json } from '../model/facts.ts';
import { REDACTED } from '../trust/safe.ts';
import type { Screen } from '../trust/screen.ts';

/** What the strict view knows of one project. It is plain data. */
export interface Known {
  /** What tokens named: releases, and the environments of deploys. */
  registered: string[];
}

const shape = (text: string): string => text.replace(/[\p{L}\p{M}]/gu, 'a').replace(/[^ -~]/g, '*');

/** Masks what a sender chose, and passes the rest through the `labelled` screen. */
export function strictScreen(labelled: Screen, known: Known): Screen {
  const text: Screen['text'] = (value, trust = 'untrusted', parts = [value]) =>
    labelled.text(trust === 'code' ? value : shape(value), trust, parts);
  const masked = (value: Json): Json => {
    if (typeof value === 'string') return text(value).value;
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(masked);
    return Object.fromEntries(Object.entries(value).map(([key, entry]) => [masked(key), masked(entry)]));
  };
  const screen: Screen = {
    text,
    name: (kind, value) =>
      text(value).value === REDACTED
        ? REDACTED
        : labelled.name(kind, known.registered.includes(value) ? value : shape(value)),
    data: (value, length) => labelled.data(masked(value), length),
    code: (value) => labelled.code(shape(value)),
    forEvent: ({ vouched }) => (vouched ? labelled : screen),
    get quarantines() {
      return labelled.quarantines;
    },
  };
  return screen;
}
