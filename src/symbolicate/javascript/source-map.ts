import { encodedMappings, FlattenMap, type SectionedSourceMapInput } from '@jridgewell/trace-mapping';
import type { Source } from '../../../essence/model/facts.ts';
import { readMapJson } from '../../artifacts/source-map-format.ts';
import { storable } from '../../event/loose.ts';
import { readSourcePath } from '../../event/source-paths.ts';
import { MiB } from '../../settings.ts';
import { declaredAt, headerAbove, identifierAt } from './declarations.ts';
import { type FunctionIndex, type GeneratedFunction, indexFunctions, type Point } from './functions.ts';
import { readMappings } from './mappings.ts';
import { functionListsOf, listedFunctionAt } from './metro-functions.ts';

/** Where a generated position came from. Every string is the upload's. */
export interface Original {
  file: string;
  inApp: boolean;
  line: number;
  column: number;
  /** Null at the top of a module. Left out when the upload has too little to tell. */
  function?: string | null;
  /** The name at the position itself, which in a calling frame is what it called. */
  callee?: string;
  source?: Source;
}

export interface SourceMap {
  /** About how much memory it takes. */
  bytes: number;
  /** `readSource` is asked for a file whose text the map does not hold. */
  locate(point: Point, readSource: (url: string) => Promise<string | null>): Promise<Original | null>;
}

/** One entry of a map, with the original position counted from 0. */
interface Mapping extends Point {
  sourceIndex: number;
  name: string | undefined;
  /** Whether it starts at the very point that was asked for. */
  exact: boolean;
}

const CONTEXT_LINES = 5;
const LINE_LENGTH = 2000;
/** Parsing takes about a second for every 4 MiB. Past this size, names come from the original source alone. */
const MAX_PARSED_SCRIPT = 16 * MiB;
/** What V8 spends on a function in the index, and on a name. */
const FUNCTION_BYTES = 150;
const NAME_BYTES = 40;

/** Throws when the text is not a source map. */
export function parseSourceMap(text: string, script: string | null): SourceMap {
  const functions =
    script !== null && script.length <= MAX_PARSED_SCRIPT ? indexFunctions(script) : undefined;
  const json = readMapJson(text);
  const functionLists = functionListsOf(json);
  const flat = new FlattenMap(json as unknown as SectionedSourceMapInput);
  const mappings = readMappings(encodedMappings(flat));
  const { names, sources, sourceRoot, sourcesContent, ignoreList } = flat;
  const map = { names, sources, sourceRoot, sourcesContent, ignoreList };
  const sourceBytes = (sourcesContent ?? []).reduce((sum, source) => sum + (source?.length ?? 0), 0);

  function mappingAt(point: Point): Mapping | undefined {
    const segment = mappings.at(point);
    if (!segment || segment.line < 0 || segment.column < 0) return undefined;
    const { generatedColumn, source: sourceIndex, line, column, name } = segment;
    return { sourceIndex, line, column, name: names[name], exact: generatedColumn === point.column };
  }

  return {
    bytes:
      mappings.bytes +
      sourceBytes +
      (script?.length ?? 0) +
      names.length * NAME_BYTES +
      (functions?.count ?? 0) * FUNCTION_BYTES,
    async locate(reported, readSource) {
      // A minifier that moves a function to its one call gives the bracket no mapping, and the one before is the callee's.
      const point = mappingAt(reported)?.exact ? reported : (functions?.callerOf(reported) ?? reported);
      const mapping = mappingAt(point);
      const stated = mapping && map.sources[mapping.sourceIndex];
      if (!stated) return null;
      const { sourceIndex, line, column } = mapping;

      const root = /^\w+:\/\//.test(stated) ? '' : map.sourceRoot;
      const url = root ? `${String(root).replace(/\/$/, '')}/${stated}` : stated;
      const content = map.sourcesContent?.[sourceIndex] ?? (await readSource(url));
      const lines = content?.split(/\r\n|[\n\r]/) ?? [];
      const { file, inApp } = readSourcePath(url);
      const ignored = Array.isArray(map.ignoreList) && map.ignoreList.includes(sourceIndex);
      const listed = listedFunctionAt(functionLists[sourceIndex], mapping);
      const name = listed === undefined ? enclosingName(point, mapping, lines, functions, mappingAt) : listed;
      return {
        file,
        inApp: inApp && !ignored,
        line: line + 1,
        column: column + 1,
        function: name && storable(name, LINE_LENGTH),
        callee:
          point === reported && mapping.exact && mapping.name
            ? storable(mapping.name, LINE_LENGTH)
            : undefined,
        source: sourceAround(lines, line),
      };
    },
  };
}

/**
 * The nearest function around a position that has a name. The script's functions are exact, unless the minifier
 * moved this code into its caller, which the original source then gives away.
 */
function enclosingName(
  point: Point,
  at: Mapping,
  lines: string[],
  functions: FunctionIndex | undefined,
  mappingAt: (point: Point) => Mapping | undefined,
): string | null | undefined {
  const header = headerAbove(lines, at.line, at.column);
  const inSource = (point: Point): Mapping | undefined => {
    const mapping = mappingAt(point);
    return mapping?.sourceIndex === at.sourceIndex ? mapping : undefined;
  };

  for (const candidate of functions?.around(point) ?? []) {
    const [start, named] = [inSource(candidate.start), candidate.name && inSource(candidate.name)];
    const opening = [start, named].find((mapping) => mapping?.exact) ?? start;
    if (!opening || opening.line > at.line || opening.line < (header?.line ?? 0)) break;
    const declared = start?.exact ? declaredAt(lines[start.line] ?? '', start.column) : undefined;
    const name = declared ?? (candidate.name && originalName(candidate.name, named, lines));
    if (name) return name;
    if (candidate.name) return header?.name;
  }
  return header?.name ?? (functions || lines.length > 0 ? null : undefined);
}

function originalName(
  { text, isProperty }: NonNullable<GeneratedFunction['name']>,
  mapping: Mapping | undefined,
  lines: string[],
): string | undefined {
  const mapped = mapping?.exact
    ? (mapping.name ?? identifierAt(lines[mapping.line] ?? '', mapping.column))
    : undefined;
  // A minifier's names are short, so a longer one was left as it was written.
  if (isProperty && text.length > 2) return text;
  return mapped?.split('.').at(-1) ?? (text.length > 3 ? text : undefined);
}

function sourceAround(lines: string[], index: number): Source | undefined {
  const range = (from: number, to: number): string[] =>
    lines.slice(Math.max(from, 0), to).map((line) => storable(line.trimEnd(), LINE_LENGTH));
  const [line] = range(index, index + 1);
  if (!line) return undefined;
  return {
    before: range(index - CONTEXT_LINES, index),
    line,
    after: range(index + 1, index + 1 + CONTEXT_LINES),
  };
}
