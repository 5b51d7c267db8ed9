import type { LogLine, Span } from '../../essence/model/facts.ts';
import { MINUTE } from '../time.ts';
import { time } from './loose.ts';
import type { Arrival, ErrorEvent } from './model.ts';

/** Less than this may just be time in transit. More is a wrong clock or time zone. */
const DRIFT_THRESHOLD = 55 * MINUTE;
/** Two corrections of one clock differ by no more than an SDK holds its data back. */
const SAME_CLOCK = 10 * MINUTE;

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

/** How far a stated time was moved, if at all. */
export function shiftOf(stated: number | null, at: number): number | undefined {
  return stated === null || stated === at ? undefined : at - stated;
}

/**
 * Each envelope's times are corrected by themselves, and not at all without `sent_at`. This gives the spans or log
 * lines that came from an event's clock that event's correction, so that they keep their order around it.
 */
export function onClockOf<T extends Span | LogLine>(event: ErrorEvent, entries: T[]): T[] {
  const { at, clockShift } = event;
  if (!clockShift) return entries;
  return entries.map((entry) => {
    const own = entry.clockShift;
    const stated = ('at' in entry ? entry.at : entry.start) - (own ?? 0);
    const sameClock =
      own === undefined
        ? Math.abs(stated + clockShift - at) < Math.abs(stated - at)
        : Math.abs(own - clockShift) < SAME_CLOCK;
    if (!sameClock) return entry;
    const move = clockShift - (own ?? 0);
    const times =
      'at' in entry ? { at: entry.at + move } : { start: entry.start + move, end: entry.end + move };
    return { ...entry, ...times, clockShift };
  });
}
