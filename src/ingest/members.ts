// Takes a JSON object apart into its members without parsing their values, which takes half the time.
import { readJson } from '../../envelope/index.ts';

export interface Member {
  key: string;
  /** From the key to the end of the value. Whether that is sound JSON shows only when it is parsed. */
  json: Uint8Array;
}

/** With a byte order mark, which some SDKs write. */
const OPENING = /^(?:\xef\xbb\xbf)?[ \t\r\n]*\{[ \t\r\n]*/;
const PLAIN_KEY = /[ \t\r\n]*"([\w.]*)"[ \t\r\n]*:/y;

/** Null where `json` is not one object. */
export function membersOf(json: Uint8Array): Member[] | null {
  // One character for each byte, since a string is searched several times faster.
  const text = Buffer.from(json.buffer, json.byteOffset, json.length).toString('latin1');
  let start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return null;

  const members: Member[] = [];
  let end = text[start] === '}' ? start : -1;
  while (text[end] !== '}') {
    end = endOfMember(text, start);
    PLAIN_KEY.lastIndex = start;
    const key =
      PLAIN_KEY.exec(text)?.[1] ??
      readJson(json.subarray(start, endOfString(text, text.indexOf('"', start)) + 1));
    if (typeof key !== 'string' || (text[end] !== ',' && text[end] !== '}')) return null;
    members.push({ key, json: json.subarray(start, end) });
    start = end + 1;
  }
  return /^[ \t\r\n]*$/.test(text.slice(end + 1)) ? members : null;
}

/** The JSON object that has these members. */
export function objectOf(members: Member[]): Buffer {
  const joined = Buffer.allocUnsafe(
    Math.max(
      2,
      members.reduce((sum, { json }) => sum + json.length + 1, 1),
    ),
  ).fill(',');
  let at = 1;
  for (const { json } of members) {
    joined.set(json, at);
    at += json.length + 1;
  }
  joined.write('{');
  joined.write('}', joined.length - 1);
  return joined;
}

/** The position of the first comma or closing bracket that is not inside a string or brackets. */
function endOfMember(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') {
      if (depth-- === 0) return at;
    } else if (character === ',' && depth === 0) return at;
  }
  return text.length;
}

/** The position of the quote that ends the string which starts at `start`. */
function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
