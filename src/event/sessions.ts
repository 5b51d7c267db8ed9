import { correctedTime } from './clock.ts';
import { type Loose, name, object, time, values, whole } from './loose.ts';
import type { Arrival } from './model.ts';

/** Sessions of one release. With a `sid`, it is the latest state of that one session. */
export interface SessionCount {
  release: string;
  environment: string;
  sid: string | null;
  at: number;
  total: number;
  crashed: number;
  /** Those that an error escaped from without ending the process. Browsers report these, and never a crash. */
  unhandled: number;
}

const OUTCOMES = ['exited', 'errored', 'abnormal', 'unhandled', 'crashed'];

/** A `session` item: one session's state. */
export function sessionUpdate(payload: Loose, arrival: Arrival): SessionCount[] {
  const release = name(object(payload.attrs)?.release);
  if (!release) return [];
  const sid = name(payload.sid, 64);
  const at = correctedTime(time(payload.started), arrival);
  const status = name(payload.status);
  return [
    {
      release,
      environment: environmentOf(payload),
      sid,
      at,
      total: Number(sid !== null || payload.init === true),
      crashed: Number(status === 'crashed'),
      unhandled: Number(status === 'unhandled'),
    },
  ];
}

/** A `sessions` item: a server's counts by the minute. */
export function sessionAggregates(payload: Loose, arrival: Arrival): SessionCount[] {
  const release = name(object(payload.attrs)?.release);
  if (!release) return [];
  return values(payload.aggregates).map((bucket) => {
    const sum = (outcomes: string[]): number =>
      outcomes.reduce((total, key) => total + (whole(bucket[key]) ?? 0), 0);
    const at = correctedTime(time(bucket.started), arrival);
    return {
      release,
      environment: environmentOf(payload),
      sid: null,
      at,
      total: sum(OUTCOMES),
      crashed: sum(['crashed']),
      unhandled: sum(['unhandled']),
    };
  });
}

function environmentOf({ attrs }: Loose): string {
  return name(object(attrs)?.environment) ?? 'production';
}
