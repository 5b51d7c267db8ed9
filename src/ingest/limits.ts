import { MiB } from '../settings.ts';

/** A request's body as it is sent. Room for a minidump or a replay segment. */
export const MAX_BODY_BYTES = 20 * MiB;
/** The same body once it is decompressed. */
export const MAX_ENVELOPE_BYTES = 100 * MiB;
/** One event, transaction or report. Five times what Sentry takes, so that we never refuse what it would not. */
export const MAX_EVENT_BYTES = 5 * MiB;
/** One container of spans or logs. Sentry takes 12 MiB. */
export const MAX_CONTAINER_BYTES = 16 * MiB;
