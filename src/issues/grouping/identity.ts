// A bug is a type of failure at one statement, reached along one path through the app. No one hash can name a statement
// both before and after an edit, so this gives the family of failures that share a type and a path, and what is known of
// the statement. statements.ts compares those.
import type { Exception } from '../../../essence/model/facts.ts';
import { faultFrame } from '../../../essence/model/stack.ts';
import { isKnownVariable, resolveVariable, variableIn } from '../../event/fingerprint.ts';
import type { ErrorEvent, EventFrame } from '../../event/model.ts';
import { isReporter } from '../../event/refine/plumbing.ts';
import { digest } from '../../store/blob.ts';
import { failedEndpoint } from './endpoints.ts';
import { exhaustedBy } from './exhaustion.ts';
import { codesIn, messageShape } from './messages.ts';
import { countersOf, hasHashName, isGenerated, pathOf, placeOf } from './places.ts';

type Thrown = Exception<EventFrame>;

/** What one event shows of its failing statement. */
export interface Statement {
  /** The release and dist, in which a position means one statement. */
  build: string | null;
  line: number | null;
  /** The line, with whatever else tells statements apart in one build. */
  position: string;
  /** Where .NET gives no line, the place in the method. It holds for one build. */
  offset?: string;
  source: string | null;
  message: string;
}

export interface Identity {
  family: string;
  /** Null where the family alone is the bug. */
  statement: Statement | null;
}

/** A name that the next build will change. */
const OBFUSCATED_TYPE = /^(?:minified:.*|_?[\w$]{1,2}|_[A-Za-z]{3}|[a-z][A-Za-z]{2}|[A-Za-z]{2}\d)$/;
/** The message of a signal holds addresses and scraps of memory. */
const SIGNAL = /^(?:SIG[A-Z]+$|EXC_|EXCEPTION_|0x)/;
/** Go's errors that record where they arose. Any other gets the stack of the call that reports it. */
const GO_ERROR_WITH_STACK = /^\*?runtime\.|^\*errors\.(?:fundamental|withStack|Error)$/;

export function identityOf(event: ErrorEvent): Identity {
  const names = event.fingerprint.map(variableIn);
  // An unknown variable stands for the default rules: as text, it would put unrelated errors into one issue.
  const isDefault = (name?: string): boolean =>
    name !== undefined && (name === 'default' || !isKnownVariable(name));
  if (names.every(isDefault)) return byDefault(event);

  const usual = names.some(isDefault) ? byDefault(event) : null;
  // Each variable is resolved once, however often it is repeated.
  const resolved = new Map<string, string | undefined>();
  for (const name of new Set(names.filter((name) => name !== undefined)))
    resolved.set(
      name,
      isDefault(name) ? usual?.family : digest(resolveVariable(name, event) ?? `no ${name}`),
    );
  const parts = event.fingerprint.map((part, index) => resolved.get(names[index] ?? '') ?? digest(part));
  return { family: digest(parts.join()), statement: usual?.statement ?? null };
}

function byDefault(event: ErrorEvent): Identity {
  const [thrown] = event.exceptions;
  const exhausted = exhaustedBy(event);
  if (exhausted) return { family: digest(JSON.stringify([kindOf(thrown), exhausted])), statement: null };

  const causes = causesOf(event);
  const endpoint = failedEndpoint(event);
  const fault = faultFrame(thrown);
  const vague = !fault || saysTooLittle(event, fault);
  const family = [
    kindOf(thrown),
    fault && placeOf(fault),
    pathOf(thrown.frames),
    // A group's members come in any order and number.
    distinct(causes.map((cause) => JSON.stringify([kindOf(cause), appPlaceOf(cause)]))),
    vague ? wordsOf(event, fault) : null,
    fault ? null : event.logger,
    ...(endpoint ? [endpoint] : []),
  ];
  return {
    family: digest(JSON.stringify(family)),
    statement: vague ? null : statementOf(event, fault, causes),
  };
}

/** The causes and members at any depth, but not those of an exception that was suppressed. */
function causesOf({ exceptions }: ErrorEvent): Thrown[] {
  const suppressed = new Set<number | undefined>();
  return exceptions.filter(({ link }, index) => {
    if (link?.as === 'suppressed' || suppressed.has(link?.parent)) suppressed.add(index);
    return !suppressed.has(index) && (link?.as === 'cause' || link?.as === 'member');
  });
}

/** Whether many different failures can have this stack, so that the message has to tell them apart. */
function saysTooLittle({ exceptions: [thrown], platform }: ErrorEvent, fault: EventFrame): boolean {
  const { type, synthetic, frames } = thrown;
  if (type === null || !fault.inApp || isGenerated(fault) || OBFUSCATED_TYPE.test(type)) return true;
  if (SIGNAL.test(type)) return false;
  // In these, the stack shows where the error was reported, and not where it arose.
  return (
    synthetic === true ||
    thrown.placedByComponent === true ||
    (platform === 'go' && !GO_ERROR_WITH_STACK.test(type)) ||
    (fault.file?.endsWith('.rs') === true && type !== 'panic') ||
    frames.slice(0, frames.indexOf(fault) + 1).some(isReporter)
  );
}

function wordsOf({ exceptions: [thrown], template, platform }: ErrorEvent, fault?: EventFrame): string {
  const shape = thrown.type === null && template ? messageShape(template) : shapeOf(thrown);
  if (fault && isGenerated(fault)) return shape.replace(/(?<![\w$])[\w$]{1,2}(?=[.(]| is )/g, '#');
  // Go quotes the values in its messages.
  return platform === 'go' ? shape.replace(/"[^"]*"/g, '#') : shape;
}

function shapeOf({ type, value }: Thrown): string {
  return SIGNAL.test(type ?? '') ? '' : messageShape(value ?? '');
}

/** The type, and the codes that say which failure of that type it was. */
function kindOf({ type, value, code }: Thrown): unknown[] {
  // Firefox's type for runaway recursion.
  const common = type === 'InternalError' && value === 'too much recursion' ? 'RangeError' : type;
  const codes = SIGNAL.test(type ?? '') ? [] : [...codesIn(value ?? ''), ...(code ? [code] : [])];
  return [common && OBFUSCATED_TYPE.test(common) ? '' : common, distinct(codes)];
}

function appFault(exception: Thrown): EventFrame | undefined {
  return exception.frames.find(({ inApp }) => inApp);
}

function appPlaceOf(exception: Thrown): unknown {
  const frame = appFault(exception);
  return frame && placeOf(frame);
}

/** One `catch` can wrap failures from many statements, so those of the causes count too. */
function statementOf(event: ErrorEvent, fault: EventFrame, causes: Thrown[]): Statement {
  const inner = causes.flatMap((cause) => appFault(cause) ?? []).filter((frame) => !isGenerated(frame));
  const message = [shapeOf(event.exceptions[0]), ...distinct(causes.map(shapeOf))].join(' ');
  const position = [positionOf(fault), distinct(inner.map(positionOf)), fault.line === null ? message : null];
  return {
    build: event.release && digest(`${event.release}\n${event.dist ?? ''}`),
    line: fault.line,
    position: digest(JSON.stringify(position)),
    offset: fault.ilOffset,
    source: fault.source ? digest(JSON.stringify([sourceOf(fault), distinct(inner.map(sourceOf))])) : null,
    message,
  };
}

function positionOf(frame: EventFrame): string {
  const file = hasHashName(frame) ? sourceOf(frame) || frame.file : '';
  return `${frame.line} ${countersOf(frame)} ${file}`;
}

function sourceOf({ source }: EventFrame): string {
  return source?.line.replace(/\s+/g, '') ?? '';
}

function distinct(values: string[]): string[] {
  return [...new Set(values)].sort();
}
