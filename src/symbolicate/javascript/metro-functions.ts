// Metro lists where each function of a source file starts, in `x_facebook_sources`. Hermes runs bytecode, so there is
// no script to find the functions in.
import { array, type Loose, object, text } from '../../event/loose.ts';
import type { Point } from './functions.ts';

const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

/** Each source's list, in the order that flattening an index map gives the sources. */
export function functionListsOf(map: Loose): (Loose | undefined)[] {
  if (map.sections)
    return array(map.sections).flatMap((section) => functionListsOf(object(object(section)?.map) ?? {}));
  return array(map.sources).map((_, index) => object(array(array(map.x_facebook_sources)[index])[0]));
}

/** The function around a position of the original source. Null at the top of the module, and undefined without a name. */
export function listedFunctionAt(list: Loose | undefined, point: Point): string | null | undefined {
  if (typeof list?.mappings !== 'string') return undefined;
  let found: string | null = null;
  let [line, index] = [0, 0];
  // Unlike in a map's own mappings, a semicolon only resets the column. Lines move by a segment's third number.
  groups: for (const group of list.mappings.split(';')) {
    let column = 0;
    for (const segment of group.split(',').filter(Boolean)) {
      const [columns = 0, names = 0, lines = 0] = decodeVlq(segment);
      [column, index, line] = [column + columns, index + names, line + lines];
      if (line > point.line || (line === point.line && column > point.column)) break groups;
      found = text(array(list.names)[index]);
    }
  }
  if (found === '<global>') return null;
  return found === null || found === '<anonymous>' ? undefined : found.replace('#', '.');
}

function decodeVlq(segment: string): number[] {
  const numbers: number[] = [];
  let [value, shift] = [0, 0];
  for (const character of segment) {
    const digit = BASE64.indexOf(character);
    value |= (digit & 31) << shift;
    shift += 5;
    if (digit & 32) continue;
    numbers.push(value & 1 ? -(value >>> 1) : value >>> 1);
    [value, shift] = [0, 0];
  }
  return numbers;
}
