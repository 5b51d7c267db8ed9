import type { Runtime } from './runtime.ts';

/** SpiderMonkey and Gecko: Firefox. */
export const spidermonkey: Runtime = {
  messages: `
    {} is undefined
    {} is null
    can't access property "{}", {} is undefined
    can't access property "{}", {} is null
    can't access property "{}" of undefined
    can't access property "{}" of null
    can't access property {}, {} is undefined
    {} has no properties
    can't access lexical declaration '{}' before initialization
    can't convert {} to object
    can't convert {} to number
    can't convert {} to BigInt
    can't define property "{}": {} is not extensible
    can't assign to property "{}" on {}: not an object
    can't access dead object
    "{}" is read-only
    setting getter-only property "{}"
    invalid assignment to const '{}'
    assignment to undeclared variable {}
    redeclaration of {} {}
    class constructors must be invoked with 'new'
    right-hand side of 'in' should be an object, got {}
    invalid 'instanceof' operand {}
    too much recursion
    cyclic object value
    invalid date
    invalid array length
    invalid time zone: {}
    invalid currency code in NumberFormat(): {}
    invalid language tag: {}
    malformed URI sequence
    reduce of empty array with no initial value
    repeat count must be non-negative
    precision {} out of range
    BigInt value can't be serialized in JSON
    No Promise in Promise.any was resolved
    JSON.parse: unexpected character at line {n} column {n} of the JSON data
    JSON.parse: unexpected end of data at line {n} column {n} of the JSON data
    JSON.parse: unexpected keyword at line {n} column {n} of the JSON data
    JSON.parse: unterminated string at line {n} column {n} of the JSON data
    JSON.parse: expected property name or '}' at line {n} column {n} of the JSON data
    JSON.parse: unexpected non-whitespace character after JSON data at line {n} column {n} of the JSON data
    expected expression, got {}
    NetworkError when attempting to fetch resource.
    error loading dynamically imported module: {place}
    URL constructor: {place} is not a valid URL.
    Permission denied to access property "{}"
    Permission denied to access property "{}" on cross-origin object
    Node.removeChild: The node to be removed is not a child of this node
    Node.insertBefore: Child to insert before is not a child of this node
    The operation is insecure.
    The operation was aborted.
    The quota has been exceeded.`,
  types: `
    NS_ERROR_FAILURE NS_ERROR_NOT_INITIALIZED NS_ERROR_FILE_CORRUPTED NS_ERROR_ABORT NS_ERROR_UNEXPECTED`,
};
