import type { Runtime } from './runtime.ts';

/** V8 and Blink: Chrome, Edge, and the language's own errors in Node.js. */
export const v8: Runtime = {
  messages: `
    Cannot read properties of undefined
    Cannot read properties of null
    Cannot read properties of undefined (reading '{}')
    Cannot read properties of null (reading '{}')
    Cannot set properties of undefined (setting '{}')
    Cannot set properties of null (setting '{}')
    Cannot read property '{}' of undefined
    Cannot read property '{}' of null
    Cannot set property '{}' of undefined
    Cannot set property '{}' of null
    Cannot set property {} of {} which has only a getter
    Cannot assign to read only property '{}' of object '{}'
    Cannot assign to read only property '{}' of string '{}'
    Cannot add property {}, object is not extensible
    Cannot define property {}, object is not extensible
    Cannot delete property '{}' of {}
    Cannot redefine property: {}
    Cannot create property '{}' on {} '{}'
    Cannot destructure property '{}' of '{}' as it is undefined.
    Cannot destructure property '{}' of '{}' as it is null.
    Cannot convert undefined or null to object
    Cannot convert object to primitive value
    Cannot convert a Symbol value to a string
    Cannot convert a BigInt value to a number
    Cannot convert {} to a BigInt
    Cannot mix BigInt and other types, use explicit conversions
    Cannot use 'in' operator to search for '{}' in {}
    Cannot access '{}' before initialization
    Cannot read private member {} from an object whose class did not declare it
    Cannot use import statement outside a module
    Class constructor {} cannot be invoked without 'new'
    Class extends value {} is not a constructor or null
    Must call super constructor in derived class before accessing 'this' or returning from derived constructor
    {} is not a function
    {} is not a function or its return value is not iterable
    {} is not a constructor
    {} is not defined
    {} is not iterable
    {} is not async iterable
    {} is not iterable (cannot read property Symbol(Symbol.iterator))
    {} is not iterable (cannot read property {})
    Spread syntax requires ...iterable[Symbol.iterator] to be a function
    Assignment to constant variable.
    Identifier '{}' has already been declared
    Right-hand side of 'instanceof' is not callable
    Right-hand side of 'instanceof' is not an object
    Reduce of empty array with no initial value
    Do not know how to serialize a BigInt
    Converting circular structure to JSON
    Converting circular structure to JSON --> starting at object with constructor '{}' --- property '{}' closes the circle
    Converting circular structure to JSON --> starting at object with constructor '{}' | property '{}' -> object with constructor '{}' --- property '{}' closes the circle
    Converting circular structure to JSON --> starting at object with constructor '{}' | property '{}' -> object with constructor '{}' | property '{}' -> object with constructor '{}' --- index {n} closes the circle
    Converting circular structure to JSON --> starting at object with constructor '{}' | property '{}' -> object with constructor '{}' | {} --- property '{}' closes the circle
    Converting circular structure to JSON --> starting at object with constructor '{}' {} closes the circle
    Maximum call stack size exceeded
    Invalid time value
    Invalid array length
    Invalid string length
    Invalid count value: {}
    Invalid code point {}
    Invalid currency code : {}
    Invalid time zone specified: {}
    Invalid language tag: {}
    Incorrect locale information provided
    Currency code is required with currency style.
    Invalid regular expression: {place}: {message}
    Unterminated group
    Nothing to repeat
    toFixed() digits argument must be between 0 and 100
    The number {} cannot be converted to a BigInt because it is not an integer
    Division by zero
    URI malformed
    Illegal invocation
    Illegal constructor
    Method {} called on incompatible receiver {}
    All promises were rejected
    Array buffer allocation failed
    Offset is outside the bounds of the DataView
    Unexpected end of JSON input
    Unexpected end of input
    Unexpected token '{}'
    Unexpected identifier '{}'
    Invalid or unexpected token
    Unexpected token '{}', {} is not valid JSON
    "{}" is not valid JSON
    "[object Object]" is not valid JSON
    Unexpected token {} in JSON at position {}
    Unexpected non-whitespace character after JSON at position {}
    Unterminated string in JSON at position {}
    Bad control character in string literal in JSON at position {}
    Expected property name or '}' in JSON at position {}
    Expected double-quoted property name in JSON at position {}
    Expected ',' or '}' after property value in JSON at position {}
    Expected ',' or ']' after array element in JSON at position {}
    {message} (line {n} column {n})
    Failed to fetch
    Failed to fetch ({place})
    Failed to fetch dynamically imported module: {place}
    Failed to construct '{}': {message}
    Failed to execute '{}' on '{}': {message}
    Failed to read the '{}' property from '{}': {message}
    Access is denied for this document.
    The node to be removed is not a child of this node.
    The node before which the new node is to be inserted is not a child of this node.
    parameter {n} is not of type '{}'.
    '{}' is not a valid selector.
    Setting the value of '{}' exceeded the quota.
    body stream already read
    {} could not be cloned.
    The user aborted a request.
    signal is aborted without reason
    signal timed out
    ResizeObserver loop limit exceeded
    ResizeObserver loop completed with undelivered notifications.
    Script error.`,
};
