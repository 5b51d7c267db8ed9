// A template is a message with holes. Each hole is one control character, which says what it may hold.

export const HOLE = {
  /** A number, a built-in name or a name on the failing line. */
  value: '\x01',
  /** A package, host, path or command: only a declared dependency, a tracked path or a route. */
  place: '\x02',
  /** The catalogue's alone, as are the rest: another message. */
  message: '\x03',
  /** It fits only a URL, or a path that starts with a slash. */
  route: '\x04',
  /** It fits only a number. */
  number: '\x05',
  /** A value, or a name of the SQL schema. */
  schema: '\x06',
  /** An element of a page. */
  selector: '\x07',
  /** What a message goes on to advise. It shows nothing. */
  advice: '\x08',
} as const;

export const HOLES = Object.values(HOLE);
export const ANY_HOLE = new RegExp(`([${HOLES.join('')}])`);

const FITS: Record<string, RegExp> = {
  [HOLE.route]: /^(?:https?:\/)?\/\S*$/,
  [HOLE.number]: /^-?(?:0x[\da-f]{1,16}|\d[\d.]*)$/i,
};

/** A template's own text, with a hole at each odd place, and what a message has in those holes. */
export interface Match {
  parts: string[];
  values: string[];
  /** How many words of its own it has. */
  weight: number;
}

/** One letter is no word: `${a}x${b}` would fit nearly anything. */
export function ownWords(template: string): string[] {
  return template.match(/\p{L}[\p{L}\p{N}_]+/gu) ?? [];
}

/** Templates and messages are compared with each line break, and the indent around it, as one space. */
export function unwrap(text: string): string {
  return text.replace(/\s+/g, (space) => (space.includes('\n') ? ' ' : space)).trim();
}

/** Each hole takes as little as it can, so that matching never backtracks. */
export function matchWhole(template: string, message: string): Match | undefined {
  return matchParts(template.split(ANY_HOLE), message);
}

/** For a message that was cut: as much of the template's start as fits it, up to the end of a word. */
export function matchStart(template: string, start: string): Match | undefined {
  const parts = template.split(ANY_HOLE);
  for (let last = parts.length - 1; last >= 0; last -= 2) {
    const own = parts[last] as string;
    const inHole = parts.length > last + 1 && matchParts([...parts.slice(0, last + 2), ''], start);
    if (inHole) return inHole;
    for (let end = own.lastIndexOf(' '); end > 0; end = own.lastIndexOf(' ', end - 1)) {
      const match = matchParts([...parts.slice(0, last), own.slice(0, end)], start);
      if (match) return match;
    }
  }
  return undefined;
}

function matchParts(parts: string[], message: string): Match | undefined {
  const first = parts[0] as string;
  if (parts.length === 1 ? message !== first : !message.startsWith(first)) return undefined;
  const values: string[] = [];
  let at = first.length;
  for (let index = 2; index < parts.length; index += 2) {
    const own = parts[index] as string;
    const found = index === parts.length - 1 ? message.length - own.length : message.indexOf(own, at);
    if (found < at || !message.startsWith(own, found)) return undefined;
    const value = message.slice(at, found);
    if (FITS[parts[index - 1] as string]?.test(value) === false) return undefined;
    values.push(value);
    at = found + own.length;
  }
  return { parts, values, weight: ownWords(parts.join('')).length };
}
