// `Safe` is the only kind of string that a reader is shown. It comes from the relay's own words, here, or from a
// screen (screen.ts), so text from an event cannot reach a reader by accident: it does not type-check.

declare const safe: unique symbol;
export type Safe = string & { readonly [safe]: true };

/** `T` with every free string required to be safe. Literal types, such as a level, pass as they are. */
export type Screened<T> = string extends T
  ? Safe | Exclude<T, string>
  : T extends object
    ? { [K in keyof T]: Screened<T[K]> }
    : T;

type Literal<T> = string extends T ? never : T;

/** The relay's own words, around numbers, literals and safe strings: own`${count} frames`. */
export function own<T extends (string | number)[]>(
  words: TemplateStringsArray,
  ...values: { [K in keyof T]: Literal<T[K]> }
): Safe {
  return words.reduce((text, word, index) => `${text}${values[index - 1]}${word}`) as Safe;
}

/** Joins the parts that are present. */
export function join(
  parts: (Safe | false | null | undefined)[],
  separator: ', ' | ' ' | '\n' | ',' | '',
): Safe {
  return parts.filter(Boolean).join(separator) as Safe;
}

/** An id, slug or hash. These are checked where they are made, so a failure here is a bug in the caller. */
export function identifier(id: string): Safe {
  if (!/^[\w.-]{1,80}$/.test(id)) throw new TypeError('An identifier may hold only letters, digits and _.-');
  return id as Safe;
}

export function timestamp(epochMs: number): Safe {
  return `${new Date(epochMs).toISOString().slice(0, 19)}Z` as Safe;
}

export function plural<N extends string>(count: number, noun: Literal<N>): Safe {
  return `${count} ${noun}${count === 1 ? '' : 's'}` as Safe;
}

/** A span of time in its largest sensible unit: `94s`, `12m`, `5h`. */
export function duration(seconds: number): Safe {
  if (seconds < 180) return own`${seconds}s`;
  return seconds < 3 * 3600 ? own`${Math.round(seconds / 60)}m` : own`${Math.round(seconds / 3600)}h`;
}

/** As a JSON string, so that it stays on its own line and inside its own quotes. */
export function quote(text: Safe): Safe {
  return JSON.stringify(text) as Safe;
}

export function oneLine(text: Safe): Safe {
  return text.replace(/\s+/g, ' ').trim() as Safe;
}

const graphemes = new Intl.Segmenter();

/** The longest start of `text` that has at most `length` code units and ends between characters. */
export function head(text: Safe, length: number): Safe {
  if (text.length <= length) return text;
  const plainBoundary = text.charCodeAt(length) < 0x80 && text.charCodeAt(length - 1) < 0x80;
  const end = plainBoundary ? length : graphemes.segment(text.slice(0, length + 2)).containing(length)?.index;
  return text.slice(0, end) as Safe;
}

/** Shortens to `length`, marking the cut. */
export function cut(text: Safe, length: number): Safe {
  return text.length <= length || text === REDACTED ? text : own`${head(text, length - 3)}...`;
}

/** With less room, two parts of a message would each say nothing. */
const ROOM_FOR_TWO_PARTS = 120;

/** Shortens a message in its middle, since its last words often give the reason. Those of printed data do not. */
export function cutMessage(text: Safe, length: number): Safe {
  if (text.length <= length || length < ROOM_FOR_TWO_PARTS || /^\[? ?\{/.test(text)) return cut(text, length);
  const space = text.indexOf(' ', text.length - Math.floor(length * 0.4));
  const end = (space < 0 ? '' : text.slice(space)) as Safe;
  return own`${cut(text, length - end.length)}${end}`;
}

/** Shortens from the front, for paths and qualified names, whose end says the most. */
export function cutStart(text: Safe, length: number): Safe {
  if (text.length <= length || text === REDACTED) return text;
  if (isLabelledName(text)) return cutName(text, length);
  const start = head(text, text.length - length + 3).length;
  return `...${text.slice(start)}` as Safe;
}

const NAME_LABEL = 'untrusted ';
const LABELLED_NAME_LENGTH = 120;

/** A name that could pass for prose or for syntax, written as labelled text. */
export function labelName(name: Safe): Safe {
  return own`${NAME_LABEL}${quote(cut(oneLine(name), LABELLED_NAME_LENGTH))}`;
}

/** No grammar allows a quotation mark, so a plain name never looks like this. */
function isLabelledName(name: Safe): boolean {
  return /^untrusted "(?:[^"\\\p{Cc}]|\\["\\])*"$/u.test(name);
}

/** The text of a name, without the label and quotes that it may have. */
export function nameText(name: Safe): Safe {
  return isLabelledName(name) ? (JSON.parse(name.slice(NAME_LABEL.length)) as Safe) : name;
}

/** For a place that has no room for a label. */
export function plainName(name: Safe | null): Safe | null {
  return name === null || isLabelledName(name) ? null : name;
}

/** Shortens a name at its end, and keeps any label and quotes. */
export function cutName(name: Safe, length: number): Safe {
  return isLabelledName(name) ? labelName(cut(nameText(name), length)) : cut(name, length);
}

export const REDACTED = own`[redacted:quarantined]`;
