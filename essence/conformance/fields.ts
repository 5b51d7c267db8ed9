// The fields of a document, gathered by kind, each with the path that a report names it by.

import type { Essence, Labeled } from '../model/schema.ts';
import type { NameKind } from '../trust/names.ts';

export type Field<T> = [path: string, value: T];

export function entries<T>(path: string, list: T[]): Field<T>[] {
  return list.map((entry, index) => [`${path}[${index}]`, entry]);
}

export function labels({ exceptionValue, cause, breadcrumbs }: Essence): Field<Labeled>[] {
  return present([
    ['exceptionValue', exceptionValue],
    ['cause.value', cause?.value],
    ...entries('breadcrumbs', breadcrumbs).map(([path, { text }]): Field<Labeled> => [`${path}.text`, text]),
  ]);
}

/** The plain strings that a sender can choose. */
export function names(essence: Essence): Field<{ kind: NameKind; name: string }>[] {
  const { exceptionType, culprit, cause, frames, release, blastRadius } = essence;
  const named = (path: string, kind: NameKind, name?: string | null): ReturnType<typeof names> =>
    name === null || name === undefined ? [] : [[path, { kind, name }]];
  return [
    ...named('culprit', 'file', culprit),
    ...named('exceptionType', 'type', exceptionType),
    ...named('cause.type', 'type', cause?.type),
    ...named('cause.at', 'file', cause?.at?.replace(/:\d+$/, '')),
    ...entries('frames', frames).flatMap(([path, frame]) => [
      ...named(`${path}.file`, 'file', frame.file),
      ...named(`${path}.function`, 'function', frame.function),
    ]),
    ...entries('blastRadius.environments', blastRadius.environments).flatMap(([path, name]) =>
      named(path, 'environment', name),
    ),
    ...named('release.version', 'release', release?.version),
  ];
}

export function strings(value: unknown, path = ''): Field<string>[] {
  if (typeof value === 'string') return [[path, value]];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, entry]) =>
    strings(entry, extend(path, Array.isArray(value) ? Number(key) : key)),
  );
}

const KEY_LENGTH = 40;

/** A key may be a document's own invention, so an odd one is written in printable ASCII and quotes. */
export function extend(path: string, key: PropertyKey): string {
  if (typeof key !== 'string') return `${path}[${String(key)}]`;
  const start = key.slice(0, KEY_LENGTH);
  if (start === key && /^\w+$/.test(key)) return path ? `${path}.${key}` : key;
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${path}[${JSON.stringify(start).replace(/[^ -~]/g, escaped)}]`;
}

function present<T>(fields: Field<T | null | undefined>[]): Field<T>[] {
  return fields.filter((field): field is Field<T> => field[1] !== null && field[1] !== undefined);
}
