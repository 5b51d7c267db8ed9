// A bug is a type of failure at one statement, reached along one path through the app. Line numbers play no part,
// and the message only where the stack says too little.
import { type Exception, faultFrame, isMinified } from '../../../essence/index.ts';
import type { ErrorEvent, EventFrame } from '../../event/model.ts';

const DEFAULT = /^\{\{\s*default\s*\}\}$/;
const VARIABLE = /^\{\{\s*([\w.:-]+)\s*\}\}$/;

/** What differs between two reports of one bug. Order matters: the wider shapes go first. */
const VARIABLE_TEXT = new RegExp(
  [
    String.raw`\b[a-z][a-z+]{1,15}://\S+`,
    String.raw`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b`,
    String.raw`\b[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}\b`,
    // Any word with a digit in it: a number, an id, a hash, a date.
    String.raw`(?<![\w-])(?=[\w-]*\d)[\w-]+(?:[.,:/]\d[\w-]*)*`,
    `(?<==)(?:"[^"]*"|'[^']*'|true|false)`,
  ].join('|'),
  'g',
);

export function version1(event: ErrorEvent): unknown {
  if (event.fingerprint.every((part) => DEFAULT.test(part))) return byDefault(event);
  return event.fingerprint.map((part) =>
    DEFAULT.test(part) ? byDefault(event) : (variable(part, event) ?? part),
  );
}

function byDefault(event: ErrorEvent): unknown {
  const [thrown, ...linked] = event.exceptions;
  const causes = linked
    .filter(({ link }) => link?.as !== 'context')
    .map((cause) => JSON.stringify(faultOf(cause)));
  const fault = faultFrame(thrown);
  // One logging call can say many things, and a library's or a minified frame can fail in many ways.
  const vague =
    !fault?.inApp || thrown.type === null || isMinified(fault) || !(fault.source || functionOf(fault));
  const template = thrown.type === null ? event.template : null;
  return [
    faultOf(thrown),
    pathOf(thrown),
    // A group's members come in any order and number.
    [...new Set(causes)].sort(),
    vague ? messageShape(template ?? thrown.value ?? '') : null,
    fault ? null : event.logger,
  ];
}

/** The type and the failing statement. */
export function faultOf(exception: Exception<EventFrame>): unknown[] {
  const fault = faultFrame(exception);
  const statement = fault && !isMinified(fault) ? fault.source?.line.replace(/\s+/g, '') : undefined;
  return [exception.type, fault && placeOf(fault), statement];
}

/** The app's functions on the way to the fault, or all of them where none is the app's. Recursion counts once. */
export function pathOf({ frames }: Exception<EventFrame>): string[] {
  const app = frames.filter(({ inApp }) => inApp);
  return [...new Set((app.length > 0 ? app : frames.filter(({ runtime }) => !runtime)).map(placeOf))];
}

/** A message with its ids and numbers taken out. */
export function messageShape(message: string): string {
  return message.slice(0, 1000).replace(VARIABLE_TEXT, '#').replace(/\s+/g, ' ').trim();
}

function placeOf(frame: EventFrame): string {
  return `${fileOf(frame)}:${isMinified(frame) ? '' : functionOf(frame)}`;
}

/** The file's name and folder, which survive a move of the deploy root, without the hash that a build adds. */
function fileOf({ file }: EventFrame): string {
  const [name = '', folder = ''] = (file ?? '').toLowerCase().split('/').reverse();
  // Where the first dash of a word starts no hash, no later one does, and trying each would take quadratic time.
  const stable = name.replace(
    /(?:\.|-(?<!-\w*-))(?=[\w-]*\d)[\w-]{6,}(?=(?:\.\w+){1,2}$)|-[\w-]{8}(?=\.js$)/,
    '',
  );
  return /\d/.test(folder) ? stable : `${folder}/${stable}`;
}

/** Without the receiver, which engines report differently, or the counters in compiler-made names. */
function functionOf(frame: EventFrame): string {
  const name = frame.function ?? '';
  const own = /\.[cm]?[jt]sx?$/.test(frame.file ?? '') ? name.slice(name.lastIndexOf('.') + 1) : name;
  return own.replace(/(?<=\$|__|\.func|^func|lambda_)[\da-f_]+\b|^<anonymous>$/g, '');
}

function variable(part: string, event: ErrorEvent): unknown {
  const name = VARIABLE.exec(part)?.[1];
  const [thrown] = event.exceptions;
  const fault = faultFrame(thrown);
  if (name?.startsWith('tags.')) return event.tags[name.slice('tags.'.length)] ?? '';
  const values = new Map([
    ['transaction', event.transaction],
    ['level', event.level],
    ['logger', event.logger],
    ['message', event.template ?? thrown.value],
    ['type', thrown.type],
    ['error.type', thrown.type],
    ['error.value', thrown.value],
    ['function', fault?.function],
    ['stack.function', fault?.function],
    ['stack.module', fault?.module],
  ]);
  return name !== undefined && values.has(name) ? (values.get(name) ?? '') : undefined;
}
