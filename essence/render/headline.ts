import type { EventFacts, Exception } from '../model/facts.ts';
import { faultFrame, isMinified } from '../model/stack.ts';
import { cutStart, oneLine, own, plainName, REDACTED, type Safe } from '../trust/safe.ts';
import type { SafeLabel, Screen } from '../trust/screen.ts';
import { reactMeaning } from './react-errors.ts';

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

/** Well-known types with spaces, which a title can hold only as its phrase. */
const SPACED_TYPES = [
  'Invariant Violation',
  'Fatal App Hang Fully Blocked',
  'Fatal App Hang Non Fully Blocked',
  'App Hang Fully Blocked',
  'App Hang Non Fully Blocked',
  'App Hanging',
  'Application Not Responding',
  'Watchdog Termination',
  'Out Of Memory',
  'Unhandled Promise Rejection',
  'Unhandled Rejection',
  'Unhandled JS Exception',
  'Fatal error',
  'Fatal Exception',
  'Assertion failed',
  'Precondition failed',
  'Segmentation fault',
  'Parse error',
  'Script error',
  'Network Error',
] as const;

/** Types that are a bare code or say nothing, and the relay's word for each. */
const TYPE_WORDS = [
  [/^(?:Unhandled )?C\+\+ Exception$|^0xe06d7363\b/i, 'C++Exception'],
  [/^0x40000015\b/i, 'Abort'],
  [/^0xe0434352\b/i, 'CLRException'],
  [/^0xc000000d\b/i, 'InvalidParameter'],
  [/^0xc0000374\b/i, 'HeapCorruption'],
  [/^0xc0000409\b/i, 'StackBufferOverrun'],
  [/^0x|^<redacted>$/, 'Crash'],
  [/^minified:/, 'Error'],
] as const;

/** Failures whose messages have values in the middle. */
const PHRASES = [
  [
    /^loading (?:css )?chunk \S+ failed|dynamically imported module|^importing a module script failed/,
    'a chunk failed to load',
  ],
  [/unrecognized selector sent to/, 'unrecognized selector'],
] as const;

/** A constructor, an obfuscated name, or PHP's word for a file's top level. The file says more than these. */
const SAYS_NOTHING = /^(?:<(?:cl)?init>|\.c?ctor|[a-z]|\P{L}+|\p{M}.*|(?:require|include)(?:_once)?)$/u;

const TITLE_NAME_LENGTH = 48;
/** A phrase up to this long leaves room for the place. */
const SHORT_PHRASE = 24;

export function headline(event: EventFacts, reader: Screen): Headline {
  const screen = reader.forEvent(event);
  const [exception] = event.exceptions;
  const sent = faultFrame(exception);
  const fault = sent && screen.frame(sent);
  const exceptionType = exception.type === null ? null : screen.name('type', exception.type);
  const culprit = fault?.file ? screen.name('file', fault.file) : null;
  const value = exception.value === null ? null : screen.text(exception.value);

  const name = fault?.function && !isMinified(fault) ? screen.name('function', fault.function) : null;
  const image = fault?.address?.image ? screen.name('file', fault.address.image) : null;
  const logger = !fault && event.logger ? screen.name('logger', event.logger) : null;
  const vague = culprit && SAYS_NOTHING.test(fault?.function ?? '');
  const where =
    (vague ? null : functionWord(name)) ?? titleWord(culprit) ?? titleWord(image) ?? titleWord(logger);

  return {
    title: titleOf(exception, exceptionType, where),
    culprit,
    exceptionType,
    exceptionValue: value && { ...value, value: oneLine(value.value) },
  };
}

function titleOf(exception: Exception, shownType: Safe | null, where: Safe | null): Safe {
  const type = exception.type ?? '';
  const spaced = SPACED_TYPES.find((known) => known.toLowerCase() === type.toLowerCase());
  if (spaced) return own`Error: ${spaced}`;

  const what = shownType === null ? nameless(exception) : typeWord(exception, shownType);
  const phrase = shownType && phraseOf(exception);
  if (!phrase) return where ? own`${what} in ${where}` : what;
  // A phrase has no dots or colons, so only a function's own name can follow it.
  const [inner] = (phrase.length <= SHORT_PHRASE && where?.match(/(?<![\w$])[A-Za-z_]\w*$/)) || [];
  const isFunction = inner && faultFrame(exception)?.function?.endsWith(inner);
  return isFunction ? own`${what}: ${phrase} in ${inner as Safe}` : own`${what}: ${phrase}`;
}

/** A native crash can come without a type. */
function nameless({ value, frames }: Exception): Safe {
  return value === null && frames.length > 0 ? own`Error` : own`Message`;
}

function typeWord({ type, frames }: Exception, shown: Safe): Safe {
  const word = TYPE_WORDS.find(([pattern]) => pattern.test(type ?? ''))?.[1];
  if (word === 'Crash' && frames.some((frame) => frame.function === 'abort')) return own`Abort`;
  return word ? own`${word}` : (titleWord(shown) ?? own`Error`);
}

function phraseOf({ value }: Exception): Safe | null {
  const start = value?.slice(0, 300).toLowerCase() ?? '';
  const phrase =
    reactMeaning(start) ??
    PHRASES.find(([pattern]) => pattern.test(start))?.[1] ??
    STEMS.find((stem) => start.includes(stem.toLowerCase()));
  return phrase ? own`${phrase}` : null;
}

/** `-[Cart addItem:]` has a space, and goes into a title as `Cart.addItem`. */
function functionWord(name: Safe | null): Safe | null {
  return titleWord(name && (name.replace(/^(?:__\d+)?[-+]\[(\w+)(?:\(\w*\))? (\w+).*$/, '$1.$2') as Safe));
}

/** A title is trusted, so it takes from a sender only single names: nothing with room for a sentence. */
function titleWord(name: Safe | null): Safe | null {
  const word = plainName(name)?.split(/ [/[]/)[0] as Safe | undefined;
  return !word || word === REDACTED || word.includes(' ') ? null : cutStart(word, TITLE_NAME_LENGTH);
}
