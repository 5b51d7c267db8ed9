import { LRUCache } from 'lru-cache';
import { inspect } from '../guard/index.ts';
import type { EventFacts, Json } from '../model/facts.ts';
import type { Labeled } from '../model/schema.ts';
import { strictScreen } from '../strict/screen.ts';
import { fitsGrammar, type NameKind } from './names.ts';
import { applyTrustPolicy, type TrustPolicy } from './policy.ts';
import { cut, identifier, join, own, REDACTED, type Safe, type Screened } from './safe.ts';

export type SafeLabel = Screened<Labeled>;

/** The one way from unscreened text to a reader. It remembers whether it quarantined anything. */
export interface Screen {
  /** Free text. `parts` are the whole strings that it was composed or cut from, and are what the guard reads. */
  text(value: string, trust?: 'untrusted' | 'code', parts?: (string | null)[]): SafeLabel;
  /** A plain string of the shape, which must also fit the grammar of its kind. */
  name(kind: NameKind, value: string): Safe;
  /**
   * Structured data in a compact notation, `{id:cart_88,note:'two words'}`, cut to `length`. Each key and string that
   * it gets to is guarded whole.
   */
  data(value: Json, length?: number): Safe;
  /** The project's own source. It is not guarded, since an app may well hold prompts or shell commands. */
  code(value: string): Safe;
  /** The screen for an event's own body, which differs in the strict view once a person has vouched for it. */
  forEvent(event: Pick<EventFacts, 'vouched'>): Screen;
  /** How many strings it has quarantined so far. */
  readonly quarantines: number;
}

const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu;
const LINE_BREAK = /\r\n?|[\v\f\u0085\u2028\u2029]/g;
const LONG_WORD = /[\w-]{20,}/g;
const COMPOUND = /[a-z]{3}[A-Z_-]|[A-Z]{3}[_-]/;
const DATA_LENGTH = 64 * 1024;
const BARE_WORD = /^(?!true$|false$|null$)[A-Za-z_][\w.-]*$/;

/** An issue is rebuilt from the same strings over and over, and the guard is the costly part of that. */
const verdicts = new LRUCache<string, { rule: string | null }>({
  maxSize: 2 * 1024 * 1024,
  sizeCalculation: (_, text) => text.length + 64,
  memoMethod: (text) => ({ rule: inspect(text) ?? inspectCompounds(text) }),
});

export function createScreen(policy: TrustPolicy = {}): Screen {
  let quarantines = 0;

  function label(value: string, trust: 'untrusted' | 'code', rule: string | null): SafeLabel {
    if (rule === null) return { value: visible(value), trust };
    quarantines++;
    return applyTrustPolicy(
      { value: visible(value), trust: 'quarantined', flagged: identifier(rule) },
      policy,
    );
  }

  const text: Screen['text'] = (value, trust = 'untrusted', parts = [value]) =>
    label(value, trust, firstRule(parts));

  /** Stops once `room` is used up, so that a sender cannot make the guard read megabytes that nobody will see. */
  function notate(value: Json, room: number): Safe {
    if (typeof value === 'string') {
      const shown = text(value).value;
      return shown === REDACTED || BARE_WORD.test(shown) ? shown : own`'${shown}'`;
    }
    if (typeof value !== 'object' || value === null) return String(value) as Safe;

    const isList = Array.isArray(value);
    const parts: Safe[] = [];
    let left = room;
    for (const [key, entry] of Object.entries(value)) {
      if (left < 0) break;
      const part = isList ? notate(entry, left) : own`${notate(key, left)}:${notate(entry, left)}`;
      parts.push(part);
      left -= part.length + 1;
    }
    return isList ? own`[${join(parts, ',')}]` : own`{${join(parts, ',')}}`;
  }

  const screen: Screen = {
    text,
    forEvent: () => screen,
    data: (value, length = DATA_LENGTH) => cut(notate(value, length), length),
    code: visible,
    name: (kind, value) =>
      label(value, 'untrusted', fitsGrammar(kind, visible(value)) ? firstRule([value]) : 'grammar').value,
    get quarantines() {
      return quarantines;
    },
  };
  return policy.strict ? strictScreen(screen, policy.strict) : screen;
}

/** A sentence that is written as one identifier must not pass because other words stand around it. */
function inspectCompounds(text: string): string | null {
  for (const word of new Set(text.match(LONG_WORD))) {
    const rule = word !== text && COMPOUND.test(word) && inspect(word);
    if (rule) return rule;
  }
  return null;
}

function firstRule(parts: (string | null)[]): string | null {
  for (const part of parts) {
    const rule = part && verdicts.memo(part).rule;
    if (rule) return rule;
  }
  return null;
}

/** Without control, invisible and direction-changing characters, and with one kind of line break. */
export function visible(text: string): Safe {
  return (/[^ -~\n]/.test(text) ? text.replace(LINE_BREAK, '\n').replace(INVISIBLE, '') : text) as Safe;
}
