import type { Runtime } from './runtime.ts';

/** Node.js, and the packages that most of its servers use. */
export const node: Runtime = {
  messages: `
    connect ECONNREFUSED {place}
    connect ETIMEDOUT {place}
    connect EHOSTUNREACH {place}
    connect ENETUNREACH {place}
    read ECONNRESET
    read ETIMEDOUT
    write EPIPE
    getaddrinfo ENOTFOUND {place}
    getaddrinfo EAI_AGAIN {place}
    listen EADDRINUSE: address already in use {place}
    socket hang up
    fetch failed
    other side closed
    Connect Timeout Error
    Headers Timeout Error
    Premature close
    write after end
    This operation was aborted
    The operation was aborted
    The operation was aborted due to timeout
    Body is unusable: Body has already been read
    Failed to parse URL from {place}
    Invalid URL
    certificate has expired
    self-signed certificate
    self-signed certificate in certificate chain
    unable to verify the first certificate
    Client network socket disconnected before secure TLS connection was established
    ENOENT: no such file or directory, {} '{place}'
    ENOENT: no such file or directory, {} '{place}' -> '{place}'
    EACCES: permission denied, {} '{place}'
    EPERM: operation not permitted, {} '{place}'
    EEXIST: file already exists, {} '{place}'
    ENOTDIR: not a directory, {} '{place}'
    EMFILE: too many open files, {} '{place}'
    EROFS: read-only file system, {} '{place}'
    EISDIR: illegal operation on a directory, read
    ENOSPC: no space left on device, write
    spawn {place} ENOENT
    spawnSync {place} ENOENT
    Command failed: {place}
    Cannot find module '{place}'
    Cannot find module '{place}' Require stack: {place}
    Cannot find module '{place}' imported from {place}
    Cannot find package '{place}' imported from {place}
    The requested module '{place}' does not provide an export named '{}'
    Cannot set headers after they are sent to the client
    Invalid status code: {}
    Invalid character in header content ["{}"]
    Unknown encoding: {}
    The "{}" argument must be of type {}. Received {message}
    The "{}" argument must be of type string or an instance of Buffer or URL. Received {message}
    The "{}" argument must be of type string or an instance of Buffer, TypedArray, or DataView. Received {message}
    The first argument must be of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object. Received {message}
    The value of "{}" is out of range. It must be {}. Received {}
    an instance of {}
    type number ({})
    type string ({})
    type boolean ({})
    Expected values to be strictly equal: {}
    The expression evaluated to a falsy value: {}
    incorrect header check
    unexpected end of file
    Request failed with status code {n}
    timeout of {n}ms exceeded
    Network Error
    jwt expired
    jwt malformed
    invalid signature
    Invalid input: expected {}, received {}
    [ { "expected": "{}", "code": "invalid_type", "path": [ {} ], "message": "{message}" } ]
    [ { "expected": "{}", "code": "invalid_type", "path": [ {} ], "message": "{message}" }, {} ]
    [ { "code": "invalid_type", "expected": "{}", "received": "{}", "path": [ {} ], "message": "{message}" } ]
    [ { "code": "invalid_type", "expected": "{}", "received": "{}", "path": [ {} ], "message": "{message}" }, {} ]`,
  types: `
    AssertionError SystemError SocketError FetchError ConnectTimeoutError HeadersTimeoutError AxiosError ZodError
    JsonWebTokenError TokenExpiredError PrismaClientKnownRequestError PrismaClientValidationError
    SequelizeDatabaseError SequelizeUniqueConstraintError QueryFailedError MongoServerError`,
  names: `
    ECONNREFUSED ECONNRESET ETIMEDOUT ENOTFOUND EHOSTUNREACH ENETUNREACH EPIPE ENOENT EACCES EADDRINUSE
    ERR_INVALID_ARG_TYPE ERR_HTTP_HEADERS_SENT MODULE_NOT_FOUND Buffer open stat lstat scandir opendir
    process.processTicksAndRejections processTicksAndRejections`,
  packages: `
    node:internal axios undici zod @sentry/core @sentry/node @sentry/browser`,
};
