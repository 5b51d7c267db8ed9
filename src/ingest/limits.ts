import { MiB } from '../settings.ts';

/** A request's body as it is sent. This and the next are what Sentry takes. */
export const MAX_BODY_BYTES = 40 * MiB;
/** The same body once it is decompressed. */
export const MAX_ENVELOPE_BYTES = 200 * MiB;
/** One event, transaction or report. Five times what Sentry takes, so that we never refuse what it would not. */
export const MAX_EVENT_BYTES = 5 * MiB;
/** The same in base64, as the store route takes it. */
export const MAX_WRAPPED_BYTES = 7 * MiB;
/** One container of spans or logs, or one OTLP request. Sentry takes 12 MiB. */
export const MAX_CONTAINER_BYTES = 16 * MiB;

/** An envelope with more items or bytes is split, so that the worker can turn to other projects between its pieces. */
export const PIECE_ITEMS = 50;
export const PIECE_BYTES = MiB / 2;
/** The JSON values that are read of one item. SDKs trim an event to a few thousand. */
export const MAX_JSON_VALUES = 200_000;
/** The spans, log lines or session counts of one item, and the traces that they belong to. SDKs send 1,000 at most. */
export const MAX_ENTRIES = 10_000;
export const MAX_TRACES = 1000;
/** The protobuf messages or JSON values that are read of one OTLP request. A collector's batch of 8,192 spans has half as many. */
export const MAX_OTLP_VALUES = 600_000;
/** What one OTLP request may become, once each span and event has its own copy of what the request says once. */
export const MAX_OTLP_EXPANDED_BYTES = 32 * MiB;
