import type { Runtime } from './runtime.ts';

/** What the language and the web platform name, whatever the engine. */
export const javascript: Runtime = {
  types: `
    Error AggregateError EvalError InternalError RangeError ReferenceError SyntaxError TypeError URIError
    SuppressedError DOMException AbortError DataCloneError InvalidStateError InvalidCharacterError IndexSizeError
    HierarchyRequestError NetworkError NotAllowedError NotFoundError NotReadableError NotSupportedError
    QuotaExceededError SecurityError TimeoutError UnknownError CompileError LinkError RuntimeError
    UnhandledRejection Event CustomEvent ErrorEvent`,
  names: `
    Object Array String Number Boolean BigInt Symbol Function Promise Map Set WeakMap Date RegExp JSON Math Intl URL
    Window Document Node Element HTMLElement Storage Request Response Headers JSON.parse JSON.stringify Object.keys
    Object.values Object.entries Object.groupBy Object.hasOwn Promise.all Promise.any Promise.allSettled
    Promise.withResolvers Array.map Array.forEach Array.filter Array.reduce Array.find Array.from Date.toISOString
    crypto.randomUUID structuredClone Symbol.iterator window document navigator localStorage sessionStorage length
    map filter reduce forEach find findLast includes indexOf join slice split push flatMap at toSorted then trim
    replace replaceAll startsWith toString toFixed toLowerCase toUpperCase toISOString getTime prototype constructor
    current style classList innerHTML addEventListener querySelector appendChild removeChild insertBefore setItem
    getItem <anonymous> <eval> <unknown> Object.<anonymous> ?`,
};
