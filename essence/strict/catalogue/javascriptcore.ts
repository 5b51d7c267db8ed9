import type { Runtime } from './runtime.ts';

/** JavaScriptCore and WebKit: Safari, and every browser on iOS. */
export const javascriptcore: Runtime = {
  messages: `
    undefined is not an object (evaluating '{}')
    null is not an object (evaluating '{}')
    undefined is not a function (near '{}')
    {} is not a function. (In '{}', '{}' is undefined)
    {} is not a function. (In '{}', '{}' is null)
    {} is not a function. (In '{}', '{}' is {})
    {} is not a function. (In '{}', '{}' is an instance of {})
    {} is not a constructor (evaluating '{}')
    {} is not an Object. (evaluating '{}')
    Can't find variable: {}
    Cannot access uninitialized variable.
    Cannot access '{}' before initialization.
    Attempted to assign to readonly property.
    Attempting to define property on object that is not extensible.
    Right side of assignment cannot be destructured
    Cannot destructure property '{}' from null or undefined value
    Spread syntax requires ...iterable not be null or undefined
    Maximum call stack size exceeded.
    JSON.stringify cannot serialize cyclic structures.
    JSON.stringify cannot serialize BigInt.
    JSON Parse error: Unexpected EOF
    JSON Parse error: Unexpected identifier "{}"
    JSON Parse error: Unrecognized token '{}'
    JSON Parse error: Expected '{}'
    JSON Parse error: Unterminated string
    Invalid Date
    date value is not finite in DateTimeFormat format()
    Invalid regular expression: invalid group specifier name
    Array size is not a small enough positive integer.
    URI error
    Type error
    Load failed
    Load failed ({place})
    Fetch is aborted
    Importing a module script failed.
    The string did not match the expected pattern.
    The object can not be found here.
    The network connection was lost.
    The Internet connection appears to be offline.
    The request is not allowed by the user agent or the platform in the current context, possibly because the user denied permission.
    "{place}" cannot be parsed as a URL.`,
};
