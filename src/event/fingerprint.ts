// The variables that a fingerprint may hold, with the names and meanings that Sentry gives them.
import type { Exception } from '../../essence/model/facts.ts';
import { faultFrame } from '../../essence/model/stack.ts';
import type { ErrorEvent, EventFrame } from './model.ts';

/** `thrown` is the outermost exception, wrapper or not, and `frame` is its fault frame. */
interface Scope {
  event: ErrorEvent;
  thrown: Exception<EventFrame>;
  frame: EventFrame | undefined;
}

type Variable = (scope: Scope) => unknown;

const byName = (rows: [names: string, Variable][]): Map<string, Variable> =>
  new Map(rows.flatMap(([names, read]) => names.split(' ').map((name) => [name, read])));

const VARIABLES = byName([
  ['transaction tags.transaction', ({ event }) => event.transaction ?? event.tags.transaction],
  ['message', ({ event, thrown }) => event.message ?? thrown.value],
  ['level tags.level', ({ event }) => event.level],
  ['logger tags.logger', ({ event }) => event.logger ?? event.tags.logger],
  ['type error.type', ({ thrown }) => thrown.type],
  // A plain message is kept as an exception's value, but is none to Sentry.
  ['value error.value', ({ thrown }) => (thrown.type === null && !thrown.synthetic ? null : thrown.value)],
  ['function stack.function', ({ frame }) => frame?.function],
  ['path stack.abs_path', ({ frame }) => frame?.path],
  ['stack.filename', ({ frame }) => frame?.path && frame.file],
  ['module stack.module', ({ frame }) => frame?.module],
  ['package stack.package', ({ frame }) => frame?.package?.split(/[\\/]/).at(-1)],
  ['tags.environment', ({ event }) => event.environment],
  ['tags.release tags.sentry:release', ({ event }) => event.release ?? event.tags.release],
  ['tags.dist tags.sentry:dist', ({ event }) => event.dist ?? event.tags.dist],
  ['tags.sentry:user', ({ event }) => event.userKey],
]);

/** The name in a part that is a variable and nothing else: `{{ name }}`. */
export function variableIn(part: string): string | undefined {
  return /^\{\{\s*(\S{1,220}?)\s*\}\}$/.exec(part)?.[1];
}

export function isKnownVariable(name: string): boolean {
  return name === 'default' || name.startsWith('tags.') || VARIABLES.has(name);
}

/** Null where the event has no such value. */
export function resolveVariable(name: string, event: ErrorEvent): string | null {
  const thrown = event.exceptions.findLast(({ link }) => link?.as === 'wrapper') ?? event.exceptions[0];
  const tag = name.slice('tags.'.length);
  const value = VARIABLES.has(name)
    ? VARIABLES.get(name)?.({ event, thrown, frame: faultFrame(thrown) })
    : Object.hasOwn(event.tags, tag) && event.tags[tag];
  return value ? String(value) : null;
}
