import type { Runtime } from './runtime.ts';

/** Express and its body parser. */
export const express: Runtime = {
  messages: `
    request entity too large
    request aborted
    request size did not match content length
    too many parameters
    unsupported charset "{}"
    Failed to decode param '{}'
    Failed to lookup view "{place}" in views directory "{place}"
    No default engine was specified and no extension was provided.
    Route.{}() requires a callback function but got a {}
    argument handler must be a function
    app.use() requires a middleware function
    Invalid status code: {}. Status code must be an integer.
    Invalid status code: {}. Status code must be greater than 99 and less than 1000.
    Missing parameter name at {}
    invalid csrf token
    Range Not Satisfiable`,
  types: `
    PayloadTooLargeError BadRequestError ForbiddenError UnauthorizedError UnsupportedMediaTypeError HttpError`,
  names: `
    Layer.handle Layer.handleRequest Route.dispatch jsonParser expressInit`,
  packages: `
    express router body-parser raw-body finalhandler`,
};
