// OTLP requests, in the protocol's JSON.
import { newId } from './events.ts';

export const STACK =
  'TypeError: cart has no lines\n    at total (/srv/shop/src/pricing.js:31:3)\n    at checkout (/srv/shop/src/routes/cart.js:12:3)';

const attributesOf = (values) =>
  Object.entries(values).map(([key, stringValue]) => ({ key, value: { stringValue } }));
const nanoseconds = (ms) => `${ms}000000`;

export const thrown = ({ type = 'TypeError', message = 'cart has no lines', stack = STACK } = {}) => ({
  'exception.type': type,
  'exception.message': message,
  'exception.stacktrace': stack,
});

/** A root span, or one below `parent`. `exceptions` are from `thrown`. */
export function span({ parent, exceptions = [], attributes = {}, at = Date.now(), ...fields } = {}) {
  return {
    traceId: parent?.traceId ?? newId(),
    spanId: newId().slice(16),
    parentSpanId: parent?.spanId,
    name: parent ? 'step' : 'POST /cart',
    kind: parent ? 1 : 2,
    startTimeUnixNano: nanoseconds(at - 5),
    endTimeUnixNano: nanoseconds(at),
    attributes: attributesOf(attributes),
    events: exceptions.map((exception) => ({
      name: 'exception',
      timeUnixNano: nanoseconds(at),
      attributes: attributesOf(exception),
    })),
    ...fields,
  };
}

/** An error's log record, written inside `span` if that is given. */
export function log({ span, attributes = {}, at = Date.now() } = {}) {
  return {
    traceId: span?.traceId,
    spanId: span?.spanId,
    timeUnixNano: nanoseconds(at),
    severityNumber: 17,
    body: { stringValue: 'request failed' },
    attributes: attributesOf(attributes),
  };
}

const resourceOf = (attributes) => ({
  attributes: attributesOf({ 'service.name': 'cart', 'telemetry.sdk.language': 'nodejs', ...attributes }),
});
export const traces = (spans, resource) => ({
  resourceSpans: [{ resource: resourceOf(resource), scopeSpans: [{ spans }] }],
});
export const logs = (logRecords) => ({
  resourceLogs: [{ resource: resourceOf(), scopeLogs: [{ logRecords }] }],
});
