import { MINUTE } from '../time.ts';
import { time } from './loose.ts';
import type { Arrival } from './model.ts';

/** Less than this may just be time in transit. More is a wrong clock or time zone. */
const DRIFT_THRESHOLD = 55 * MINUTE;

/** How far a sender's clock is behind, judged by its envelope's `sent_at`. */
export function clockDrift(sentAt: unknown, receivedAt: number): number {
  const drift = receivedAt - (time(sentAt) ?? receivedAt);
  return Math.abs(drift) >= DRIFT_THRESHOLD ? drift : 0;
}

/** A sender's time on our clock. One that is missing, or still in the future or the far past, is the time of arrival. */
export function correctedTime(stated: number | null, { drift, earliest, receivedAt }: Arrival): number {
  const at = stated === null ? receivedAt : stated + drift;
  return at > receivedAt + MINUTE || at < earliest ? receivedAt : at;
}
