import type { Runtime } from './runtime.ts';

/** What SDKs write, and the relay's own notations and notes. */
export const sdk: Runtime = {
  messages: `
    Non-Error promise rejection captured with value: {message}
    Non-Error exception captured with keys: {}
    Object captured as exception with keys: {}
    Object captured as promise rejection with keys: {}
    Event \`{}\` (type={}) captured as promise rejection
    Event \`{}\` (type={}) captured as exception
    Object Not Found Matching Id:{n}, MethodName:{}, ParamCount:{n}
    HTTP Client Error with status code: {n}
    Bad Request
    Method Not Allowed
    Unprocessable Entity
    Internal Server Error
    Service Unavailable
    The minidump of this crash was not read
    The minidump of this crash was not read: {message}
    [removed by the SDK]
    [Filtered]
    [object Object]
    [Object]
    [Array]
    [Circular ~]
    GET {route}
    HEAD {route}
    POST {route}
    PUT {route}
    PATCH {route}
    DELETE {route}
    OPTIONS {route}
    GET {route} {n}
    HEAD {route} {n}
    POST {route} {n}
    PUT {route} {n}
    PATCH {route} {n}
    DELETE {route} {n}
    OPTIONS {route} {n}
    {route} -> {route}
    CLICK({selector})
    INPUT({selector})
    {}: nested too deeply
    {}: dropped, expected {message}
    timestamp: corrected for the sender's clock
    timestamp: unreadable, so the time of arrival is used
    level: unknown, so error is used
    exception: only the outermost {n} are kept
    breadcrumbs: only the newest {n} are kept
    stack: only the innermost and outermost of over {n} frames are kept`,
};
