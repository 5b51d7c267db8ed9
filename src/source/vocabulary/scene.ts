// Collects the project's own text around a failure, from the files on its stack.

import type { Scene } from '../../../essence/model/scene.ts';
import { faultFrame, underlying } from '../../../essence/model/stack.ts';
import { words } from '../../../essence/strict/conventions.ts';
import { isProjectSource } from '../../../essence/strict/files.ts';
import { withoutLiterals } from '../../../essence/strict/lexer.ts';
import { ANY_HOLE, unwrap } from '../../../essence/strict/template.ts';
import type { ErrorEvent, EventFrame } from '../../event/model.ts';
import { functionAt } from '../code/functions.ts';
import { holdsSettings } from '../git/readable.ts';
import { messageOf } from './literals.ts';
import { type Place, readImported, type Shelf, type Text } from './places.ts';
import { codeLines, literalsOf, namesIn } from './scan.ts';

const MOST_FILES = 10;
const MOST_NAMES = 5000;
const MOST_TEMPLATES = 50;
const FRAMES_WITH_KEYS = 3;
/** A value is mostly read before the line that fails. */
const WINDOW = { before: 30, after: 10 };
const LONGEST_LINE = 400;
const LONGEST_MESSAGES = 8000;

/** They are no keys, and they are what sentences are joined with. */
const KEYWORDS = new Set(
  words(`if else elif for while do in is of as and or not with from import export return new const let var def function
    class try catch except finally throw raise await async yield this then end unless until delete`),
);
const CHAIN = /[\p{L}_$][\p{L}\p{N}_$]*(?:[?!]?\.[\p{L}_$][\p{L}\p{N}_$]*)+/gu;
const THROWN = /\b(?:throw(?: +new)?|raise|fail|new(?= +[\w.]*(?:Error|Exception))) +&?([\w.:\\]*[A-Z]\w*)/g;

export async function sceneOf(
  event: ErrorEvent,
  places: Map<EventFrame, Place>,
  shelf: Shelf,
): Promise<Omit<Scene, 'check' | 'places'>> {
  const quotable = [...places].filter(([, { file }]) => isProjectSource(file.path));
  const files = [...new Map(quotable.map(([, { file }]) => [file.path, file])).values()].slice(0, MOST_FILES);
  const code = new Map(files.map((file) => [file.path, codeOf(file)]));

  /** The code of a frame's function, as far as it is near the frame's line. */
  function around(frame: EventFrame | undefined, { before, after }: typeof WINDOW): string {
    const place = frame && places.get(frame);
    if (!place || place.line === null) return '';
    const { path, text } = place.file;
    const at = place.line - 1;
    const { first, last } = functionAt(text.split('\n'), at, path);
    const lines = code.get(path)?.slice(Math.max(first, at - before), Math.min(last, at + after) + 1) ?? [];
    return lines.map((line) => line.slice(0, LONGEST_LINE)).join('\n');
  }

  const failures = [event.exceptions[0], ...underlying(event).slice(0, 1)];
  const failing = failures
    .map((exception) => around(faultFrame(exception), { before: 0, after: 0 }))
    .join('\n');
  const throwers = event.exceptions
    .slice(0, MOST_FILES)
    .map((exception) => around(faultFrame(exception), WINDOW));
  const near = framesWithKeys(event).flatMap((frame) => namesIn(around(frame, WINDOW)));

  const messages = [...event.exceptions.map(({ value }) => value), event.message].map((text) =>
    unwrap(text ?? ''),
  );
  const said = messages.join('\n').slice(0, LONGEST_MESSAGES);
  const hasWords = /\p{L}{2}/u.test(said) && files.length > 0;
  const sayers = hasWords ? [...files, ...(await readImported(files, shelf))] : [];

  return {
    types: [
      ...Array.from(
        throwers.join('\n').matchAll(THROWN),
        ([, type = '']) => type.split(/\.|::|\\/).at(-1) ?? '',
      ),
      ...event.exceptions.flatMap(({ type, symbolicated }) => (symbolicated && type ? type : [])),
    ],
    templates: [...new Set(sayers.flatMap(templatesOf))]
      .filter((template) => mayFit(template, said))
      .sort((a, b) => b.length - a.length)
      .slice(0, MOST_TEMPLATES),
    onLine: [...new Set([...namesIn(failing), ...(failing.match(CHAIN) ?? []).flatMap(stretchesOf)])],
    keys: [...new Set(near)].filter((name) => !KEYWORDS.has(name)),
    names: [...new Set(namesIn([...code.values()].flat().join('\n')))].slice(0, MOST_NAMES),
  };
}

/** The first three app frames, and the root cause's own. */
export function framesWithKeys(event: ErrorEvent): EventFrame[] {
  const own = event.exceptions[0].frames.filter(({ inApp }) => inApp).slice(0, FRAMES_WITH_KEYS);
  const [cause] = underlying(event);
  const inCause = cause?.frames.find(({ inApp }) => inApp);
  return inCause ? [...own.slice(0, FRAMES_WITH_KEYS - 1), inCause] : own;
}

function codeOf({ path, text }: Text): string[] {
  return codeLines(holdsSettings(path) ? withoutLiterals(text, path) : text, path);
}

const templates = new WeakMap<Text, string[]>();

function templatesOf(file: Text): string[] {
  const found =
    templates.get(file) ?? literalsOf(file.text, file.path).flatMap(({ text }) => messageOf(text) ?? []);
  templates.set(file, found);
  return found;
}

/** A message may have been cut, so it need only have a long template's start. */
function mayFit(template: string, messages: string): boolean {
  const own = template.split(ANY_HOLE).filter((_, index) => index % 2 === 0);
  return (
    own.every((part) => messages.includes(part)) ||
    (template.length > 60 && messages.includes((own[0] || own[1] || '').slice(0, 40)))
  );
}

/** `cart.lines.length` also has `cart.lines` and `lines.length`. */
function stretchesOf(chain: string): string[] {
  const names = chain.split(/[?!]?\./).slice(0, 8);
  return names.flatMap((_, from) =>
    names.slice(from + 1).map((__, more) => names.slice(from, from + more + 2).join('.')),
  );
}
