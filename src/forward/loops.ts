// Keeps what is forwarded from going round in a circle of relays. Each relay adds a mark for the upstream that it sends
// to, and refuses a request that has been sent to its own upstream before.

import { createHash } from 'node:crypto';
import { type Dsn, EnvelopeError, formatDsn } from '../../envelope/index.ts';
import type { Client } from '../store/queued.ts';

export const VIA_HEADER = 'x-essence-via';
export const LOOP = 'forwarding loop';

const MARK_LENGTH = 16;
const MOST_MARKS = 16;

const markOf = (upstream: Dsn): string =>
  createHash('sha256').update(formatDsn(upstream)).digest('hex').slice(0, MARK_LENGTH);

/** The marks in a request's header, as they are stored with it. */
export function readMarks(header: unknown): string[] | undefined {
  return String(header)
    .match(new RegExp(`[\\da-f]{${MARK_LENGTH}}`, 'g'))
    ?.slice(-MOST_MARKS);
}

export function writeMarks({ via = [] }: Client, upstream: Dsn): string {
  return [...via, markOf(upstream)].join(', ');
}

export function refuseLoop({ via }: Client, upstream: Dsn | null): void {
  if (upstream && via?.includes(markOf(upstream)))
    throw new EnvelopeError(400, LOOP, "this project's upstream leads back to it");
}
