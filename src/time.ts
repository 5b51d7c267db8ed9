// Times are epoch milliseconds everywhere past the edges.
import type { Safe } from '../essence/trust/safe.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function startOfHour(time: number): number {
  return time - (time % HOUR);
}

export function iso(time: number): Safe {
  return new Date(time).toISOString() as Safe;
}

/** How long ago, in its largest unit: `5m ago`. */
export function ago(time: number, now: number): string {
  const units = Object.entries({ d: DAY, h: HOUR, m: MINUTE });
  const [unit, length] = units.find(([, length]) => now - time >= length) ?? [];
  return length ? `${Math.floor((now - time) / length)}${unit} ago` : 'just now';
}
