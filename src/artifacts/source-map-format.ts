// The source map format (ECMA-426), as far as it takes to find a map and tell whether it is sound.
import { unescape as percentDecoded } from 'node:querystring';
import { type Loose, object } from '../event/loose.ts';

/** A map's JSON. Throws, with the cause as its message, when it is not a map. */
export function readMapJson(text: string): Loose {
  // A server may put a line in front, to keep other sites from running the map as a script.
  const map: unknown = JSON.parse(text.replace(/^\uFEFF?(?:\)\]\}.*)?/, ''));
  return checked(map);
}

/** The value of a script's last `//# name=value` comment. */
export function commentOf(script: string, name: 'sourceMappingURL' | 'debugId'): string | null {
  // One that has quotes or braces in it, or does not end its line, is a string in some tool's code.
  const comments = script.matchAll(new RegExp(`//[#@] ?${name}=([^\\s'"\`{]+)[ \\t]*$`, 'gm'));
  return [...comments].at(-1)?.[1] ?? null;
}

/** The text of the map that a script carries in a `data:` URL. */
export function inlineMapOf(script: string): string | null {
  const url = commentOf(script, 'sourceMappingURL') ?? '';
  const [header] = /^data:[^,]*,/.exec(url) ?? [];
  if (!header) return null;
  const body = url.slice(header.length);
  return header.endsWith(';base64,') ? Buffer.from(body, 'base64').toString() : percentDecoded(body);
}

function checked(value: unknown): Loose {
  const map = object(value);
  if (!map) throw new Error('it is not a JSON object');

  if (map.sections !== undefined) {
    if (!Array.isArray(map.sections)) throw new Error('"sections" is not a list');
    for (const section of map.sections.map(object)) {
      const { line, column } = object(section?.offset) ?? {};
      if (!isPosition(line) || !isPosition(column)) throw new Error('a section has no sound "offset"');
      if (!section?.map) throw new Error('a section does not hold its "map"');
      checked(section.map);
    }
    return map;
  }

  if (typeof map.mappings !== 'string') throw new Error('it has no "mappings"');
  if (/[^A-Za-z\d+/,;]|[g-z\d+/](?:[,;]|$)/.test(map.mappings))
    throw new Error('"mappings" is not base64 VLQ');
  for (const list of ['sources', 'sourcesContent', 'names']) {
    const entries = map[list] ?? [];
    if (!Array.isArray(entries) || entries.some((entry) => entry !== null && typeof entry !== 'string'))
      throw new Error(`"${list}" is not a list of strings`);
  }
  return Object.assign(map, { sources: map.sources ?? [], names: map.names ?? [] });
}

/** Flattening an index map makes an entry for every line up to the last offset, so that has to be bounded. */
function isPosition(value: unknown): boolean {
  return Number.isInteger(value) && Number(value) >= 0 && Number(value) < 2 ** 24;
}
