import type { EventFacts } from '../model/facts.ts';
import { faultFrame, isMinified } from '../model/stack.ts';
import { cutStart, oneLine, own, REDACTED, type Safe } from '../trust/safe.ts';
import type { SafeLabel, Screen } from '../trust/screen.ts';

/** What names an issue, in its essence and in lists. */
export interface Headline {
  title: Safe;
  culprit: Safe | null;
  exceptionType: Safe | null;
  exceptionValue: SafeLabel | null;
}

/** Phrases of runtimes and drivers. A title quotes this list, never the message that held the phrase. */
const STEMS = [
  'Cannot read properties of undefined',
  'Cannot read properties of null',
  'Cannot set properties of undefined',
  'Cannot set properties of null',
  'Cannot assign to read only property',
  'Cannot destructure property',
  'Converting circular structure to JSON',
  'Maximum call stack size exceeded',
  'Unexpected end of JSON input',
  'Invalid time value',
  'Failed to fetch',
  'undefined is not an object',
  'null is not an object',
  'not valid JSON',
  'not a function',
  'not a constructor',
  'not iterable',
  'not defined',
  'ECONNREFUSED',
  'ECONNRESET',
  'ETIMEDOUT',
  'ENOTFOUND',
  'No such file or directory',
  'Permission denied',
  'division by zero',
  'index out of range',
  'object has no attribute',
  'object is not subscriptable',
  'object is not callable',
  'invalid literal for int()',
  'maximum recursion depth exceeded',
  'nil pointer dereference',
  'assignment to entry in nil map',
  'context deadline exceeded',
  'Object reference not set',
  'undefined method',
  'violates unique constraint',
  'violates foreign key constraint',
  'violates not-null constraint',
  'deadlock detected',
] as const;

const TITLE_NAME_LENGTH = 48;

export function headline(event: EventFacts, screen: Screen): Headline {
  const [exception] = event.exceptions;
  const fault = faultFrame(exception);
  const exceptionType = exception.type === null ? null : screen.name('type', exception.type);
  const culprit = fault?.file ? screen.name('file', fault.file) : null;
  const value = exception.value === null ? null : screen.text(exception.value);

  const start = exception.value?.slice(0, 300).toLowerCase();
  const stem = exceptionType && STEMS.find((phrase) => start?.includes(phrase.toLowerCase()));
  const what = exceptionType === null ? own`Message` : (titleWord(exceptionType) ?? own`Error`);
  const name = fault?.function && !isMinified(fault) ? screen.name('function', fault.function) : null;
  const logger = !fault && event.logger ? screen.name('logger', event.logger) : null;
  const where = titleWord(name) ?? titleWord(culprit) ?? titleWord(logger);

  return {
    title: stem ? own`${what}: ${stem}` : where ? own`${what} in ${where}` : what,
    culprit,
    exceptionType,
    exceptionValue: value && { ...value, value: oneLine(value.value) },
  };
}

/** A title is trusted, so it takes from a sender only single names: nothing with room for a sentence. */
function titleWord(name: Safe | null): Safe | null {
  const word = name?.split(/ [/[]/)[0] as Safe | undefined;
  return !word || word === REDACTED || word.includes(' ') ? null : cutStart(word, TITLE_NAME_LENGTH);
}
