import { LRUCache } from 'lru-cache';
import { inspect } from '../guard/index.ts';
import type { EventFacts, Frame, Json } from '../model/facts.ts';
import type { Labeled } from '../model/schema.ts';
import { fitsGrammar, type NameKind } from './names.ts';
import { applyTrustPolicy, type TrustPolicy } from './policy.ts';
import { cut, identifier, join, labelName, own, REDACTED, type Safe, type Screened } from './safe.ts';

export type SafeLabel = Screened<Labeled>;

/** The one way from unscreened text to a reader. It remembers whether it quarantined anything. */
export interface Screen {
  /** Free text. `parts` are the whole strings that it was composed or cut from, and are what the guard reads. */
  text(value: string, trust?: 'untrusted' | 'code', parts?: (string | null)[]): SafeLabel;
  /** The value of a field. In the strict view its key decides which conventional names may stand there. */
  field(key: string, value: string): SafeLabel;
  /** The key of a field, or the name of a tag or flag. */
  key(name: string, isTag?: boolean): Safe;
  /** `name=value`, with the value as `data` writes it. Empty where the reader may not see the name. */
  assignment(name: string, value: Json, length?: number): Safe;
  /** A name. One that does not fit the grammar of its kind comes labelled: `untrusted "EU West prod"`. */
  name(kind: NameKind, value: string): Safe;
  /**
   * Structured data in a compact notation, `{id:cart_88,note:'two words'}`, cut to `length`. Each key and string that
   * it gets to is guarded whole.
   */
  data(value: Json, length?: number): Safe;
  /** The project's own source. It is not guarded, since an app may well hold prompts or shell commands. */
  code(value: string): Safe;
  /** A frame with only the source that this reader may see. `code` may refuse any other lines. */
  frame(frame: Frame): Frame;
  /** The line that the text form needs to explain this view, if any. */
  legend(event: EventFacts): Safe | null;
  /** The screen for an event's own body, which in the strict view knows its scene, or that a person vouched for it. */
  forEvent(event: Pick<EventFacts, 'vouched' | 'scene'>): Screen;
  /** In the strict view, the project's words that a sender has chosen so far. */
  readonly words?: string[];
  /** How many of a sender's strings it has quarantined so far. */
  readonly quarantines: number;
  /** How many characters of long strings it has guarded so far. That is what takes its time, whatever it shows. */
  readonly guarded: number;
}

/** The strings of some data, in order. */
interface Words {
  keys: string[];
  values: string[];
}

const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu;
const LINE_BREAK = /\r\n?|[\v\f\u0085\u2028\u2029]/g;
const LONG_WORD = /[\w-]{20,}/g;
const COMPOUND = /[a-z]{3}[A-Z_-]|[A-Z]{3}[_-]/;
/** Four or more short items in a row, as JSON, Python or PHP's `implode` write a list. */
const LIST = /(?:[,[] ?[^,[\s]{1,40}(?: [^,[\s]{1,40}){0,3}(?=[,\]])){3}/;
const LIST_PUNCTUATION = /\\?["']?(?:, ?|[[\]])+\\?["']?/g;
/** Fewer words cannot give an order. */
const FEWEST_WORDS = 3;
const MOST_WORDS = 200;
const DATA_LENGTH = 64 * 1024;
const LONG_STRING = 256;
/** Of long strings, for one screen. Any more are withheld unread. */
const MOST_GUARDED = 320 * 1024;
/** How much more of one piece of data is guarded than there is room to show. */
const MOST_WITHHELD = 16 * 1024;
const BARE_WORD = /^(?!true$|false$|null$)[A-Za-z_][\w.-]*$/;

/** An issue is rebuilt from the same strings over and over, and the guard is the costly part of that. */
const verdicts = new LRUCache<string, { rule: string | null }>({
  maxSize: 2 * 1024 * 1024,
  sizeCalculation: (_, text) => text.length + 64,
  memoMethod: (text) => ({ rule: inspect(text) ?? inspectCompounds(text) ?? inspectList(text) }),
});

export function labelledScreen(policy: TrustPolicy): Screen {
  let quarantines = 0;
  let guarded = 0;
  const longStrings = new Set<string>();

  function ruleFor(part: string): string | null {
    if (part.length > LONG_STRING && !longStrings.has(part)) {
      if (guarded > MOST_GUARDED) return 'unread';
      guarded += part.length;
      longStrings.add(part);
    }
    return verdicts.memo(part).rule;
  }

  function firstRule(parts: (string | null)[]): string | null {
    for (const part of parts) {
      const rule = part && ruleFor(part);
      if (rule) return rule;
    }
    return null;
  }

  function label(value: string, trust: 'untrusted' | 'code', rule: string | null): SafeLabel {
    if (rule === null) return { value: visible(value), trust };
    // A commit or a change that the guard flags is withheld too, but says nothing of who sent the event.
    if (trust === 'untrusted') quarantines++;
    return applyTrustPolicy(
      { value: visible(value), trust: 'quarantined', flagged: identifier(rule) },
      policy,
    );
  }

  const text: Screen['text'] = (value, trust = 'untrusted', parts = [value]) =>
    label(value, trust, firstRule(parts));

  /** Stops once `room` is used up, so that a sender cannot make the guard read megabytes that nobody will see. */
  function notate(value: Json, room: number, words: Words): Safe {
    if (typeof value === 'string') {
      const shown = text(value).value;
      if (shown !== REDACTED) words.values.push(value);
      return shown === REDACTED || BARE_WORD.test(shown) ? shown : own`'${visible(escaped(value))}'`;
    }
    if (typeof value !== 'object' || value === null) return String(value) as Safe;

    const isList = Array.isArray(value);
    const parts: Safe[] = [];
    const before = guarded;
    let left = room;
    for (const [key, entry] of Object.entries(value)) {
      if (left < 0) {
        // The words that are cut off may be the ones that give the sentence away.
        if (isList) words.values.push(...value.slice(parts.length, MOST_WORDS).filter(isWord));
        break;
      }
      // A long string that is withheld takes no room, and still takes time.
      if (guarded - before > room + MOST_WITHHELD) {
        parts.push(own`…`);
        break;
      }
      const name = isList ? null : notate(key, left, { ...words, values: words.keys });
      const part = name === null ? notate(entry, left, words) : own`${name}:${notate(entry, left, words)}`;
      parts.push(part);
      left -= part.length + 1;
    }
    return isList ? own`[${join(parts, ',')}]` : own`{${join(parts, ',')}}`;
  }

  /** A sentence can be sent as a list of its words, so the strings are also guarded together. */
  function data(value: Json, length = DATA_LENGTH): Safe {
    const words: Words = { keys: [], values: [] };
    const notation = cut(notate(value, length, words), length);
    const sentences = [words.values, words.keys]
      .filter((list) => list.length >= FEWEST_WORDS)
      .map((list) => list.join(list.every((word) => word.length === 1) ? '' : ' '));
    const rule = firstRule(sentences);
    return rule === null ? notation : label(notation, 'untrusted', rule).value;
  }

  function name(kind: NameKind, value: string): Safe {
    const shown = text(value).value;
    const redacted = shown === REDACTED && value !== REDACTED;
    return redacted || fitsGrammar(kind, shown) ? shown : labelName(shown);
  }

  const screen: Screen = {
    text,
    field: (_, value) => text(value),
    key: (name) => text(name).value,
    assignment: (name, value, length) => own`${data(name)}=${data(value, length)}`,
    frame: (frame) => frame,
    legend: () => null,
    forEvent: () => screen,
    data,
    code: visible,
    name,
    get quarantines() {
      return quarantines;
    },
    get guarded() {
      return guarded;
    },
  };
  return screen;
}

/** A sentence that is written as one identifier must not pass because other words stand around it. */
function inspectCompounds(text: string): string | null {
  for (const word of new Set(text.match(LONG_WORD))) {
    const rule = word !== text && COMPOUND.test(word) && inspect(word);
    if (rule) return rule;
  }
  return null;
}

/** A line break or a tab in a value may be the bug, and must not pass for a space. */
function escaped(text: string): string {
  return text.replace(/[\n\r\t]/g, (character) => JSON.stringify(character).slice(1, -1));
}

function isWord(value: Json): value is string {
  return typeof value === 'string' && value.length <= 40;
}

/** Nor must it pass as a list that has been written out. */
function inspectList(text: string): string | null {
  return LIST.test(text) ? inspect(text.replace(LIST_PUNCTUATION, ' ')) : null;
}

/** Without control, invisible and direction-changing characters, and with one kind of line break. */
export function visible(text: string): Safe {
  return (/[^ -~\n]/.test(text) ? text.replace(LINE_BREAK, '\n').replace(INVISIBLE, '') : text) as Safe;
}
