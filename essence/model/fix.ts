// What is known about an issue's fix. Its strings are unscreened.

export const VERDICTS = ['undeployed', 'watching', 'holding', 'failed'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** What a fix has served without failing. */
export interface Traffic {
  unit: 'session' | 'request';
  served: number;
  /** How many events that much traffic brought before the fix. */
  expected: number;
}

/** Events of one release in one environment. */
export interface EventSource {
  release: string | null;
  environment: string;
  events: number;
}

export interface FixFacts {
  /** The version that holds it, or `next` until that one ships. */
  release: string | null;
  verdict: Verdict;
  pr: string | null;
  /** Null where traffic is not measured. */
  traffic: Traffic | null;
  /** The events since it was resolved that did not reopen it, and their largest sources. */
  late: { events: number; sources: EventSource[] };
}
